-- The standard counts NOT NULL as a check.
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, k.conname::text AS constraint_name,
    substr(pg_get_constraintdef(k.oid), 7) AS check_clause
FROM pg_catalog.pg_constraint k
JOIN pg_catalog.pg_namespace n ON n.oid = k.connamespace
-- A domain has no row in pg_class. Whoever counts as the owner of pg_class itself is shown everything.
JOIN pg_catalog.pg_class c ON c.oid = CASE WHEN k.conrelid = 0 THEN 1259 ELSE k.conrelid END
LEFT JOIN pg_catalog.pg_type t ON t.oid = k.contypid
WHERE k.contype = 'c' AND (c.lakegate_access = 'owner' OR pg_has_role(t.typowner, 'USAGE'))
UNION
SELECT current_database(), n.nspname, n.oid::text || '_' || c.oid::text || '_' || a.attnum::text || '_not_null',
    a.attname::text || ' IS NOT NULL'
FROM pg_catalog.pg_attribute a
JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE a.attnotnull AND a.attnum > 0 AND NOT a.attisdropped AND c.relkind = 'r' AND c.lakegate_access = 'owner'
