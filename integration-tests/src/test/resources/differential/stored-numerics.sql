-- A query's plain numeric stays plain
CREATE TABLE src (id int, amount numeric(12,2), qty bigint)
INSERT INTO src VALUES (1, 12.50, 3), (2, 0.01, 70000), (3, NULL, NULL)
CREATE TABLE mart AS SELECT id, amount, amount * 2 AS twice, CAST(NULL AS numeric) AS discount, 0::numeric AS zero, 0.0 AS rate, sum(qty) AS total FROM src GROUP BY 1, 2
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'mart'::regclass AND attnum > 0 ORDER BY attnum
SELECT id, twice, total FROM mart ORDER BY id
INSERT INTO mart VALUES (4, 0.125, 0.125, 0.25, 2.75, 0.0375, 0.5)
SELECT * FROM mart WHERE id = 4
SELECT id, amount / qty AS price, ARRAY[amount / qty] AS prices INTO shares FROM src
SELECT id, trim_scale(price), price::text LIKE '4.1666666666666667', prices[1] = price FROM shares WHERE id = 1
SELECT price::text FROM shares WHERE id = 2
CREATE VIEW totals AS SELECT sum(amount) AS total FROM src
SELECT format_type(atttypid, atttypmod), total FROM pg_attribute, totals WHERE attrelid = 'totals'::regclass AND attnum > 0
CREATE MATERIALIZED VIEW prices AS SELECT id, amount / qty AS price FROM src WHERE id <> 2
INSERT INTO src VALUES (4, 0.01, 30000000000)
REFRESH MATERIALIZED VIEW prices
SELECT * FROM prices ORDER BY id
-- The point moves either way
CREATE TABLE t (id int PRIMARY KEY, v numeric NOT NULL CHECK (v <> 0), w numeric, a numeric[])
CREATE VIEW tv AS SELECT id, v, w FROM t
CREATE VIEW tvv AS SELECT id, v AS shown, w FROM tv
INSERT INTO t VALUES (1, 1.5, 2.5, '{1.5}')
INSERT INTO t VALUES (2, '0.0004761904761904762', 150000000000000000000, '{1e-25,NULL}') RETURNING *
SELECT * FROM t ORDER BY id
SELECT * FROM tvv ORDER BY id
UPDATE t SET v = 1 / 3000000000.0 WHERE id = 1 RETURNING v
INSERT INTO t VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET w = 1e28
MERGE INTO t USING (VALUES (3)) s(id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 1e-33)
UPDATE t SET a[2] = 1e-30 WHERE id = 1
INSERT INTO tvv VALUES (4, 7, 1e33)
SELECT * FROM t ORDER BY id
SELECT * FROM tvv WHERE shown < 1e-20 OR w > 1e30 ORDER BY id
INSERT INTO t VALUES (1, 1e-34) -- fails: 23505
INSERT INTO t VALUES (5, NULL, 1e36) -- fails: 23502
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid IN ('t'::regclass, 'tvv'::regclass) AND attnum > 0 ORDER BY 1
-- Writes that DuckDB does by itself, alone and after others
CREATE TABLE d (v numeric NOT NULL, w numeric)
INSERT INTO d SELECT i / 7.0, i::float8 / 7000 FROM generate_series(1, 3) i
UPDATE d SET v = v / 1100000
SELECT trim_scale(v), w FROM d ORDER BY v
BEGIN
CREATE TABLE e (v numeric, note text)
INSERT INTO e VALUES (1, 'first')
INSERT INTO e SELECT v, 'copied' FROM d
SAVEPOINT moved
UPDATE e SET v = 1e-33
ROLLBACK TO moved
SELECT trim_scale(v), note FROM e ORDER BY v
COMMIT
BEGIN
UPDATE d SET w = 1e-35 WHERE v < 0.0000002
ROLLBACK
SELECT trim_scale(v), w FROM d ORDER BY v
CREATE TEMP TABLE passing (v numeric)
INSERT INTO passing VALUES (1), (1e-22)
SELECT * FROM passing ORDER BY v
PREPARE put (numeric, numeric[]) AS INSERT INTO t VALUES (9, $1, NULL, $2) RETURNING v, a
EXECUTE put(1e-37, '{1e-36}')
-- Definitions
CREATE TABLE g (id int, s text, f float8, v numeric DEFAULT 0.0000000000000000000001, q numeric GENERATED ALWAYS AS (id / 3000.0) STORED)
INSERT INTO g VALUES (1, '123456789012345678901234567.5', 1.25e-20)
ALTER TABLE g ALTER s TYPE numeric USING s::numeric, ALTER f TYPE numeric, ADD x numeric DEFAULT 1e25 NOT NULL, ADD y numeric GENERATED ALWAYS AS (id / 70000.0) STORED
SELECT * FROM g
CREATE TABLE parent (v numeric PRIMARY KEY)
CREATE TABLE child (v numeric REFERENCES parent ON UPDATE CASCADE)
INSERT INTO parent VALUES (1)
INSERT INTO child VALUES (1)
UPDATE parent SET v = 1e-21
INSERT INTO child VALUES (2e-21) -- fails: 23503
SELECT * FROM parent JOIN child USING (v)
-- A write that runs again leaves no gap in a sequence
CREATE TABLE numbered (id serial, v numeric)
INSERT INTO numbered (v) VALUES (1), (1e-19) RETURNING id
INSERT INTO numbered (v) SELECT 1e-30 FROM numbered
SELECT id, currval('numbered_id_seq') FROM numbered ORDER BY id
-- Columns whose points lie too far apart for one decimal
CREATE TABLE apart (id int, v numeric, w numeric)
INSERT INTO apart VALUES (1, 1.5, 1.5), (2, 7e-22, 1.5e23)
SELECT id, v < w, v = w, v < 1e20, w > 1e-19, v IN (1.5, 1e20), v BETWEEN 1 AND 1e15, v < 5000000000000000, v IS DISTINCT FROM w, nullif(v, w) FROM apart ORDER BY id
SELECT id FROM apart WHERE w IN (SELECT v FROM apart) AND v >= ALL (SELECT -w FROM apart) AND w = ANY (ARRAY[v])
SELECT a.id FROM apart a JOIN apart b ON a.v = b.w
SELECT v FROM apart JOIN (SELECT w AS v FROM apart) b USING (v)
PREPARE below (numeric) AS SELECT id FROM apart WHERE v < $1 AND w > 1 / $1 ORDER BY id
EXECUTE below(1e25)
-- A point moves while checks are deferred, and they are still made.
CREATE TABLE payer (id int PRIMARY KEY)
CREATE TABLE owed (payer int REFERENCES payer DEFERRABLE INITIALLY DEFERRED, part numeric UNIQUE DEFERRABLE INITIALLY DEFERRED)
BEGIN
INSERT INTO owed VALUES (1, 1)
INSERT INTO owed VALUES (1, 1 / 3.0)
INSERT INTO payer VALUES (1)
COMMIT
BEGIN
INSERT INTO owed VALUES (2, 2)
INSERT INTO owed VALUES (1, 1e-26)
COMMIT -- fails: 23503
BEGIN
INSERT INTO owed VALUES (1, 1)
INSERT INTO owed VALUES (1, 1e-26)
COMMIT -- fails: 23505
BEGIN
INSERT INTO owed VALUES (2, 2)
UPDATE owed SET part = 1e-26 WHERE payer = 2
TRUNCATE owed -- fails: 55006
ROLLBACK
SELECT * FROM owed ORDER BY part
-- A view's time literals keep the meaning that they had when it was made.
CREATE TABLE sold (at timestamptz, price numeric)
INSERT INTO sold VALUES ('2024-01-01 02:00+00', 1), ('2023-12-31 22:00+00', 2)
SET timezone = 'UTC'
CREATE VIEW sold_since AS SELECT price / 3 AS third, date '01/02/2024' AS day FROM sold WHERE at >= '2024-01-01' AND at < timestamptz '2025-01-01 00:00'
CREATE MATERIALIZED VIEW sold_before AS SELECT price FROM sold WHERE at < '2024-01-01'
SET timezone = 'America/New_York'
SET datestyle = 'ISO, DMY'
SELECT * FROM sold_since
INSERT INTO sold VALUES (NULL, 1e-22)
SELECT * FROM sold_since
REFRESH MATERIALIZED VIEW sold_before
SELECT * FROM sold_before
RESET timezone
RESET datestyle
-- Room for either value alone leaves none for the other.
CREATE TABLE both_ends (v numeric)
INSERT INTO both_ends VALUES (1e-32), (99999)
CREATE TABLE both_made AS SELECT n::numeric AS v FROM unnest(ARRAY['1e-32', '99999']) n
SELECT * FROM both_ends JOIN both_made USING (v) ORDER BY v
SELECT sum(v), round(avg(v), 9), round(stddev(v), 9) FROM both_ends, generate_series(1, 1000)
SELECT lag(v, 1, 1e12) OVER (ORDER BY v) FROM both_ends ORDER BY v
-- The elements of an array parameter keep their digits.
CREATE TABLE unnested (v numeric)
PREPARE bulk (numeric[]) AS INSERT INTO unnested SELECT unnest($1) UNION ALL SELECT $1[1] UNION ALL SELECT unnest($1[1:1] || 2.5)
EXECUTE bulk ('{1e-26,5}')
EXECUTE bulk ('{}')
EXECUTE bulk (NULL)
SELECT v FROM unnested ORDER BY v
PREPARE echoed (numeric[]) AS SELECT $1, $1::float8[], to_json($1), 1e-26 = ANY ($1)
EXECUTE echoed ('{1e-26,5}')
EXECUTE echoed (NULL)
