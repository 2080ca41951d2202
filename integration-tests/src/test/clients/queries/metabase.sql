== connect
SELECT 1;
SHOW timezone;
SHOW TRANSACTION ISOLATION LEVEL;
SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
SET SESSION TIMEZONE TO 'America/New_York';
SET ROLE NONE;

== sync tables
-- with: 'sales', 'public'
SELECT s.nspname AS "schema", r.relname AS "name",
    CASE r.relkind WHEN 'r' THEN 'table' WHEN 'v' THEN 'view' WHEN 'm' THEN 'stored view' ELSE NULL END AS "type",
    note.description, nullif(usage.n_live_tup, 0) < 0 IS TRUE AS impossible
FROM pg_catalog.pg_class r
JOIN pg_catalog.pg_namespace s ON s.oid = r.relnamespace
LEFT JOIN pg_catalog.pg_description note ON note.objoid = r.oid AND note.objsubid = 0 AND note.classoid = 'pg_class'::regclass
LEFT JOIN pg_stat_user_tables usage ON usage.schemaname = s.nspname AND usage.relname = r.relname
WHERE s.nspname !~ '^pg_' AND r.relkind IN ('r', 'p', 'v', 'f', 'm') AND s.nspname IN ($1, $2)
ORDER BY "type", "schema", "name";
WITH rights AS (
    SELECT NULL AS role, o.schemaname AS schema, o.object AS table,
        pg_catalog.has_any_column_privilege(current_user, '"' || replace(o.schemaname, '"', '""') || '"."' || o.object || '"', 'update') AS update,
        pg_catalog.has_any_column_privilege(current_user, '"' || o.schemaname || '"."' || o.object || '"', 'select') AS select,
        pg_catalog.has_table_privilege(current_user, '"' || o.schemaname || '"."' || o.object || '"', 'delete') AS delete
    FROM (SELECT schemaname, tablename AS object FROM pg_catalog.pg_tables
        UNION SELECT schemaname, viewname FROM pg_catalog.pg_views
        UNION SELECT schemaname, matviewname FROM pg_catalog.pg_matviews) o
    WHERE o.schemaname !~ '^pg_' AND o.schemaname <> 'information_schema'
        AND pg_catalog.has_schema_privilege(current_user, o.schemaname, 'usage'))
SELECT r.* FROM rights r;
SELECT TRUE AS "_" FROM "public"."Field Notes" WHERE 1 <> 1 LIMIT 0;

== sync fields and keys
SELECT nspname, typname FROM pg_type t JOIN pg_namespace s ON s.oid = typnamespace WHERE t.oid IN (SELECT DISTINCT enumtypid FROM pg_enum);
SELECT f.table_schema AS "in-schema", f.table_name AS "in-table", f.ordinal_position - 1 AS place, f.column_name,
    CASE WHEN f.udt_schema IN ('public', 'pg_catalog') THEN format('%s', f.udt_name) ELSE format('"%s"."%s"', f.udt_schema, f.udt_name) END AS type,
    keys.column_name IS NOT NULL AS "key?",
    col_description(CAST(CAST(format('%I.%I', CAST(f.table_schema AS text), CAST(f.table_name AS text)) AS regclass) AS oid), f.ordinal_position) AS note,
    column_default, column_default LIKE '%nextval(%' OR is_identity <> 'NO' AS counts, is_generated = 'ALWAYS' AS computed, is_nullable = 'YES' AS optional
FROM information_schema.columns f
LEFT JOIN (SELECT c.table_schema, c.table_name, u.column_name
    FROM information_schema.table_constraints c JOIN information_schema.key_column_usage u
        ON u.constraint_name = c.constraint_name AND u.table_schema = c.table_schema AND u.table_name = c.table_name
    WHERE c.constraint_type = 'PRIMARY KEY') keys
    ON keys.table_schema = f.table_schema AND keys.table_name = f.table_name AND keys.column_name = f.column_name
WHERE f.table_schema !~ '^information_schema|pg_'
UNION ALL
SELECT s.nspname, r.relname, a.attnum - 1, a.attname, format('%s', t.typname), false, col_description(r.oid, a.attnum), NULL, false, false, false
FROM pg_class r JOIN pg_namespace s ON s.oid = r.relnamespace JOIN pg_attribute a ON a.attrelid = r.oid JOIN pg_type t ON t.oid = a.atttypid
WHERE r.relkind = 'm' AND a.attnum >= 1
ORDER BY "in-schema", "in-table", place;
SELECT child.relname, source.attname, parent.relname, target.attname
FROM pg_constraint k JOIN pg_class child ON child.oid = k.conrelid JOIN pg_attribute source ON source.attrelid = k.conrelid
JOIN pg_class parent ON parent.oid = k.confrelid JOIN pg_attribute target ON target.attrelid = k.confrelid
WHERE k.contype = 'f'::char AND source.attnum = ANY(k.conkey) AND target.attnum = ANY(k.confkey);
SELECT parts.relname, trim(BOTH '"' FROM pg_catalog.pg_get_indexdef(parts.indexrelid, parts.place, false)) AS leading
FROM (SELECT r.relname, i.indexrelid, (information_schema._pg_expandarray(i.indkey)).n AS place
    FROM pg_index i JOIN pg_class r ON r.oid = i.indrelid JOIN pg_namespace s ON s.oid = r.relnamespace
    WHERE pg_get_expr(i.indpred, i.indrelid) IS NULL AND s.nspname !~ '^information_schema|pg_') parts
