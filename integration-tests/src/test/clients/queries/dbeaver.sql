== connect
SET application_name = 'DBeaver - Main';
SELECT current_schema(), session_user;
SHOW search_path;
-- shape
SELECT version();
-- shape
SELECT d.oid, d.* FROM pg_catalog.pg_database d WHERE datname = current_database();
-- shape
SELECT * FROM pg_catalog.pg_settings WHERE name = 'standard_conforming_strings';
SELECT string_agg(word, ',' ORDER BY word) FROM pg_catalog.pg_get_keywords() WHERE word <> ALL ('{a,abort,zone}'::text[]) AND word < 'b';
-- shape
SELECT t.oid, t.*, r.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) AS base, note.description
FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_type item ON item.oid = t.typelem LEFT OUTER JOIN pg_catalog.pg_class r ON r.oid = t.typrelid
LEFT OUTER JOIN pg_catalog.pg_description note ON note.objoid = t.oid WHERE t.typname IS NOT NULL AND (r.relkind IS NULL OR r.relkind = 'c') AND item.typcategory IS DISTINCT FROM 'C';
SET search_path = sales, "$user", public;

== navigator
SELECT s.oid, s.nspname, s.nspacl, note.description FROM pg_catalog.pg_namespace s
LEFT OUTER JOIN pg_catalog.pg_description note ON note.objoid = s.oid AND note.objsubid = 0 AND note.classoid = 'pg_namespace'::regclass WHERE nspname = 'sales';
-- shape
-- with: 'sales'::regnamespace::oid
SELECT r.oid, r.*, pg_catalog.pg_get_expr(r.relpartbound, r.oid), pg_catalog.pg_get_partkeydef(r.oid) FROM pg_catalog.pg_class r WHERE r.relnamespace = $1::int8 AND r.relkind NOT IN ('i', 'I', 'c');
-- with: 'sales.orders'::regclass::oid
SELECT r.relname, a.attname, a.atttypid, a.attnum, a.attlen, a.atttypmod, a.attndims, a.attnotnull, a.attidentity, a.attstorage, a.attcollation, a.attacl,
    pg_catalog.pg_get_expr(d.adbin, d.adrelid, true) AS fallback, note.description, uses.objid
FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class r ON r.oid = a.attrelid
LEFT OUTER JOIN pg_catalog.pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
LEFT OUTER JOIN pg_catalog.pg_description note ON note.objoid = r.oid AND note.objsubid = a.attnum
LEFT OUTER JOIN pg_depend uses ON uses.refobjid = a.attrelid AND uses.deptype = 'i' AND uses.refobjsubid = a.attnum AND uses.classid = uses.refclassid
WHERE NOT a.attisdropped AND a.attnum > 0 AND r.oid = $1::int8 ORDER BY a.attnum;
SELECT k.oid, k.conname, k.contype, k.conkey, k.confkey, k.confdeltype, k.condeferrable, r.relname, other.relnamespace,
    CASE WHEN k.contype = 'c' THEN "substring"(pg_get_constraintdef(k.oid), 7) ELSE NULL END AS body
FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class r ON r.oid = k.conrelid LEFT OUTER JOIN pg_catalog.pg_class other ON other.oid = k.confrelid
WHERE r.relnamespace = 'sales'::regnamespace;
SELECT i.*, i.indkey AS keys, x.relname, x.relam, pg_catalog.pg_get_expr(i.indpred, i.indrelid), pg_catalog.pg_get_expr(i.indexprs, i.indrelid, true),
    pg_catalog.pg_relation_size(i.indexrelid) >= 0 AS sized, pg_catalog.pg_stat_get_numscans(i.indexrelid) >= 0 AS scanned
FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class x ON x.oid = i.indexrelid WHERE x.relnamespace = 'sales'::regnamespace ORDER BY x.relname;
SELECT p.oid, p.*, pg_catalog.pg_get_expr(p.proargdefaults, 0) FROM pg_catalog.pg_proc p WHERE p.pronamespace = 'sales'::regnamespace;
SELECT g.oid, g.*, p.pronamespace FROM pg_catalog.pg_trigger g LEFT JOIN pg_catalog.pg_proc p ON p.oid = g.tgfoid WHERE NOT g.tgisinternal;
SELECT h.*, r.relnamespace FROM pg_catalog.pg_inherits h, pg_catalog.pg_class r WHERE h.inhrelid = 'orders'::regclass AND r.oid = h.inhparent ORDER BY h.inhseqno;
SELECT * FROM pg_catalog.pg_policies WHERE schemaname = 'sales';
SELECT * FROM pg_catalog.pg_sequences WHERE schemaname = 'sales';

== properties and DDL
-- shape
SELECT r.oid, pg_catalog.pg_total_relation_size(r.oid), pg_catalog.pg_relation_size(r.oid), pg_database_size(current_database()) FROM pg_class r WHERE r.relnamespace = 'sales'::regnamespace;
SELECT pg_catalog.pg_get_indexdef('orders_by_time'::regclass), pg_get_viewdef('spending'::regclass, true) ILIKE '%sum(%';
SELECT w.oid, w.rulename, pg_get_ruledef(w.oid) FROM pg_catalog.pg_rewrite w WHERE w.ev_class = 'orders'::regclass AND w.rulename <> '_RETURN';
SELECT DISTINCT uses.deptype, uses.classid, r.relkind, coalesce(r.relname, t.typname, k.conname, viewed.relname, a.attname) AS name
FROM pg_depend uses LEFT JOIN pg_class r ON r.oid = uses.objid LEFT JOIN pg_type t ON t.oid = uses.objid LEFT JOIN pg_constraint k ON k.oid = uses.objid
LEFT JOIN pg_rewrite w ON w.oid = uses.objid LEFT JOIN pg_class viewed ON viewed.oid = w.ev_class
LEFT JOIN pg_attrdef d ON d.oid = uses.objid LEFT JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
WHERE uses.refobjid = 'orders'::regclass AND r.relkind IS DISTINCT FROM 't';
SELECT rights.relname, rights.privilege_type, pg_get_userbyid(rights.grantee) = current_user
FROM (SELECT relname, (aclexplode(coalesce(relacl, acldefault('r', relowner)))).* FROM pg_class WHERE oid = 'orders'::regclass) rights;
-- shape
SELECT r.oid, r.*, pg_catalog.shobj_description(r.oid, 'pg_authid') FROM pg_catalog.pg_roles r ORDER BY r.rolname;
-- shape
SELECT t.oid, t.*, pg_tablespace_location(t.oid) FROM pg_catalog.pg_tablespace t;
-- shape
SELECT e.oid, e.*, (SELECT array_agg(r.relname) FROM pg_class r WHERE r.oid = ANY(e.extconfig)) FROM pg_catalog.pg_extension e;
-- shape
SELECT name, default_version, installed_version, comment FROM pg_catalog.pg_available_extensions;
-- shape
SELECT DISTINCT conforencoding AS id, pg_catalog.pg_encoding_to_char(conforencoding) FROM pg_catalog.pg_conversion;
-- shape
SELECT a.pid, a.datname, a.usename, a.application_name, a.backend_start, a.state, a.query FROM pg_catalog.pg_stat_activity a;

== data editor
-- origins
SELECT o.* FROM sales.orders AS o ORDER BY o.id LIMIT 200;
-- origins
SELECT c.name AS who, o.total, o.total * 2, o.id::int8, o.id::text FROM orders o JOIN customers c ON c.id = o.customer_id ORDER BY o.id;
SELECT count(*) FROM sales.orders o WHERE o.status::text ILIKE '%AI%';
-- with: 'sent', 3
UPDATE sales.orders SET status = $1 WHERE id = $2;
-- origins
-- with: 'Dee', '{"a": 1}', '{x}'
INSERT INTO sales.customers (name, profile, tags) VALUES ($1, $2::jsonb, $3) RETURNING *;
-- with: 4
DELETE FROM sales.customers WHERE id = $1;

== execution plan
EXPLAIN (FORMAT XML) SELECT * FROM orders WHERE id = 1;
