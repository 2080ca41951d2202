select *, {{ dbt.hash('name') }} as name_key from {{ ref('customers') }}
