# The configuration that compose.yaml mounts: one lake, in the services "catalog" and "store".
listen: {host: 0.0.0.0}
admin: {host: 0.0.0.0}
data_dir: /var/lib/lakegate

users:
  lake: {password: "${env:LAKEGATE_PASSWORD}", tenants: {lake: owner}, admin: true}

tenants:
  lake:
    catalog: {type: postgres, host: catalog, database: lake, user: lake, password: "${env:CATALOG_PASSWORD}"}
    storage: {path: "s3://lake/ducklake/", endpoint: "http://store:8333", key_id: lake, secret: "${env:STORE_SECRET}"}
