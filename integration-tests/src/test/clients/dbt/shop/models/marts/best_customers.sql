{{ config(materialized='view', alias='Best Customers') }}
select t.name, t.spent, d.days
from {{ ref('customer_totals') }} t cross join (select count(*) as days from {{ ref('daily_sales') }}) d
where t.place <= 2
