{{ config(incremental_strategy='append', on_schema_change='append_new_columns') }}
select id, status, updated_at {% if var('day') > 1 %}, quantity * 1.5 as weight, channel {% endif %}
{{ changed_orders() }}
