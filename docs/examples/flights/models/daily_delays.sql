{{ config(materialized='table') }}

select day, origin,
    count(*) as flights,
    count(*) filter (where cancelled) as cancelled,
    count(*) filter (where dep_delay > 15) as late
from {{ ref('departures') }}
group by day, origin
