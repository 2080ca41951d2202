select make_date(f.year, f.month, f.day) as day, f.origin, a.name as airline, f.dep_delay, f.dep_time is null as cancelled
from {{ source('raw', 'flights') }} f
left join {{ source('raw', 'airlines') }} a using (carrier)
