== load types
-- Only the built-in types: each server also lists some of its own.
SELECT s.nspname, t.typname, t.oid, t.typrelid, t.typbasetype,
    CASE WHEN reader.proname = 'array_recv' THEN 'a' ELSE t.typtype END AS type,
    CASE WHEN reader.proname = 'array_recv' THEN t.typelem WHEN t.typtype = 'r' THEN rngsubtype
        WHEN t.typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid) ELSE 0 END AS element,
    CASE WHEN reader.proname IN ('array_recv', 'oidvectorrecv') THEN 3 WHEN t.typtype = 'r' THEN 2 ELSE 0 END AS ord
FROM pg_type AS t JOIN pg_namespace AS s ON (s.oid = t.typnamespace) JOIN pg_proc AS reader ON reader.oid = t.typreceive
LEFT OUTER JOIN pg_class AS r ON (r.oid = t.typrelid) LEFT OUTER JOIN pg_type AS item ON (item.oid = t.typelem) LEFT OUTER JOIN pg_range ON (pg_range.rngtypid = t.oid)
WHERE t.oid < 10000 AND (t.typtype IN ('b', 'r', 'm', 'e', 'd') AND (item.typtype IS NULL OR item.typtype <> 'c') OR t.typname IN ('record', 'void', 'unknown'))
ORDER BY ord, t.oid;
SELECT t.oid, attname, atttypid FROM pg_type AS t JOIN pg_class AS r ON (r.oid = t.typrelid) JOIN pg_attribute AS a ON (a.attrelid = t.typrelid)
WHERE t.typtype = 'c' AND r.relkind = 'c' AND attnum > 0 AND NOT attisdropped ORDER BY t.oid, a.attnum;
SELECT pg_type.oid, enumlabel FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid ORDER BY oid, enumsortorder;

== navigator
-- binary
select character_set_name from INFORMATION_SCHEMA.character_sets;
-- binary
select TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.tables where TABLE_SCHEMA not in ('information_schema', 'pg_catalog') order by TABLE_SCHEMA, TABLE_NAME;
-- binary
select COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE, case when (data_type like '%unsigned%') then DATA_TYPE || ' unsigned' else DATA_TYPE end as DATA_TYPE
from INFORMATION_SCHEMA.columns where TABLE_SCHEMA = 'sales' and TABLE_NAME = 'orders' order by TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION;
-- binary
select parent.TABLE_NAME, parent.COLUMN_NAME as PK, child.COLUMN_NAME as FK, child.ORDINAL_POSITION, child.CONSTRAINT_SCHEMA || '_' || child.TABLE_NAME || '_' || child.CONSTRAINT_NAME as FK_NAME
from (select distinct CONSTRAINT_SCHEMA, CONSTRAINT_NAME, UNIQUE_CONSTRAINT_SCHEMA, UNIQUE_CONSTRAINT_NAME from INFORMATION_SCHEMA.referential_constraints) link
inner join INFORMATION_SCHEMA.key_column_usage child on link.CONSTRAINT_SCHEMA = child.CONSTRAINT_SCHEMA and link.CONSTRAINT_NAME = child.CONSTRAINT_NAME
inner join INFORMATION_SCHEMA.key_column_usage parent on link.UNIQUE_CONSTRAINT_SCHEMA = parent.CONSTRAINT_SCHEMA and link.UNIQUE_CONSTRAINT_NAME = parent.CONSTRAINT_NAME
where child.TABLE_NAME = 'orders' and parent.ORDINAL_POSITION = child.ORDINAL_POSITION;
-- binary
select k.CONSTRAINT_SCHEMA || '_' || k.CONSTRAINT_NAME as INDEX_NAME, u.COLUMN_NAME, case when k.CONSTRAINT_TYPE = 'PRIMARY KEY' then 'Y' else 'N' end as PRIMARY_KEY
from INFORMATION_SCHEMA.table_constraints k inner join INFORMATION_SCHEMA.key_column_usage u on k.CONSTRAINT_NAME = u.CONSTRAINT_NAME and k.TABLE_SCHEMA = u.TABLE_SCHEMA
where k.TABLE_NAME = 'customers' and k.CONSTRAINT_TYPE in ('PRIMARY KEY', 'UNIQUE');

== import and DirectQuery
-- binary
select "$Table".* from "sales"."orders" "$Table" order by "$Table"."id" limit 4096;
-- binary
select "_".* from "sales"."customers" "_" where "_"."born" >= date '1980-01-01' or "_"."name" is not null order by "_"."id";
-- binary
select "rows"."status", sum(cast("rows"."quantity" as decimal)) as "a0", count(1) as "a1", count(distinct("rows"."customer_id")) + max(case when "rows"."customer_id" is null then 1 else 0 end) as "a2", avg("rows"."total")
from (select "_".* from "sales"."orders" "_" where "_"."placed" < timestamp '2025-01-01 00:00:00' and strpos("_"."status", 'a') >= 0) "rows" group by "status" order by 1 limit 1000001;

== pool reset
DISCARD ALL;
SET SESSION AUTHORIZATION DEFAULT;
RESET ALL;
CLOSE ALL;
UNLISTEN *;
SELECT pg_advisory_unlock_all();
DISCARD SEQUENCES;
DISCARD TEMP;
