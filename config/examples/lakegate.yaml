# Two tenants, one on each kind of catalog. Only users and tenants are required.
# Relative paths start from this file's folder. Try it with: bin/lakegate check --config FILE
listen: {host: 127.0.0.1, port: 5432}
admin: {host: 127.0.0.1, port: 8080}
data_dir: ./lakegate-data
tls: {mode: prefer}
limits:
  max_connections: 10000
  login_timeout: 30s
  queue_timeout: 60s
  max_message_size: 64MB
  drain_timeout: 30s

users:
  etl:
    password: "${env:ETL_PASSWORD}" # Plain text, or what bin/lakegate password prints.
    tenants: {sales: owner, scratch: owner}
    admin: true
  bi:
    password: "${env:BI_PASSWORD}"
    tenants: {sales: read}
    limits: {max_running: 4, statement_time: 5min}

tenants:
  # A DuckDB-file catalog and its data, under lakegate-data/tenants/scratch/.
  scratch: {}

  sales:
    catalog:
      type: postgres
      host: 127.0.0.1
      port: 5433
      database: sales_lake
      user: sales
      password: "${env:CATALOG_PASSWORD}"
    storage: {type: local, path: ./sales/ducklake}
    delta: {enabled: true} # The tables under ./sales/delta, as delta.NAME.
    lake: {data_inlining_row_limit: 0}
    workers: {min: 1, max: 4, sessions: 32, memory_limit: 4GB, threads: 4, idle_timeout: 10m}
    settings: {TimeZone: UTC}
