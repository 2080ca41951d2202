-- Declaring constraints and indexes, and what the catalog says of them
CREATE TABLE maker (id int PRIMARY KEY, code varchar(8) NOT NULL UNIQUE, "Region" text, UNIQUE NULLS NOT DISTINCT ("Region", code), UNIQUE (id))
CREATE TABLE part (id bigint, maker int REFERENCES maker ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED, code varchar(8), region text, price numeric(8,2) CHECK (price > 0) CHECK (price < 1000.5), made date, qty smallint DEFAULT 1 CONSTRAINT few CHECK (qty BETWEEN 1 AND 9) NOT NULL, tags text[], doc jsonb, CONSTRAINT part_main PRIMARY KEY (maker, id) INCLUDE (code), FOREIGN KEY (code, region) REFERENCES maker (code, "Region") MATCH FULL ON UPDATE RESTRICT ON DELETE SET NULL (region), CHECK (qty < price))
ALTER TABLE part ADD CHECK (code IN ('a', 'b') OR region NOT IN ('x', 'y') AND NOT qty = 3), ADD CHECK (length(trim(code)) > 0), ADD CHECK (made >= '2020-1-2' AND made NOT BETWEEN '2021-01-01' AND '2021-02-01')
ALTER TABLE part ADD CHECK (part.region LIKE 'e%' OR region IS NULL), ADD CHECK ((qty + 1) * 2 - id / 3 > -1), ADD CHECK (coalesce(code, '') <> 'it''s') NOT VALID, ADD CHECK (CASE WHEN qty > 1 THEN region IS NOT NULL ELSE true END)
ALTER TABLE part ADD CHECK (tags[1] = ANY (ARRAY['a', 'b'])), ADD CHECK (doc ->> 'k' IS DISTINCT FROM code), ADD CHECK (extract(year FROM made) < 3000), ADD CHECK (id::text ~ '^\d+$') NO INHERIT
CREATE INDEX ON part (code DESC, made NULLS FIRST, region text_pattern_ops)
CREATE INDEX ON part (lower(region), (qty + 1), lower(code)) INCLUDE (made) WITH (fillfactor = 70) WHERE price > 5 AND region <> ''
CREATE UNIQUE INDEX CONCURRENTLY part_once ON part (id, region COLLATE "C") NULLS NOT DISTINCT
CREATE INDEX ON part USING gin (doc jsonb_path_ops)
CREATE INDEX ON part USING hash (id)
CREATE INDEX ON part (id)
CREATE INDEX IF NOT EXISTS part_once ON part (id)
SELECT conname, contype, condeferrable, condeferred, convalidated, connoinherit, conkey, confkey, confupdtype, confdeltype, confmatchtype, confdelsetcols, conindid::regclass::text, confrelid::regclass::text FROM pg_constraint WHERE conrelid IN ('maker'::regclass, 'part'::regclass) ORDER BY 1
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid IN ('maker'::regclass, 'part'::regclass) ORDER BY 1
SELECT conname, pg_get_constraintdef(oid, true), pg_get_expr(conbin, conrelid), pg_get_expr(conbin, conrelid, true) FROM pg_constraint WHERE conrelid = 'part'::regclass ORDER BY 1
SELECT indexname, replace(indexdef, schemaname, '') FROM pg_indexes WHERE schemaname = current_schema ORDER BY 1
SELECT indexrelid::regclass::text, indnatts, indnkeyatts, indisunique, indisprimary, indisvalid, indkey, indoption, indcollation, pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 2, true) FROM pg_index WHERE indrelid = 'part'::regclass ORDER BY 1
SELECT indexrelid::regclass::text, opcname FROM pg_index JOIN pg_opclass c ON c.oid = indclass[0] WHERE indrelid = 'part'::regclass ORDER BY 1
SELECT relname, relkind, relnatts, relhasindex, relchecks, relhastriggers, reloptions, amname FROM pg_class JOIN pg_am a ON a.oid = relam WHERE relnamespace = current_schema::regnamespace ORDER BY 1
SELECT attname, attnum, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'part_lower_expr_lower1_made_idx'::regclass ORDER BY 2
SELECT attname, attnotnull, attidentity FROM pg_attribute WHERE attrelid = 'part'::regclass AND attnum > 0 ORDER BY attnum
SELECT constraint_name, table_name, constraint_type, is_deferrable, initially_deferred, nulls_distinct FROM information_schema.table_constraints WHERE table_schema = current_schema AND constraint_type <> 'CHECK' ORDER BY 1
SELECT constraint_name, column_name, ordinal_position, position_in_unique_constraint FROM information_schema.key_column_usage WHERE table_schema = current_schema ORDER BY 1, 3
SELECT constraint_name, table_name, column_name FROM information_schema.constraint_column_usage WHERE table_schema = current_schema ORDER BY 1, 3
SELECT constraint_name, table_name FROM information_schema.constraint_table_usage WHERE table_schema = current_schema ORDER BY 1
SELECT constraint_name, unique_constraint_name, match_option, update_rule, delete_rule FROM information_schema.referential_constraints WHERE constraint_schema = current_schema ORDER BY 1
SELECT check_clause FROM information_schema.check_constraints WHERE constraint_schema = current_schema ORDER BY check_clause COLLATE "C"
SELECT conname, refobjid::regclass::text, refobjsubid, deptype FROM pg_depend JOIN pg_constraint c ON c.oid = objid WHERE classid = 'pg_constraint'::regclass AND conrelid = 'part'::regclass AND conname IN ('few', 'part_main', 'part_maker_fkey') ORDER BY 1, 2, 3, 4
COMMENT ON INDEX part_once IS 'once'
COMMENT ON CONSTRAINT few ON part IS 'few'
SELECT obj_description('part_once'::regclass, 'pg_class'), obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE conname = 'few' AND conrelid = 'part'::regclass
-- What cannot be declared
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY) -- fails: 42P16
CREATE TABLE bad (a int, PRIMARY KEY (b)) -- fails: 42703
CREATE TABLE bad (a int, UNIQUE (a, a)) -- fails: 42701
CREATE TABLE bad (a json PRIMARY KEY) -- fails: 42704
CREATE TABLE bad (a int CHECK (a)) -- fails: 42804
CREATE TABLE bad (a int CHECK (b > 0)) -- fails: 42703
CREATE TABLE bad (a int CHECK (a > (SELECT 1))) -- fails: 0A000
CREATE TABLE bad (a int CHECK (sum(a) > 1)) -- fails: 42803
CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0), CONSTRAINT c CHECK (a > 1)) -- fails: 42710
CREATE TABLE bad (a int CONSTRAINT maker PRIMARY KEY) -- fails: 42P07
CREATE TABLE bad (a int REFERENCES nowhere) -- fails: 42P01
CREATE TABLE bad (a text REFERENCES maker) -- fails: 42804
CREATE TABLE bad (a text REFERENCES maker ("Region")) -- fails: 42830
CREATE TABLE bad (a int REFERENCES part) -- fails: 42830
CREATE TEMP TABLE bad (a int REFERENCES maker) -- fails: 42P16
CREATE TABLE part_once (a int) -- fails: 42P07
CREATE INDEX maker ON part (id) -- fails: 42P07
CREATE INDEX ON part (missing) -- fails: 42703
CREATE INDEX ON part (id) WHERE made < now() -- fails: 42P17
CREATE INDEX ON part ((made::text)) -- fails: 42P17
CREATE INDEX ON part USING other (id) -- fails: 42704
CREATE UNIQUE INDEX ON part USING hash (id) -- fails: 0A000
CREATE INDEX ON part (id text_pattern_ops) -- fails: 42804
SELECT * FROM part_once -- fails: 42809
ALTER TABLE maker ALTER id DROP NOT NULL -- fails: 42P16
ALTER TABLE maker ADD PRIMARY KEY (code) -- fails: 42P16
ALTER TABLE maker DROP CONSTRAINT missing -- fails: 42704
ALTER TABLE maker DROP CONSTRAINT IF EXISTS missing
DROP INDEX missing -- fails: 42704
DROP INDEX maker -- fails: 42809
DROP INDEX maker_pkey -- fails: 2BP01
DROP TABLE part_once -- fails: 42809
-- What a foreign key refers to stays, under any name
DROP TABLE maker -- fails: 2BP01
TRUNCATE maker -- fails: 0A000
TRUNCATE maker, part
ALTER TABLE maker DROP CONSTRAINT maker_pkey -- fails: 2BP01
ALTER TABLE maker DROP COLUMN code -- fails: 2BP01
ALTER TABLE maker RENAME TO firm
ALTER TABLE firm RENAME COLUMN code TO "Short code"
ALTER TABLE part RENAME COLUMN region TO "order"
ALTER TABLE part RENAME CONSTRAINT part_main TO part_key
ALTER INDEX maker_pkey RENAME TO firm_pkey
ALTER TABLE part_once RENAME TO part_single
ALTER TABLE part DROP COLUMN made, DROP COLUMN price, VALIDATE CONSTRAINT part_code_check1
ALTER TABLE part ALTER qty TYPE bigint, ALTER CONSTRAINT part_maker_fkey NOT DEFERRABLE
DROP INDEX part_id_idx, part_id_idx1
SELECT conname, conkey, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid IN ('firm'::regclass, 'part'::regclass) AND conname <> 'part_check1' ORDER BY 1
SELECT indexname, replace(indexdef, schemaname, '') FROM pg_indexes WHERE schemaname = current_schema ORDER BY 1
ALTER TABLE firm DROP CONSTRAINT firm_pkey CASCADE
ALTER TABLE firm ADD PRIMARY KEY (id)
SELECT conname FROM pg_constraint WHERE conrelid = 'part'::regclass AND contype = 'f'
DROP TABLE firm CASCADE
SELECT count(*) FROM pg_constraint WHERE conrelid = 'part'::regclass AND contype = 'f'
-- Rows that are already there
CREATE TABLE filled AS SELECT * FROM (VALUES (1, 1, 1), (2, 1, NULL)) v (a, b, c)
ALTER TABLE filled ADD UNIQUE (b) -- fails: 23505
CREATE UNIQUE INDEX ON filled ((a / 10)) -- fails: 23505
ALTER TABLE filled ADD PRIMARY KEY (c) -- fails: 23502
ALTER TABLE filled ADD CHECK (a < 2) -- fails: 23514
ALTER TABLE filled ADD CONSTRAINT small CHECK (a < 2) NOT VALID
ALTER TABLE filled VALIDATE CONSTRAINT small -- fails: 23514
CREATE UNIQUE INDEX filled_a ON filled (a)
ALTER TABLE filled ADD CONSTRAINT filled_key PRIMARY KEY USING INDEX filled_a
ALTER TABLE filled ADD COLUMN d int UNIQUE REFERENCES filled
SELECT conname, conindid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'filled'::regclass ORDER BY 1
ALTER TABLE filled DROP CONSTRAINT filled_key CASCADE
SELECT attnotnull FROM pg_attribute WHERE attrelid = 'filled'::regclass AND attname = 'a'
-- Uncommitted, temporary and long names
BEGIN
CREATE TABLE a_table_with_a_name_that_is_rather_long_indeed (a_column_whose_name_is_not_short_either_é int UNIQUE, id int, parent int)
ALTER TABLE a_table_with_a_name_that_is_rather_long_indeed ADD FOREIGN KEY (parent) REFERENCES a_table_with_a_name_that_is_rather_long_indeed, ADD PRIMARY KEY (id)
CREATE TEMP TABLE scratch (id int PRIMARY KEY, n int CHECK (n > 0))
CREATE INDEX ON scratch (n)
SELECT conname FROM pg_constraint WHERE conrelid IN ('scratch'::regclass, 'a_table_with_a_name_that_is_rather_long_indeed'::regclass) ORDER BY 1
SELECT pg_get_indexdef('scratch_n_idx'::regclass)
ROLLBACK
SELECT to_regclass('scratch_pkey')
CREATE TABLE counted (a int GENERATED BY DEFAULT AS IDENTITY (START 5 INCREMENT 2 CYCLE) PRIMARY KEY, b bigint REFERENCES counted, c varchar(9) CHECK (substring(c FROM 2 FOR 1) <> substring(c, 1, 1)), CHECK ((a, b) <> (0, 0)))
CREATE INDEX ON counted ((c COLLATE "C"))
CREATE INDEX ON counted (a) WITH (nonsense = 1) -- fails: 22023
SELECT conname, conpfeqop, conppeqop, conffeqop, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'counted'::regclass ORDER BY 1
SELECT indexrelname, pg_get_indexdef(indexrelid, 0, true) FROM pg_stat_user_indexes WHERE relid = 'counted'::regclass ORDER BY 1
SELECT is_identity, identity_generation, identity_start, identity_increment, identity_maximum, identity_minimum, identity_cycle FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'counted' ORDER BY ordinal_position
SELECT typname[0], typname[1], typname[-1] FROM pg_type WHERE typname = '_int4'
-- Copies and rewrites
CREATE TABLE model (id int PRIMARY KEY, n int CONSTRAINT positive CHECK (n > 0), up int REFERENCES model)
CREATE INDEX model_n ON model ((n + 1)) WHERE n > 5
INSERT INTO model VALUES (1, 1, NULL), (10, 2, 1)
CREATE TABLE copied (LIKE model INCLUDING ALL, extra int UNIQUE)
ALTER TABLE model ALTER n TYPE numeric(5,1) USING n + 0.5
ALTER TABLE model ALTER n TYPE text -- fails: 42883
ALTER TABLE model ALTER up TYPE text -- fails: 42804
ALTER TABLE model ALTER n TYPE int USING 0 -- fails: 23514
ALTER TABLE model ALTER id TYPE smallint USING 1 -- fails: 23505
CREATE MATERIALIZED VIEW summary AS SELECT up, count(*) AS n FROM model GROUP BY up
CREATE UNIQUE INDEX ON summary (up)
REFRESH MATERIALIZED VIEW CONCURRENTLY summary
SELECT matviewname, hasindexes, ispopulated FROM pg_matviews WHERE schemaname = current_schema
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid IN ('model'::regclass, 'copied'::regclass) ORDER BY 1, 2
SELECT pg_get_indexdef(indexrelid, 0, true) FROM pg_index WHERE indrelid IN ('model'::regclass, 'copied'::regclass, 'summary'::regclass) ORDER BY 1
