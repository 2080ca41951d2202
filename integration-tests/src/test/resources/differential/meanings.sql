-- National strings
CREATE TABLE town (name varchar(20), note text)
INSERT INTO town VALUES (N'Perth  ', n'Tay '), ('Ayr ', 'x')
SELECT length(name), length(note) FROM town ORDER BY 1
SELECT N'a ', N'a ' = 'a', N'a ' || 'b', length(N'a  '), pg_typeof(N'')::text
SELECT count(*) FROM town WHERE name = N'Ayr' AND note IN (N'x ', N'y')
SELECT count(DISTINCT x), ARRAY[N'a '] = ARRAY['a'::char(4)], array_position(ARRAY['a'::char(3)], N'a'), (SELECT count(*) FROM (SELECT N'a ' UNION SELECT N'a') s) FROM (VALUES (N'a '), (N'a')) s(x)
CREATE TABLE checked (a text DEFAULT N'x ', b text CHECK (b <> N'y '))
INSERT INTO checked (b) VALUES ('y') -- fails: 23514
INSERT INTO checked (b) VALUES (N'z ') RETURNING a || b || '.'
PREPARE joined (text) AS SELECT $1 || '.'
EXECUTE joined (N'a ')
-- Functions of extensions that DuckDB also has
CREATE EXTENSION IF NOT EXISTS fuzzystrmatch
SELECT levenshtein('Søren', 'Soren'), levenshtein('', 'añb'), levenshtein('😀a', 'a'), levenshtein('kitten', 'sitting', 2, 3, 4), levenshtein('abc', 'a', 1, 5, 1), levenshtein(NULL, 'a')
SELECT levenshtein(repeat('a', 256), 'b') -- fails: 22023
DROP EXTENSION fuzzystrmatch
-- Clauses that a function has no use for
SELECT upper(name) FILTER (WHERE false) FROM town -- fails: 42809
SELECT abs(DISTINCT 1) -- fails: 42809
SELECT lower(name ORDER BY note) FROM town -- fails: 42809
SELECT length(name) OVER () FROM town -- fails: 42809
SELECT now(*) -- fails: 42809
SELECT coalesce(name) FILTER (WHERE false) FROM town -- fails: 42601
SELECT percentile_disc(DISTINCT 0.5) WITHIN GROUP (ORDER BY name) FROM town -- fails: 42601
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY name) OVER () FROM town -- fails: 0A000
SELECT max() WITHIN GROUP (ORDER BY name) FROM town -- fails: 42809
SELECT * FROM town AS t(a int) -- fails: 42601
-- Arrays whose depth is not the declared one
SELECT * FROM json_to_record('{"p": [4, 5], "q": [["x"], ["y"]], "r": null, "s": []}') AS r(p int[][], q text[], r int[], s int[][])
SELECT p[2], q[2][1] FROM jsonb_to_record('{"p": [4, 5], "q": [[6], [7]]}') AS r(p int[][][], q numeric[])
-- Grouping sets
SELECT * FROM (SELECT 'total' AS label, 'total' AS other, 7 AS seven, name, count(*) FROM town GROUP BY GROUPING SETS (1, (3, 4), ())) s ORDER BY s::text
SELECT * FROM (SELECT 1.5 AS c, count(*) FROM town GROUP BY ROLLUP (c)) s WHERE c IS NULL
SELECT 'x'::text AS c, count(*) FROM town GROUP BY CUBE ('x'::text) ORDER BY 1
SELECT * FROM (SELECT note AS a, note AS b, count(*) FROM town GROUP BY CUBE (a, b)) s ORDER BY s::text
SELECT length(note) AS a, length(note) AS b FROM town GROUP BY ROLLUP (2), 1 ORDER BY 1, 2
SELECT note, note AS b, grouping(note) FROM town GROUP BY note, GROUPING SETS (b, (b, name), ()) ORDER BY 1, 2
SELECT note AS a, note AS b FROM town GROUP BY ROLLUP (b) ORDER BY 1, 2
-- Whole rows of a side that has none
CREATE TABLE parent (k int PRIMARY KEY)
CREATE TABLE child (k int, v text)
INSERT INTO parent VALUES (1), (2)
INSERT INTO child VALUES (1, 'a'), (NULL, NULL), (3, NULL)
SELECT p.k, count(c.*), count(c), json_agg(c), count(DISTINCT c) FROM parent p LEFT JOIN child c USING (k) GROUP BY 1 ORDER BY 1
SELECT to_json(p), c::text, c IS NULL, ROW(c.*)::text, (c).v FROM parent p FULL JOIN child c ON c.k = p.k ORDER BY p.k, c.k
SELECT count(s), count(t), count(*) FROM (SELECT NULL::int AS n) s RIGHT JOIN parent ON k = 1 LEFT JOIN LATERAL (SELECT NULL::int WHERE k = 2) t ON true
SELECT count(a), count(b), count(*) FROM parent p LEFT JOIN (child a LEFT JOIN child b ON b.v = a.v) ON p.k = 1
SELECT to_json(p), count(*) FROM child c LEFT JOIN parent p USING (k) GROUP BY p.k ORDER BY p.k
SELECT *, (SELECT to_jsonb(c)) FROM parent p LEFT JOIN child c ON c.k = p.k ORDER BY 1
CREATE VIEW family AS SELECT p.k, row_to_json(c) AS child FROM parent p NATURAL LEFT JOIN child c
SELECT * FROM family ORDER BY k
UPDATE child c SET v = to_json(m) FROM parent p LEFT JOIN (SELECT 2 AS k) m USING (k) WHERE c.k = p.k RETURNING v, m IS NULL, to_json(m)
MERGE INTO child c USING parent p LEFT JOIN (SELECT 9 AS n) m ON false ON c.k = p.k WHEN MATCHED THEN UPDATE SET v = coalesce(m::text, 'none')
SELECT v FROM child WHERE k = 1
-- DISTINCT ON beside functions that return sets
SELECT * FROM (SELECT DISTINCT ON (k) k, v, unnest(ARRAY[5, 6]) AS n FROM (VALUES (1, 'a'), (1, 'b'), (2, 'c')) s(k, v) ORDER BY k, v DESC) s ORDER BY k, n
SELECT DISTINCT ON (k % 2) count(*), generate_series(1, k) + 1 FROM child WHERE k > 0 GROUP BY k ORDER BY k % 2, k DESC LIMIT 2
SELECT DISTINCT ON (n) generate_series(1, 2) AS n, k FROM parent ORDER BY n, k DESC
SELECT count(*) FROM (SELECT DISTINCT ON (k) generate_series(1, 3) FROM parent) s
-- A Query is parsed whole before any of it runs
INSERT INTO parent VALUES (10); COMMIT; SELECT 1 + -- fails: 42601
INSERT INTO parent VALUES (11); COMMIT; UPDATE parent k = 1 -- fails: 42601
INSERT INTO parent VALUES (12); COMMIT; CREATE VIEW v AS SELECT FROM WHERE -- fails: 42601
INSERT INTO parent VALUES (13); COMMIT; EXPLAIN SELECT (1 -- fails: 42601
INSERT INTO parent VALUES (14); COMMIT; PREPARE p AS DELETE parent -- fails: 42601
INSERT INTO parent VALUES (15); COMMIT; BEGIN BEGIN -- fails: 42601
INSERT INTO parent VALUES (16); COMMIT; DRIP TABLE parent -- fails: 42601
INSERT INTO parent VALUES (17); COMMIT; COPY (SELECT 1 1) TO STDOUT -- fails: 42601
INSERT INTO parent VALUES (18); COMMIT; CREATE TABLE extra (a int) b -- fails: 42601
INSERT INTO parent VALUES (20); COMMIT; SELECT nosuch -- fails: 42703
INSERT INTO parent VALUES (21); COMMIT; DO 'BEGIN nonsense END' -- fails: 42601
SELECT k FROM parent ORDER BY k
-- A syntax error after EXPLAIN or in GRANT keeps the whole message from running.
CREATE TABLE unmade (a int); COMMIT; EXPLAIN SELEC 1 -- fails: 42601
CREATE TABLE unmade (a int); COMMIT; GRANT ALL TO -- fails: 42601
CREATE TABLE unmade (a int); COMMIT; REVOKE clerk FROM -- fails: 42601
SELECT to_regclass('unmade')
