-- Columns
CREATE TABLE t AS SELECT n AS id, n::text AS v, 'x' || n AS label FROM generate_series(1, 30) n
COMMENT ON TABLE t IS 'kept'; COMMENT ON COLUMN t.v IS 'also kept'
ALTER TABLE t ADD state varchar(8) NOT NULL DEFAULT 'old', ADD born timestamptz DEFAULT now(), ADD token uuid NOT NULL DEFAULT gen_random_uuid(), ADD tags text[] DEFAULT '{a,b}'
SELECT count(DISTINCT state), count(DISTINCT born), count(born), count(DISTINCT token), min(tags[2]) FROM t
ALTER TABLE t ADD missing int NOT NULL -- fails: 23502
ALTER TABLE t ALTER v TYPE int -- fails: 42804
ALTER TABLE t ALTER label TYPE int USING label::int -- fails: 22P02
ALTER TABLE t ALTER state TYPE int USING 0 -- fails: 42804
ALTER TABLE t ALTER state TYPE varchar(2) -- fails: 22001
ALTER TABLE t ALTER v TYPE numeric(6,1) USING v::int + id, ALTER id TYPE text USING 'n' || v, ALTER label SET DEFAULT upper('q') || 1
INSERT INTO t (id) VALUES ('new')
SELECT id, v, label, state, tags, born IS NULL FROM t WHERE id IN ('n7', 'new') ORDER BY id
SELECT attname, format_type(atttypid, atttypmod), attnotnull, atthasdef, col_description(attrelid, attnum), obj_description(attrelid) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum
ALTER TABLE t ALTER v SET NOT NULL -- fails: 23502
BEGIN; UPDATE t SET v = 0 WHERE v IS NULL; ALTER TABLE t ALTER v SET NOT NULL; COMMIT
INSERT INTO t (id) VALUES ('no v') -- fails: 23502
UPDATE t SET v = NULL -- fails: 23502
ALTER TABLE t ALTER v DROP NOT NULL, ALTER state DROP NOT NULL
UPDATE t SET v = NULL, state = NULL
BEGIN; CREATE TABLE e (a int); ALTER TABLE e ALTER a SET NOT NULL, ADD b int NOT NULL; INSERT INTO e VALUES (1, 2); ALTER TABLE e ALTER a TYPE text; ALTER TABLE e RENAME TO f; COMMIT
INSERT INTO f VALUES ('2', NULL) -- fails: 23502
BEGIN; ALTER TABLE t ADD flag boolean DEFAULT false NOT NULL; ALTER TABLE t ALTER flag DROP DEFAULT; ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME id TO code; ALTER TABLE u RENAME TO t; COMMIT
SELECT count(code), count(flag), obj_description('t'::regclass) FROM t
-- Views
CREATE TABLE a AS SELECT 1 AS id, 2 AS spare, 'one' AS name; CREATE TABLE b AS SELECT 1 AS id, 5 AS amount
CREATE VIEW whole AS SELECT * FROM b; CREATE VIEW joined AS SELECT name, amount FROM a JOIN b USING (id); CREATE VIEW top (n) AS SELECT name FROM joined
CREATE MATERIALIZED VIEW stored AS SELECT name, b.* FROM a, b
COMMENT ON VIEW joined IS 'follows'; COMMENT ON COLUMN joined.name IS 'too'; COMMENT ON MATERIALIZED VIEW stored IS 'as well'
ALTER TABLE b ADD name text; ALTER TABLE a RENAME TO a2; ALTER TABLE a2 RENAME name TO title; ALTER TABLE a2 DROP spare; ALTER TABLE b RENAME TO a
SELECT * FROM whole, joined, top
UPDATE a2 SET title = 'uno'; REFRESH MATERIALIZED VIEW stored
SELECT *, obj_description('joined'::regclass), col_description('joined'::regclass, 1), obj_description('stored'::regclass) FROM stored
ALTER VIEW joined RENAME TO j; ALTER VIEW j RENAME name TO who; ALTER MATERIALIZED VIEW stored RENAME amount TO total; REFRESH MATERIALIZED VIEW stored
SELECT * FROM j, top, stored
DROP TABLE a2 -- fails: 2BP01
DROP VIEW j -- fails: 2BP01
ALTER TABLE a2 DROP id -- fails: 2BP01
ALTER TABLE a2 ALTER title TYPE varchar(9) -- fails: 0A000
ALTER TABLE a DROP name
CREATE OR REPLACE VIEW whole AS SELECT id FROM a -- fails: 42P16
CREATE OR REPLACE VIEW whole AS SELECT id, amount AS other FROM a -- fails: 42P16
CREATE OR REPLACE VIEW whole AS SELECT id, amount::text FROM a -- fails: 42P16
CREATE OR REPLACE VIEW whole AS SELECT id, amount, 3 AS more FROM a
CREATE SCHEMA tables_side; ALTER TABLE a SET SCHEMA tables_side; ALTER VIEW j SET SCHEMA tables_side; ALTER MATERIALIZED VIEW stored SET SCHEMA tables_side
ALTER SCHEMA tables_side RENAME TO tables_other
REFRESH MATERIALIZED VIEW tables_other.stored
SELECT * FROM whole, top, tables_other.j, tables_other.stored
ALTER TABLE a2 SET SCHEMA nowhere -- fails: 3F000
ALTER TABLE a2 DROP title CASCADE
SELECT to_regclass('top'), to_regclass('tables_other.stored'), to_regclass('whole')
DROP SCHEMA tables_other CASCADE
SELECT * FROM whole -- fails: 42P01
CREATE RECURSIVE VIEW counting (n) AS SELECT 1 UNION ALL SELECT n + 1 FROM counting WHERE n < 3
SELECT sum(n) FROM counting
CREATE MATERIALIZED VIEW m AS TABLE a2 WITH NO DATA
CREATE VIEW over_m AS SELECT id FROM m
SELECT * FROM m -- fails: 55000
SELECT * FROM over_m -- fails: 55000
REFRESH MATERIALIZED VIEW CONCURRENTLY m -- fails: 0A000
ALTER TABLE a2 RENAME TO a3; ALTER TABLE a3 ADD extra int; REFRESH MATERIALIZED VIEW m
REFRESH MATERIALIZED VIEW CONCURRENTLY m -- fails: 55000
CREATE UNIQUE INDEX ON m (id); REFRESH MATERIALIZED VIEW CONCURRENTLY m
INSERT INTO a3 VALUES (1); REFRESH MATERIALIZED VIEW m -- fails: 23505
SELECT * FROM over_m
REFRESH MATERIALIZED VIEW a3 -- fails: 0A000
DROP TABLE m -- fails: 42809
TRUNCATE m -- fails: 42809
DROP MATERIALIZED VIEW m CASCADE
-- Other ways to make a table
CREATE TABLE model (id int PRIMARY KEY, code char(3) NOT NULL DEFAULT 'abc' CHECK (code <> 'bad'), prices numeric(5,2)[]); COMMENT ON COLUMN model.code IS 'three'
CREATE TABLE bare (before int, LIKE model, after int); CREATE TABLE entire (LIKE model INCLUDING ALL EXCLUDING COMPRESSION)
SELECT attrelid::regclass::text, attname, format_type(atttypid, atttypmod), attnotnull, atthasdef, col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid IN ('bare'::regclass, 'entire'::regclass) AND attnum > 0 ORDER BY 1, attnum
SELECT conname FROM pg_constraint WHERE conrelid IN ('bare'::regclass, 'entire'::regclass) ORDER BY 1
CREATE TABLE twice (id int, LIKE model) -- fails: 42701
SELECT n, n * 2 AS twice INTO made FROM generate_series(1, 3) n
WITH w AS (SELECT 1 AS one) SELECT * INTO TEMP TABLE scratch FROM w UNION ALL SELECT 2
SELECT 1 AS a INTO UNLOGGED loose
SELECT relname, relpersistence FROM pg_class WHERE oid IN ('made'::regclass, 'scratch'::regclass, 'loose'::regclass) ORDER BY 1
BEGIN; UPDATE scratch SET one = one + 1; ALTER TABLE scratch ALTER one TYPE text, ADD r float8 NOT NULL DEFAULT random(); COMMIT
BEGIN; UPDATE scratch SET r = 1; ALTER TABLE scratch ADD k int DEFAULT 4; DELETE FROM scratch WHERE one = '2'; ALTER TABLE scratch DROP r; COMMIT
SELECT * FROM scratch
CREATE TABLE lasting (a int) ON COMMIT DROP -- fails: 42P16
BEGIN; CREATE TEMP TABLE brief ON COMMIT DROP AS SELECT 1 AS a; CREATE TEMP TABLE emptied (a int) ON COMMIT DELETE ROWS; INSERT INTO emptied SELECT a FROM brief
SELECT * FROM emptied
COMMIT
INSERT INTO emptied VALUES (2)
SELECT to_regclass('brief'), count(*) FROM emptied
CREATE TABLE counted (id serial, v int); INSERT INTO counted (v) VALUES (1), (2); TRUNCATE counted, made RESTART IDENTITY CASCADE; INSERT INTO counted (v) VALUES (3)
SELECT id, (SELECT count(*) FROM made) FROM counted
-- What has no meaning in a lake
CREATE TABLE tuned (a int) WITH (fillfactor = 100) TABLESPACE pg_default
ALTER TABLE tuned OWNER TO CURRENT_USER, REPLICA IDENTITY FULL, DISABLE TRIGGER ALL, SET (autovacuum_enabled = false), ALTER a SET STATISTICS 10, SET UNLOGGED
ALTER TABLE tuned DISABLE TRIGGER absent -- fails: 42704
VACUUM (ANALYZE) tuned (a), made
ANALYSE tuned (absent) -- fails: 42703
VACUUM absent -- fails: 42P01
BEGIN; VACUUM -- fails: 25001
ROLLBACK
REINDEX TABLE tuned
GRANT SELECT (a), INSERT ON TABLE tuned TO PUBLIC
GRANT SELECT ON absent TO PUBLIC -- fails: 42P01
REVOKE ALL ON tuned FROM PUBLIC
GRANT USAGE ON SCHEMA absent TO PUBLIC -- fails: 3F000
ALTER DEFAULT PRIVILEGES IN SCHEMA public REVOKE SELECT ON TABLES FROM PUBLIC
CREATE TABLE l AS SELECT 1 AS id, 'x'::varchar(3) AS s, 2 AS n; CREATE TABLE r AS SELECT 1 AS id; CREATE VIEW matched AS SELECT*FROM r NATURAL LEFT JOIN r x NATURAL JOIN (SELECT id, 5 AS k FROM l) y ORDER BY id
ALTER TABLE l ALTER s TYPE text, ALTER n TYPE text; ALTER TABLE r ADD k text; ALTER TABLE r RENAME TO r2
SELECT * FROM matched, l
BEGIN; ALTER TABLE l ADD m int; ALTER TABLE l ALTER n TYPE int USING n::int; ALTER TABLE l ALTER m TYPE text; COMMIT
SELECT * FROM l
SELECT * FROM (SELECT 1 INTO nested) s -- fails: 42601
CREATE TABLE computed (id int, a int[] DEFAULT ARRAY[1,2], b timestamp DEFAULT (now() at time zone 'utc'), c date DEFAULT current_date+1, d text DEFAULT md5(random()::text), e timestamptz DEFAULT NOW() + interval '1 day', f bigint DEFAULT 1+2, g jsonb DEFAULT to_jsonb(1), h text[] DEFAULT ARRAY[]::text[], i varchar(9) DEFAULT lower('AB') || 'c', j bigint DEFAULT extract(epoch from now())::bigint, k timestamp DEFAULT current_timestamp(3), l text DEFAULT current_user)
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'computed'::regclass ORDER BY adnum
INSERT INTO computed (id) VALUES (1) RETURNING a, b IS NULL, c - current_date, length(d), e > now(), f, g, h, i, j > 0, k IS NULL, l IS NULL
-- A NOT NULL that DuckLake would not take
CREATE TABLE recorded (a int); ALTER TABLE recorded ALTER a SET NOT NULL, ADD b int NOT NULL DEFAULT 1
INSERT INTO recorded VALUES (NULL) -- fails: 23502
INSERT INTO recorded VALUES (1); UPDATE recorded SET b = NULL -- fails: 23502
-- A view's own aliases and common tables are no relations that it depends on
CREATE TABLE namesake (n int)
CREATE VIEW by_alias AS SELECT namesake FROM (VALUES (1)) v(namesake)
CREATE VIEW by_common_table AS WITH namesake AS (SELECT 2 AS n) SELECT n FROM namesake
DROP TABLE namesake CASCADE
SELECT * FROM by_alias, by_common_table
