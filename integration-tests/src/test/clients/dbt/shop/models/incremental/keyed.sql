{{ config(unique_key='id', on_schema_change='fail') }}
select id, quantity / 3.0 as thirds, updated_at
{{ changed_orders() }}
