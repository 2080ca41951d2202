-- NaN, the two zeros, and floats whose digits DuckLake reads back as a neighbour
CREATE TABLE f (id int, d float8, r real)
INSERT INTO f VALUES (1, 4, 4), (2, 'NaN', 'NaN')
INSERT INTO f VALUES (3, 7, 7)
INSERT INTO f VALUES (4, 3e25, 3e25)
INSERT INTO f VALUES (5, 6e-9, 6e-9)
INSERT INTO f SELECT 100 + n, CASE WHEN n % 2 = 0 THEN '-0'::float8 ELSE -3 END, CASE WHEN n % 2 = 0 THEN '-0'::real ELSE -3 END FROM generate_series(1, 60) n
SELECT id FROM f WHERE d <> 4 AND id < 100 ORDER BY id
SELECT id FROM f WHERE NOT (r = '4') AND id < 100 ORDER BY id
SELECT id FROM f WHERE d NOT IN (4, 7) AND id < 100 ORDER BY id
SELECT id FROM f WHERE d IS DISTINCT FROM 4 AND id < 100 ORDER BY id
SELECT id FROM f ORDER BY d DESC NULLS LAST LIMIT 1
SELECT id FROM f WHERE r = '3e25' OR r = '6e-9' ORDER BY id
SELECT id FROM f WHERE r <= '6e-9' AND r >= '6e-9'
SELECT id FROM f WHERE r IN ('3e25', '6e-9') ORDER BY id
SELECT count(*) FROM f WHERE d = 0
SELECT count(*) FROM f JOIN (SELECT 0::float8 * max(id) AS d FROM f) z USING (d)
SELECT count(*) FROM f WHERE r IN (SELECT (0 * max(id))::real FROM f)
PREPARE by_value (float8) AS SELECT count(*) FROM f WHERE d = $1
EXECUTE by_value(0)
EXECUTE by_value('NaN')
EXECUTE by_value('Infinity')
CREATE TABLE early AS SELECT CASE WHEN n = 3 THEN 'NaN'::float8 ELSE n % 10 END AS d FROM generate_series(1, 260000) n
SELECT count(*) FROM early WHERE d > 50
SELECT count(*) FROM early WHERE d = 'NaN'
CREATE TABLE keyed (r real PRIMARY KEY, n int)
INSERT INTO keyed VALUES ('3e25', 1)
INSERT INTO keyed VALUES ('3e25', 2) -- fails: 23505
INSERT INTO keyed VALUES ('3e25', 3) ON CONFLICT (r) DO UPDATE SET n = excluded.n
SELECT r, n FROM keyed
-- Wider types
CREATE TABLE w (i int, n numeric(6,1), r real)
INSERT INTO w VALUES (3, 3.1, 0.7), (40, 40, 40)
SELECT count(*) FROM w WHERE n > 10
ALTER TABLE w ADD late smallint DEFAULT 8
BEGIN; ALTER TABLE w ALTER i TYPE numeric(12,2), ALTER n TYPE numeric(9,3), ALTER r TYPE float8, ALTER late TYPE int; ALTER TABLE w RENAME late TO later; COMMIT
SELECT * FROM w WHERE i > 2.6 AND n < 3.14 AND r < 0.7
SELECT count(*) FROM w WHERE i = 3.2 OR n = 3.11
-- Defaults
ALTER TABLE w ADD word text DEFAULT 'NULL', ADD other text DEFAULT 'x'
ALTER TABLE w ALTER other SET DEFAULT 'NULL'
INSERT INTO w (i) VALUES (0)
SELECT i, word, word IS NULL, other FROM w ORDER BY i
ALTER TABLE w ALTER later SET DEFAULT 100000
ALTER TABLE w ALTER later TYPE smallint
INSERT INTO w (i) VALUES (1) -- fails: 22003
-- Files of NULLs, and bounds of arrays
CREATE TABLE blank (id int, v int, a int[], j jsonb)
INSERT INTO blank VALUES (1, NULL, '{2}', '10')
INSERT INTO blank VALUES (2, 5, '{4}', '9')
SELECT id FROM blank WHERE v = 6 OR v IS NOT DISTINCT FROM NULL
SELECT id FROM blank WHERE a BETWEEN '{1}' AND '{3}'
-- A list that is added and altered in one transaction
BEGIN; ALTER TABLE blank ADD tags text[] DEFAULT '{a}'; ALTER TABLE blank RENAME tags TO labels; COMMIT
BEGIN; ALTER TABLE blank ADD sizes int[]; UPDATE blank SET sizes = '{1}'; ALTER TABLE blank ALTER sizes SET NOT NULL, ALTER sizes SET DEFAULT '{7}'; COMMIT
INSERT INTO blank (id) VALUES (3)
INSERT INTO blank (id, sizes) VALUES (4, NULL) -- fails: 23502
SELECT id, labels, sizes FROM blank ORDER BY id
-- Rows that a rebuilt transaction has put in other places
CREATE TABLE twins AS SELECT n % 3 AS k, 0 AS v FROM generate_series(1, 9) n
ALTER TABLE twins ADD CHECK (v >= 0)
BEGIN; ALTER TABLE twins ALTER k TYPE bigint; INSERT INTO twins VALUES (1, 0); UPDATE twins SET v = 1 WHERE ctid = (SELECT min(ctid) FROM twins WHERE k = 1); UPDATE twins SET v = v + 2 WHERE k > 0; SAVEPOINT s; DELETE FROM twins; ROLLBACK TO s; COMMIT
SELECT k, v, count(*) FROM twins GROUP BY k, v ORDER BY k, v
