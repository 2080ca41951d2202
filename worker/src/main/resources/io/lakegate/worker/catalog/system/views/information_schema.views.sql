SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
    CASE WHEN c.lakegate_access = 'owner' THEN pg_get_viewdef(c.oid) END AS view_definition,
    CASE WHEN 'check_option=cascaded' = ANY (c.reloptions) THEN 'CASCADED'
        WHEN 'check_option=local' = ANY (c.reloptions) THEN 'LOCAL' ELSE 'NONE' END AS check_option,
    CASE WHEN pg_relation_is_updatable(c.oid, false) > 0 THEN 'YES' ELSE 'NO' END AS is_updatable,
    CASE WHEN pg_relation_is_updatable(c.oid, false) > 0 THEN 'YES' ELSE 'NO' END AS is_insertable_into,
    'NO' AS is_trigger_updatable, 'NO' AS is_trigger_deletable, 'NO' AS is_trigger_insertable_into
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind = 'v' AND c.lakegate_access IS NOT NULL
