select id,
    {{ dbt.dateadd('month', 1, 'placed_at') }} as next_month,
    {% for part in ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'] %}
    {{ dbt.datediff("'2023-03-15'", 'placed_at', part) }} as {{ part }}s,
    {% endfor %}
    {{ dbt.date_trunc('week', 'placed_at') }} as week_start,
    {{ dbt.last_day('placed_at', 'quarter') }} as quarter_end,
    {{ dbt.split_part('status', "'e'", -1) }} as tail,
    {{ dbt.concat(['product', "'-'", 'status']) }} as label,
    {{ dbt.right('product', 2) }} as ending,
    {{ dbt.position("'E'", 'product') }} as e_at,
    {{ dbt.safe_cast('quantity', dbt.type_numeric()) }} as amount,
    {{ dbt.cast_bool_to_text('quantity > 1') }} as several,
    {{ dbt.array_append(dbt.array_construct([1, 2]), 'quantity') }} as numbers,
    (select {{ dbt.listagg('product', "','", 'order by id', 2) }} from {{ ref('stg_orders') }}) as first_two,
    (select count(*) from ({{ dbt.date_spine('day', "'2024-01-01'::date", "'2024-02-01'::date") }}) s) as spine
from {{ ref('stg_orders') }}
