{{ config(incremental_strategy='delete+insert', unique_key=['id', 'product'], indexes=[{'columns': ['id'], 'unique': true}]) }}
select id, product, status::varchar({{ 10 * var('day') }}) as status, tags, updated_at
{{ changed_orders() }}
