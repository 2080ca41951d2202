CREATE TABLE cm_items (id int NOT NULL, label text DEFAULT 'it''s', price numeric(10,2) DEFAULT 1.50, live boolean DEFAULT true, tags text[], seen timestamptz, gone int, last bigint DEFAULT -1)
CREATE VIEW cm_live AS SELECT id, label FROM cm_items WHERE live
SELECT relname, relkind, relnatts, relpersistence, relhasrules, relhasindex, relam, relreplident, relispartition, relacl, reloptions FROM pg_class WHERE relname LIKE 'cm\_%' ORDER BY 1
SELECT attname, attnum, atttypid, attlen, atttypmod, attndims, attnotnull, atthasdef, attbyval, attalign, attstorage, attcollation, attidentity FROM pg_attribute WHERE attrelid = 'cm_items'::regclass ORDER BY attnum
SELECT attname, attnum, atttypid FROM pg_attribute WHERE attrelid = 'cm_live'::regclass ORDER BY attnum
SELECT adnum, pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'cm_items'::regclass ORDER BY 1
SELECT t.typname, t.typtype, t.typcategory, t.typinput::text, a.typname FROM pg_class c JOIN pg_type t ON t.oid = c.reltype JOIN pg_type a ON a.oid = t.typarray WHERE c.relname = 'cm_items'
SELECT d.refobjid::regclass::text, d.refobjsubid, d.deptype FROM pg_rewrite r JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass WHERE r.ev_class = 'cm_live'::regclass AND d.refobjid <> r.ev_class ORDER BY 2
COMMENT ON TABLE cm_items IS 'for sale'
COMMENT ON COLUMN cm_items.price IS 'in euros'
SELECT objsubid, description FROM pg_description WHERE objoid = 'cm_items'::regclass ORDER BY 1
DROP VIEW cm_live
ALTER TABLE cm_items DROP COLUMN gone
SELECT attname, attnum, attisdropped FROM pg_attribute WHERE attrelid = 'cm_items'::regclass AND attnum > 5 ORDER BY attnum
BEGIN
CREATE TABLE cm_pending (a int NOT NULL DEFAULT 3, b text)
INSERT INTO cm_pending (b) VALUES ('x')
COMMENT ON COLUMN cm_pending.b IS 'soon'
ALTER TABLE cm_pending RENAME COLUMN b TO c
ALTER TABLE cm_items RENAME TO cm_renamed
CREATE VIEW cm_over AS SELECT a FROM cm_pending
SELECT relname, relkind, obj_description(oid, 'pg_class') FROM pg_class WHERE relname LIKE 'cm\_%' ORDER BY 1
SELECT attname, attnotnull, atthasdef, col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid = 'cm_pending'::regclass AND attnum > 0 ORDER BY attnum
SELECT * FROM cm_over
CREATE SCHEMA cm_schema
CREATE TABLE cm_schema.cm_inner (n int)
SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE nspname = 'cm_schema'
ROLLBACK
SELECT relname FROM pg_class WHERE relname LIKE 'cm\_%' ORDER BY 1
SELECT count(*) FROM pg_namespace WHERE nspname IN ('cm_schema', '_lakegate', 'temp', 'system')
CREATE TEMP TABLE cm_items (only_here text)
SELECT * FROM cm_items
SELECT * FROM pg_temp.cm_items
SELECT relpersistence, pg_table_is_visible(oid) FROM pg_class WHERE relname = 'cm_items' ORDER BY 1
BEGIN
DROP TABLE cm_items
SELECT id FROM cm_items
ROLLBACK
SELECT only_here FROM cm_items
DROP TABLE cm_items
SELECT id FROM cm_items
CREATE TABLE "cm_Mixed" (a int)
SELECT * FROM cm_mixed -- fails: 42P01
SELECT * FROM "cm_Mixed"
SELECT oid, relname, relkind, relnamespace, reltype, relnatts, tableoid FROM pg_class WHERE relname IN ('pg_class', 'pg_type', 'pg_attribute') ORDER BY 1
SELECT attname, atttypid FROM pg_attribute WHERE attrelid = 'pg_namespace'::regclass AND attnum > 0 ORDER BY attnum
SELECT * FROM pg_inherits WHERE inhrelid = 'cm_items'::regclass
SELECT * FROM pg_foreign_table
SELECT pid, state, replay_lag FROM pg_stat_replication
SELECT * FROM information_schema.foreign_servers
SELECT spcname FROM pg_tablespace ORDER BY oid
SELECT count(*) FROM pg_namespace NATURAL JOIN pg_tablespace
SELECT count(*) FROM pg_am NATURAL JOIN (SELECT 1 AS unrelated) s WHERE amname = 'heap'
SELECT rolcanlogin, rolconnlimit FROM pg_roles WHERE rolname = current_user
SELECT datallowconn, datistemplate FROM pg_database WHERE datname = current_database()
SELECT state, backend_type, query LIKE 'SELECT state%' FROM pg_stat_activity WHERE pid = pg_backend_pid()
SET lock_timeout = '2s'
SELECT name, setting, unit, vartype, source, boot_val, reset_val FROM pg_settings WHERE name = 'lock_timeout'
RESET lock_timeout
SELECT utc_offset, is_dst FROM pg_timezone_names WHERE name = 'Asia/Kolkata'
DROP TABLE cm_items
DROP TABLE "cm_Mixed"
