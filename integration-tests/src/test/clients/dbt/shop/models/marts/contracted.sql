select id, name::varchar(40) as name, spent::numeric(12,2) as spent from {{ ref('customer_totals') }}
