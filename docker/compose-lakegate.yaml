# The configuration that compose.yaml mounts: one lake, with its catalog in the service "catalog".
listen: {host: 0.0.0.0}
admin: {host: 0.0.0.0}
data_dir: /var/lib/lakegate

users:
  lake: {password: "${env:LAKEGATE_PASSWORD}", tenants: {lake: owner}, admin: true}

tenants:
  lake:
    catalog: {type: postgres, host: catalog, database: lake, user: lake, password: "${env:CATALOG_PASSWORD}"}
