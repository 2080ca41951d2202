name: shop
profile: shop
flags:
  send_anonymous_usage_stats: false
on-run-start:
  - create schema if not exists audit
  - create table if not exists audit.runs (day int, model text, at timestamptz default now())
on-run-end:
  - "grant usage on schema {{ target.schema }} to public"
seeds:
  +persist_docs: {relation: true, columns: true}
  shop:
    products:
      +quote_columns: true
      +column_types: {Price: "numeric(8,2)", Code: varchar(8)}
snapshots:
  +persist_docs: {relation: true, columns: true}
models:
  +persist_docs: {relation: true, columns: true}
  shop:
    staging: {+schema: staging}
    marts: {+materialized: table}
    incremental: {+materialized: incremental}
