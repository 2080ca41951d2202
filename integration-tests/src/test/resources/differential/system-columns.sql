CREATE TABLE sc (n int, note text DEFAULT 'x', price numeric(8,2) DEFAULT 0, weight float8 DEFAULT 1)
SELECT adnum, pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'sc'::regclass ORDER BY 1
INSERT INTO sc (n) VALUES (1), (1), (2), (2), (2), (3)
SELECT ctid, ctid::text, n, tableoid::regclass::text, xmax FROM sc ORDER BY ctid -- fails: 42702
SELECT n FROM sc WHERE ctid BETWEEN '(0,2)'::tid AND '(0,10)' AND ctid <> ALL ('{"(0,3)","(0,4)"}') ORDER BY ctid DESC
SELECT '(2,0)'::tid < '(10,0)', '(4294967295,65535)'::tid, ARRAY['(0,1)'::tid], t::tid FROM (VALUES ('''(7,8)''')) v (t)
SELECT '(1,65536)'::tid -- fails: 22P02
SELECT a.n, b.ctid, b.tableoid, b.xmin FROM sc a LEFT JOIN sc b ON b.n > 5 WHERE a.n = 3
SELECT ctid FROM sc a, sc b -- fails: 42702
DELETE FROM sc WHERE ctid NOT IN (SELECT min(ctid) FROM sc GROUP BY n)
-- Rows that are inserted and updated in one transaction keep provisional rowids, which repeat.
BEGIN
INSERT INTO sc (n) VALUES (4), (5)
UPDATE sc SET note = 'y' WHERE n > 3
COMMIT
BEGIN
INSERT INTO sc (n) VALUES (4), (6)
UPDATE sc SET note = 'z' WHERE n > 3 AND note = 'x'
SELECT count(*), count(DISTINCT ctid), count(xmin) FROM sc
CREATE TEMPORARY TABLE sc_found AS SELECT ctid AS address, n FROM sc WHERE note = 'z'
UPDATE sc SET price = 1 WHERE ctid = (SELECT address FROM sc_found WHERE n = 4)
UPDATE sc SET price = 2 FROM sc_found f WHERE sc.ctid = f.address AND f.n = 6 RETURNING sc.n
COMMIT
SELECT count(*), count(DISTINCT ctid), count(DISTINCT xmin::text) FROM sc
SELECT n, note, price FROM sc ORDER BY 1, 2
DELETE FROM sc a USING sc b WHERE a.n = b.n AND a.ctid < b.ctid
SELECT n FROM sc ORDER BY 1
SELECT count(DISTINCT ctid) FROM sc_found
CREATE TABLE sc_files (filename text)
INSERT INTO sc_files VALUES ('a'), ('a')
SELECT ctid, * FROM sc_files ORDER BY 1
CREATE VIEW sc_view AS WITH sc AS (SELECT n FROM sc) SELECT n, (SELECT count(*) FROM sc_files) FROM sc
SELECT ctid FROM sc_view -- fails: 42703
BEGIN
SET LOCAL search_path = ''
SELECT regexp_count(pg_get_viewdef(oid), 'cases_system\w+\.sc') FROM pg_class WHERE relname = 'sc_view'
COMMIT
SELECT nspname, pg_get_userbyid(nspowner), nspacl FROM pg_namespace WHERE nspname = 'public'
BEGIN
SET TRANSACTION SNAPSHOT '1' -- fails: 0A000
ROLLBACK
BEGIN ISOLATION LEVEL REPEATABLE READ
SELECT pg_export_snapshot() <> ''
SET TRANSACTION SNAPSHOT '1' -- fails: 25001
ROLLBACK