WHERE parts.place = 1;

== fingerprints
SELECT substring("sales"."customers"."name", 1, 1234) AS "part", "born", "profile" FROM "sales"."customers" LIMIT 10000;
SELECT id FROM "sales"."orders" TABLESAMPLE SYSTEM (100.0);
SELECT "status" FROM "sales"."orders" GROUP BY "status" ORDER BY "status" ASC LIMIT 1000;
SELECT profile FROM sales.customers WHERE length(CAST(profile AS text)) < 50000 ORDER BY id LIMIT 500;

== questions
-- Metabase:: userID: 1 queryType: MBQL
SELECT date_trunc('month', "o"."placed") AS "placed", "Customers - Id"."name", count(*), sum("o"."total"), avg("o"."total"), count(DISTINCT "o"."status")
FROM "sales"."orders" AS "o" LEFT JOIN "sales"."customers" AS "Customers - Id" ON "o"."customer_id" = "Customers - Id"."id"
GROUP BY date_trunc('month', "o"."placed"), "Customers - Id"."name" ORDER BY date_trunc('month', "o"."placed") ASC, 2;
SELECT date_trunc('week', placed + INTERVAL '1 day') + INTERVAL '-1 day', CAST(placed AS date), CAST(extract(quarter FROM placed) AS integer),
    coalesce(nullif((CAST(extract(dow FROM placed) AS integer) + 1) % 7, 0), 7), CAST(extract(week FROM shipped) AS integer),
    make_time(extract(hour FROM slot)::integer, extract(minute FROM slot)::integer, 0.0), to_timestamp(seconds), to_timestamp(seconds * 1000 / 1000.0),
    timezone('Asia/Tokyo', timezone('UTC', shipped)),
    CAST(extract(year FROM age(date_trunc('day', shipped), date_trunc('day', placed))) AS integer),
    CAST(trunc(extract(epoch FROM shipped) - extract(epoch FROM placed)) AS integer) / 3600
FROM sales.orders ORDER BY id;
SELECT count(*) FROM sales.orders WHERE placed >= date_trunc('day', now() + INTERVAL '-30 day') AND placed < CAST(now() AS date);
SELECT floor((total - 0.0) / 12.5) * 12.5 + 0.0 AS bin, count(*) FROM sales.orders GROUP BY floor((total - 0.0) / 12.5) * 12.5 + 0.0 ORDER BY 1;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total), round(stddev_pop(weight)::numeric, 6), var_pop(quantity),
    CAST(sum(CASE WHEN status = 'paid' THEN 1 ELSE 0.0 END) AS float) / nullif(CAST(count(*) AS float), 0.0) FROM sales.orders;
SELECT status, sum(count(*)) OVER (ORDER BY status ASC ROWS UNBOUNDED PRECEDING), lag(sum(total), 1) OVER (ORDER BY status) FROM sales.orders GROUP BY status ORDER BY 1;
SELECT status, customer_id, grouping(status, customer_id), sum(total) FROM sales.orders GROUP BY GROUPING SETS ((status, customer_id), (status), ());
-- with: '%100\%%', '@(.*)$', 'address', 'city', 'seats'
SELECT lower(name) LIKE $1, substring(email FROM $2), (profile #>> array[$3, $4]::text[])::text, (profile #>> array[$5]::text[])::decimal,
    concat(name, ' ', id), split_part(email, '@', 2), CAST(token AS text) FROM sales.customers ORDER BY id;
SELECT to_timestamp("select", 'YYYYMMDDHH24MISS') FROM "Field Notes" ORDER BY "Note Id";

== uploads and cached models
CREATE TABLE "sales"."upload" ("_mb_row_id" bigserial NOT NULL, "day" date, "amount" float, "label" varchar(255), PRIMARY KEY ("_mb_row_id"));
-- with: '2024-05-01', 1.5, 'one'
INSERT INTO "sales"."upload" ("day", "amount", "label") VALUES ($1, $2, $3);
ALTER TABLE "sales"."upload" ALTER COLUMN "amount" TYPE text, ADD COLUMN "more" bigint;
BEGIN;
SET LOCAL statement_timeout = 600000;
CREATE TABLE sales.model AS SELECT * FROM sales.upload;
COMMIT;
SELECT * FROM sales.model;
