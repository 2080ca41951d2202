# The image's own configuration: one lake, with its catalog in a DuckDB file. Mount another file over it for more.
listen: {host: 0.0.0.0}
admin: {host: 0.0.0.0}
data_dir: /var/lib/lakegate

users:
  lake: {password: "${env:LAKEGATE_PASSWORD}", tenants: {lake: owner}, admin: true}

tenants:
  lake: {}
