{{ config(materialized='view' if var('day') == 1 else 'table') }}
select id, name from {{ ref('stg_customers') }}
