# One tenant on three gateways: see "Kubernetes" in docs/operations.md.
image:
  repository: registry.example.com/lakegate

secret: lakegate
tlsSecret: lakegate-tls

config:
  users:
    etl: {password: "${file:secrets/etl-password}", tenants: {sales: owner}, admin: true}
  tenants:
    sales:
      catalog: {type: postgres, host: db.internal, database: sales, user: sales, password: "${file:secrets/catalog-password}"}
      storage: {path: "s3://lake/sales/ducklake/", endpoint: "s3.internal:9000", key_id: sales, secret: "${file:secrets/s3-secret}"}
      workers: {max: 2, spill_limit: 20GB}
