{{ config(unlogged=true) }}
select placed_at::date as day, sum(total) as total, count(*) filter (where status = 'returned') as returns
from {{ ref('priced') }}
group by 1
