{{ config(
    indexes=[{'columns': ['id'], 'unique': true}, {'columns': ['name'], 'type': 'hash'}],
    grants={'select': ['public']},
    post_hook=["insert into audit.runs (day, model) values ({{ var('day') }}, '{{ this.name }}')", "analyze {{ this }}"]
) }}
select c.id, c.name, count(p.id) as orders, coalesce(sum(p.total), 0) as spent, round(avg(p.total), 2) as "Mean Order",
    rank() over (order by sum(p.total) desc nulls last) as place
from {{ ref('stg_customers') }} c left join {{ ref('priced') }} p on p.customer_id = c.id
group by 1, 2
