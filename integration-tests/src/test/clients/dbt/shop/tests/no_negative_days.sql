select * from {{ ref('daily_sales') }} where total < 0
