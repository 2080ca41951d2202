CREATE TABLE Sized (Code char(3), label varchar(7) NOT NULL, note varchar, body jsonb, seen timestamp(3), who name, ref oid, tags varchar(2)[], wide numeric(38,18), took interval day to second(1))
SELECT * FROM sized
SELECT attname, format_type(atttypid, atttypmod), attnotnull FROM pg_attribute WHERE attrelid = 'sized'::regclass AND attnum > 0 ORDER BY attnum
SELECT column_name, ordinal_position, is_nullable, data_type, udt_name, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, interval_type, is_identity, is_generated, is_updatable FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'sized' ORDER BY 2
INSERT INTO sized (code, label, body, seen) VALUES ('a', 'seven77', '{"b":1,  "a":2}', '2020-01-01 00:00:00.12345')
INSERT INTO sized (label) VALUES ('eight888') -- fails: 22001
SELECT code, label, body, seen FROM sized
ALTER TABLE sized RENAME COLUMN label TO "Label"
ALTER TABLE sized DROP COLUMN note
ALTER TABLE sized ADD note varchar(2) DEFAULT 'no'
ALTER TABLE sized RENAME TO "Sized Again"
SELECT * FROM "Sized Again"
ALTER TABLE "Sized Again" ALTER "Label" TYPE varchar(3) -- fails: 22001
ALTER TABLE "Sized Again" ALTER "Label" TYPE varchar(30)
ALTER TABLE "Sized Again" ALTER seen SET DATA TYPE timestamp(1)
ALTER TABLE "Sized Again" ALTER note TYPE text USING upper(note)
ALTER TABLE "Sized Again" ALTER note TYPE int -- fails: 42804
SELECT "Label", seen, note FROM "Sized Again"
CREATE TABLE copied (c, l) AS SELECT code, "Label", body, 1 AS one, 'x' AS x FROM "Sized Again"
CREATE TABLE unfilled AS SELECT code FROM "Sized Again" WITH NO DATA
CREATE TABLE IF NOT EXISTS unfilled AS SELECT 1
SELECT * FROM copied
SELECT * FROM unfilled
CREATE VIEW over_copied (first) AS SELECT c, l, body FROM copied
ALTER TABLE over_copied RENAME TO seen_through
SELECT * FROM seen_through
SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = current_schema ORDER BY 1
SELECT view_name, table_name FROM information_schema.view_table_usage WHERE view_schema = current_schema
SELECT table_name, check_option FROM information_schema.views WHERE table_schema = current_schema
SELECT viewname, viewowner = current_user FROM pg_views WHERE schemaname = current_schema
SELECT tablename, tablespace, hasindexes, rowsecurity FROM pg_tables WHERE schemaname = current_schema ORDER BY 1
SELECT table_name, constraint_type FROM information_schema.table_constraints WHERE table_schema = current_schema
SELECT privilege_type, with_hierarchy FROM information_schema.role_table_grants WHERE table_schema = current_schema AND table_name = 'copied' ORDER BY 1
SELECT column_name, privilege_type FROM information_schema.column_privileges WHERE table_schema = current_schema AND table_name = 'unfilled' ORDER BY 2
SELECT relname, n_dead_tup, last_vacuum FROM pg_stat_user_tables WHERE schemaname = current_schema ORDER BY 1
SELECT relname FROM pg_statio_user_tables WHERE schemaname = current_schema ORDER BY 1
SELECT * FROM information_schema.key_column_usage WHERE table_schema = current_schema
SELECT * FROM information_schema.constraint_column_usage WHERE table_schema = current_schema
SELECT * FROM information_schema.referential_constraints WHERE constraint_schema = current_schema
SELECT * FROM information_schema.sequences WHERE sequence_schema = current_schema
SELECT * FROM information_schema.routines WHERE routine_schema = current_schema
SELECT * FROM pg_indexes WHERE schemaname = current_schema
SELECT * FROM pg_matviews WHERE schemaname = current_schema
SELECT character_set_name, form_of_use FROM information_schema.character_sets
SELECT catalog_name = current_database() FROM information_schema.schemata WHERE schema_name = current_schema
COMMENT ON TABLE copied IS 'it''s a copy'
COMMENT ON COLUMN copied.l IS 'label'
COMMENT ON VIEW seen_through IS 'a view'
COMMENT ON COLUMN seen_through.first IS 'lake.x {SNAPSHOT_ID}'
SELECT obj_description('copied'::regclass), col_description('copied'::regclass, 2), obj_description('seen_through'::regclass), col_description('seen_through'::regclass, 1)
COMMENT ON TABLE seen_through IS 'x' -- fails: 42809
COMMENT ON COLUMN copied.nothing IS 'x' -- fails: 42703
DROP TABLE seen_through -- fails: 42809
DROP VIEW copied -- fails: 42809
DROP VIEW IF EXISTS nothing, seen_through
DROP TABLE copied, nothing -- fails: 42P01
DROP TABLE copied, unfilled, "Sized Again" CASCADE
CREATE TABLE at (show int, pivot text, qualify int, summarize int, lambda int)
INSERT INTO at (show, pivot) VALUES (1, 'p')
ALTER TABLE at RENAME show TO unpivot
ALTER TABLE at ADD COLUMN IF NOT EXISTS pivot int
ALTER TABLE at DROP COLUMN IF EXISTS nothing
ALTER TABLE IF EXISTS nothing ADD a int
ALTER TABLE at ALTER unpivot TYPE bigint USING unpivot::bigint
ALTER TABLE at ALTER unpivot SET NOT NULL
ALTER TABLE at ALTER unpivot SET NOT NULL
ALTER TABLE at ALTER qualify SET NOT NULL -- fails: 23502
ALTER TABLE at ALTER qualify SET DEFAULT -4
ALTER TABLE at ADD flag boolean DEFAULT true
ALTER TABLE at ADD day date DEFAULT 'January 2, 2020'
INSERT INTO at (unpivot) VALUES (2)
SELECT * FROM at ORDER BY 1
ALTER TABLE at ADD pivot int -- fails: 42701
ALTER TABLE at RENAME pivot TO qualify -- fails: 42701
ALTER TABLE at DROP nothing -- fails: 42703
ALTER TABLE at RENAME TO at -- fails: 42P07
ALTER TABLE nothing ADD a int -- fails: 42P01
TRUNCATE at
DROP TABLE "AT" -- fails: 42P01
CREATE TABLE filled (a int DEFAULT -1, b varchar(4) DEFAULT 'x', c numeric(5,2) DEFAULT 1.5, d timestamptz DEFAULT now(), e timestamp DEFAULT current_timestamp, f text DEFAULT 'NULL', g bigint DEFAULT '5', h jsonb DEFAULT '{}', i bytea DEFAULT '\x01', j int DEFAULT 1 + 2, k text DEFAULT NULL, l char(2) DEFAULT 'y', m uuid DEFAULT gen_random_uuid())
SELECT column_name, column_default FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'filled' ORDER BY ordinal_position
INSERT INTO filled DEFAULT VALUES
SELECT a, b, c, d IS NULL, e IS NULL, f, g, h, i, j, k, l, m IS NULL FROM filled
CREATE TABLE filled (a int) -- fails: 42P07
CREATE TABLE IF NOT EXISTS filled (a int)
CREATE TABLE bad (a int, a text) -- fails: 42701
CREATE TABLE bad (a no_type) -- fails: 42704
CREATE TABLE bad (a int DEFAULT 'x') -- fails: 22P02
CREATE TABLE bad (a int, b int DEFAULT a) -- fails: 0A000
CREATE TABLE bad (a varchar(0)) -- fails: 22023
CREATE TABLE bad (a, b) AS SELECT 1 -- fails: 42601
CREATE TABLE no_schema.bad (a int) -- fails: 3F000
CREATE TEMP TABLE public.bad (a int) -- fails: 42P16
CREATE VIEW bad AS SELECT 1 AS a, 2 AS a -- fails: 42701
CREATE OR REPLACE VIEW filled AS SELECT 1 -- fails: 42809
CREATE SCHEMA pg_mine -- fails: 42939
DROP SCHEMA no_schema -- fails: 3F000
DROP SCHEMA IF EXISTS no_schema
DROP TABLE no_schema.t -- fails: 3F000
DROP MATERIALIZED VIEW IF EXISTS nothing
CREATE TABLE pg_temp.passing (a varchar(2), b jsonb)
INSERT INTO passing VALUES ('abc') -- fails: 22001
CREATE VIEW over_passing AS SELECT * FROM pg_temp.passing
SELECT * FROM over_passing
SELECT relpersistence FROM pg_class WHERE oid = 'over_passing'::regclass
DROP VIEW over_passing
ALTER TABLE passing ALTER a TYPE int USING length(a)
ALTER TABLE passing RENAME TO passed
SELECT * FROM passed
DROP TABLE pg_temp.passed
CREATE TABLE model (a varchar(1))
BEGIN
CREATE TABLE model_new (a varchar(2))
ALTER TABLE model RENAME TO model_old
ALTER TABLE model_new RENAME TO model
DROP TABLE model_old CASCADE
INSERT INTO model VALUES ('ab')
COMMIT
BEGIN
ALTER TABLE model ALTER a TYPE varchar(9)
ROLLBACK
SELECT * FROM model
INSERT INTO model VALUES ('abc') -- fails: 22001
EXPLAIN (NOTHING) SELECT 1 -- fails: 42601
EXPLAIN (COSTS maybe) SELECT 1 -- fails: 42601
EXPLAIN SELECT * FROM nothing -- fails: 42P01
EXPLAIN (COSTS OFF) SELECT * FROM model
