-- A modifier is a length plus 4, a numeric's precision and scale plus 4, or an interval's fields and precision.
SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
    a.attname AS column_name, a.attnum AS ordinal_position,
    CASE WHEN a.attgenerated <> 's' THEN pg_get_expr(d.adbin, d.adrelid) END AS column_default,
    CASE WHEN a.attgenerated = 's' THEN pg_get_expr(d.adbin, d.adrelid) END AS generation_expression,
    CASE WHEN a.attnotnull THEN 'NO' ELSE 'YES' END AS is_nullable,
    CASE WHEN t.typcategory = 'A' THEN 'ARRAY' WHEN t.typtype = 'e' THEN 'USER-DEFINED'
        ELSE format_type(a.atttypid, NULL) END AS data_type,
    CASE WHEN t.typname IN ('varchar', 'bpchar') AND a.atttypmod > 0 THEN a.atttypmod - 4 END
        AS character_maximum_length,
    CASE WHEN t.typname IN ('varchar', 'bpchar') AND a.atttypmod > 0 THEN (a.atttypmod - 4) * 4
        WHEN t.typname IN ('varchar', 'bpchar', 'text') THEN 1073741824 END AS character_octet_length,
    CASE WHEN t.typname IN ('int2', 'int4', 'int8') THEN t.typlen * 8
        WHEN t.typname = 'float4' THEN 24
        WHEN t.typname = 'float8' THEN 53
        WHEN t.typname = 'numeric' AND a.atttypmod > 0 THEN (a.atttypmod - 4) / 65536 END AS numeric_precision,
    CASE WHEN t.typname IN ('int2', 'int4', 'int8', 'float4', 'float8') THEN 2
        WHEN t.typname = 'numeric' THEN 10 END AS numeric_precision_radix,
    CASE WHEN t.typname IN ('int2', 'int4', 'int8') THEN 0
        WHEN t.typname = 'numeric' AND a.atttypmod > 0 THEN (a.atttypmod - 4) % 65536 END AS numeric_scale,
    CASE WHEN t.typname = 'date' THEN 0
        WHEN t.typname IN ('time', 'timetz', 'timestamp', 'timestamptz', 'interval')
        THEN CASE WHEN a.atttypmod % 65536 BETWEEN 0 AND 6 THEN a.atttypmod % 65536 ELSE 6 END END AS datetime_precision,
    CASE WHEN t.typname = 'interval' AND a.atttypmod / 65536 BETWEEN 1 AND 32766
        THEN upper(substr(format_type(a.atttypid, a.atttypmod), 10)) END AS interval_type,
    current_database() AS udt_catalog, tn.nspname AS udt_schema, t.typname AS udt_name,
    CASE WHEN a.domain_name IS NOT NULL THEN current_database() END AS domain_catalog, a.domain_schema, a.domain_name,
    a.attnum::text AS dtd_identifier, 'NO' AS is_self_referencing,
    CASE WHEN a.attidentity IN ('a', 'd') THEN 'YES' ELSE 'NO' END AS is_identity,
    CASE WHEN a.attidentity = 'a' THEN 'ALWAYS' WHEN a.attidentity = 'd' THEN 'BY DEFAULT' END AS identity_generation,
    q.seqstart::text AS identity_start, q.seqincrement::text AS identity_increment,
    q.seqmax::text AS identity_maximum, q.seqmin::text AS identity_minimum,
    CASE WHEN q.seqcycle THEN 'YES' ELSE 'NO' END AS identity_cycle,
    CASE WHEN a.attgenerated = 's' THEN 'ALWAYS' ELSE 'NEVER' END AS is_generated,
    CASE WHEN c.relkind = 'r' AND n.nspname <> 'delta' THEN 'YES'
        WHEN c.relkind = 'v' AND pg_column_is_updatable(c.oid, a.attnum, false) THEN 'YES' ELSE 'NO' END AS is_updatable
FROM (
    SELECT oid, relname, relnamespace, relkind,
        CASE WHEN lakegate_access = 'owner' THEN true
            ELSE has_table_privilege(oid, 'SELECT, INSERT, UPDATE, REFERENCES') END AS is_wholly_listed
    FROM pg_catalog.pg_class WHERE relkind IN ('r', 'v') AND lakegate_access IS NOT NULL
) c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN (
    SELECT attrelid, attname, attnum, attnotnull OR coalesce(o.typnotnull, false) AS attnotnull, attidentity,
        coalesce(o.typbasetype, atttypid) AS atttypid, coalesce(o.typtypmod, atttypmod) AS atttypmod,
        attisdropped, attgenerated, o.typname AS domain_name, s.nspname AS domain_schema
    FROM pg_catalog.pg_attribute
    LEFT JOIN pg_catalog.pg_type o ON o.oid = atttypid AND o.typtype = 'd'
    LEFT JOIN pg_catalog.pg_namespace s ON s.oid = o.typnamespace
) a ON a.attrelid = c.oid
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
JOIN pg_catalog.pg_namespace tn ON tn.oid = t.typnamespace
LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
LEFT JOIN pg_catalog.pg_sequence q ON q.lakegate_table = a.attrelid AND q.lakegate_column = a.attname
WHERE a.attnum > 0 AND NOT a.attisdropped
    AND CASE WHEN c.is_wholly_listed THEN true
        ELSE has_column_privilege(c.oid, a.attnum, 'SELECT, INSERT, UPDATE, REFERENCES') END
