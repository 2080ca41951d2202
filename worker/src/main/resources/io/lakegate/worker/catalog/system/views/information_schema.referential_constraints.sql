WITH rule (letter, words) AS (
    VALUES ('a', 'NO ACTION'), ('r', 'RESTRICT'), ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT')
)
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, k.conname AS constraint_name,
    CASE WHEN u.oid IS NOT NULL THEN current_database() END AS unique_constraint_catalog,
    un.nspname AS unique_constraint_schema, u.conname AS unique_constraint_name,
    CASE WHEN k.confmatchtype = 'f' THEN 'FULL' ELSE 'NONE' END AS match_option,
    on_update.words AS update_rule, on_delete.words AS delete_rule
FROM pg_catalog.pg_constraint k
JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
JOIN pg_catalog.pg_namespace n ON n.oid = k.connamespace
JOIN rule on_update ON on_update.letter = k.confupdtype::text
JOIN rule on_delete ON on_delete.letter = k.confdeltype::text
LEFT JOIN pg_catalog.pg_constraint u ON u.conrelid = k.confrelid AND u.conindid = k.conindid AND u.contype IN ('p', 'u')
LEFT JOIN pg_catalog.pg_namespace un ON un.oid = u.connamespace
WHERE k.contype = 'f' AND c.lakegate_access IN ('owner', 'writer')
