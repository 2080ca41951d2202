{{ config(incremental_strategy='merge', unique_key='id', merge_exclude_columns=['placed_at'], on_schema_change='sync_all_columns',
    grants={'select': [target.dbname ~ '_bi'], 'insert': [target.dbname ~ '_bi'] if var('day') == 1 else []}) }}
select id, status, placed_at, updated_at,
    {% if var('day') == 1 %} quantity, channel {% else %} quantity::bigint as quantity, product {% endif %}
{{ changed_orders() }}
