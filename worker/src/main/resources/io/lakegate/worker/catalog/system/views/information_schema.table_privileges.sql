-- Privileges follow from the session's role, so only its own are known.
SELECT current_user AS grantor, current_user AS grantee, current_database() AS table_catalog, n.nspname AS table_schema,
    c.relname AS table_name, p.name AS privilege_type, 'NO' AS is_grantable,
    CASE WHEN p.name = 'SELECT' THEN 'YES' ELSE 'NO' END AS with_hierarchy
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN (VALUES ('INSERT'), ('SELECT'), ('UPDATE'), ('DELETE'), ('TRUNCATE'), ('REFERENCES'), ('TRIGGER')) p (name)
WHERE c.relkind IN ('r', 'v') AND has_table_privilege(c.oid, p.name)
