SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
    CASE WHEN c.relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN c.relkind = 'v' THEN 'VIEW' ELSE 'BASE TABLE' END
        AS table_type,
    CASE WHEN c.relkind = 'r' AND n.nspname <> 'delta' THEN 'YES'
        WHEN c.relkind = 'v' AND pg_relation_is_updatable(c.oid, false) > 0 THEN 'YES' ELSE 'NO' END AS is_insertable_into,
    'NO' AS is_typed
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'v') AND c.lakegate_access IS NOT NULL
