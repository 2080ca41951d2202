-- The standard counts NOT NULL as a check.
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema,
    coalesce(k.name, n.oid::text || '_' || c.oid::text || '_' || k.number::text || '_not_null') AS constraint_name,
    current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
    CASE k.kind WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY' ELSE 'CHECK' END
        AS constraint_type,
    CASE WHEN k.may_wait THEN 'YES' ELSE 'NO' END AS is_deferrable,
    CASE WHEN k.waits THEN 'YES' ELSE 'NO' END AS initially_deferred, 'YES' AS enforced,
    CASE WHEN k.kind = 'u' THEN CASE WHEN k.nulls_agree THEN 'NO' ELSE 'YES' END END AS nulls_distinct
FROM (
    SELECT conrelid AS relation, conname::text AS name, contype::text AS kind, 0 AS number,
        condeferrable AS may_wait, condeferred AS waits, indnullsnotdistinct AS nulls_agree
    FROM pg_catalog.pg_constraint LEFT JOIN pg_catalog.pg_index ON indexrelid = conindid
    UNION ALL
    SELECT attrelid, NULL, 'c', attnum, false, false, false
    FROM pg_catalog.pg_attribute WHERE attnotnull AND attnum > 0 AND NOT attisdropped
) k
JOIN pg_catalog.pg_class c ON c.oid = k.relation
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind = 'r' AND c.lakegate_access IN ('owner', 'writer')
