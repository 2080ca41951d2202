{{ config(materialized='materialized_view', indexes=[{'columns': ['product'], 'unique': var('day') == 1}]) }}
select product, sum(quantity) as sold from {{ source('raw', 'orders') }} group by product
