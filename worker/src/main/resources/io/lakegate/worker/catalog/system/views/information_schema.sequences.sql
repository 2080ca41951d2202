SELECT current_database() AS sequence_catalog, n.nspname AS sequence_schema, c.relname AS sequence_name,
    format_type(s.seqtypid, NULL) AS data_type, t.typlen * 8 AS numeric_precision, 2 AS numeric_precision_radix,
    0 AS numeric_scale, s.seqstart::text AS start_value, s.seqmin::text AS minimum_value,
    s.seqmax::text AS maximum_value, s.seqincrement::text AS increment,
    CASE WHEN s.seqcycle THEN 'YES' ELSE 'NO' END AS cycle_option
FROM pg_catalog.pg_sequence s
JOIN pg_catalog.pg_class c ON c.oid = s.seqrelid
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_type t ON t.oid = s.seqtypid
WHERE c.oid NOT IN (SELECT objid FROM pg_catalog.pg_depend WHERE classid = 1259 AND deptype = 'i')
    AND c.lakegate_access IS NOT NULL
