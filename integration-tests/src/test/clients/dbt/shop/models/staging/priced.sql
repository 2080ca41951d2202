{{ config(materialized='ephemeral') }}
select o.*, p."Product Name", o.quantity * p."Price" as total
from {{ ref('stg_orders') }} o join {{ ref('products') }} p on p."Code" = o.product
