SELECT current_database() AS domain_catalog, n.nspname AS domain_schema, t.typname AS domain_name,
    CASE WHEN bn.nspname = 'pg_catalog' THEN format_type(t.typbasetype, NULL) ELSE 'USER-DEFINED' END AS data_type,
    information_schema._pg_char_max_length(t.typbasetype, t.typtypmod) AS character_maximum_length,
    information_schema._pg_char_octet_length(t.typbasetype, t.typtypmod) AS character_octet_length,
    information_schema._pg_numeric_precision(t.typbasetype, t.typtypmod) AS numeric_precision,
    information_schema._pg_numeric_precision_radix(t.typbasetype, t.typtypmod) AS numeric_precision_radix,
    information_schema._pg_numeric_scale(t.typbasetype, t.typtypmod) AS numeric_scale,
    information_schema._pg_datetime_precision(t.typbasetype, t.typtypmod) AS datetime_precision,
    information_schema._pg_interval_type(t.typbasetype, t.typtypmod) AS interval_type, t.typdefault AS domain_default,
    current_database() AS udt_catalog, bn.nspname AS udt_schema, b.typname AS udt_name, '1' AS dtd_identifier
FROM pg_catalog.pg_type t
JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace
JOIN pg_catalog.pg_type b ON b.oid = t.typbasetype
JOIN pg_catalog.pg_namespace bn ON bn.oid = b.typnamespace
WHERE CASE WHEN t.typtype = 'd' THEN pg_has_role(t.typowner, 'USAGE') OR has_type_privilege(t.oid, 'USAGE') END
