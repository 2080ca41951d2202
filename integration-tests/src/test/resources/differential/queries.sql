CREATE TABLE p (id int, name text, "Mixed" int)
CREATE TABLE c (id int, pid int, qty int)
INSERT INTO p VALUES (1, 'a', 10), (2, 'b', NULL), (3, NULL, 30)
INSERT INTO c (id, pid, qty) VALUES (1, 1, 5), (2, 1, 7), (3, 2, NULL), (4, NULL, 1)
-- Names
SELECT ID, P.Name, "Mixed", 1, 'x', NULL, true, id + 1, id::text, 1::int, CASE WHEN true THEN 1 END, coalesce(id, 0), ARRAY[id], (SELECT max(qty) FROM c), EXISTS (SELECT FROM c) FROM p ORDER BY 1
SELECT mixed FROM p -- fails: 42703
SELECT id AS n FROM p WHERE n > 1 -- fails: 42703
SELECT p.id FROM p AS other -- fails: 42P01
SELECT cases_queries.p.id FROM cases_queries.p ORDER BY 1
SELECT * FROM (SELECT 1, 2, id, id FROM p) s ORDER BY 3
SELECT a, name FROM p AS q(a) ORDER BY a
SELECT at, show, pivot, qualify, summarize, asof, anti, semi, positional, lambda, describe FROM (VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)) v(at, show, pivot, qualify, summarize, asof, anti, semi, positional, lambda, describe)
SELECT 1 value, 2 name, 3 "a b", 4 AS from
SELECT * FROM p, p -- fails: 42712
SELECT (p).name FROM p ORDER BY id
SELECT p, ROW(id, name), (ROW(id, 2)).f1 FROM p ORDER BY id
SELECT (p).* FROM p ORDER BY id
SELECT 'a' 'b', E'\x41\n', U&'\0041', $$it's$$, $q$ $$ $q$, N'n' IS NULL, B'101', X'f' -- fails: 42601
-- Joins
SELECT * FROM p JOIN c USING (id) ORDER BY id
SELECT * FROM p NATURAL FULL JOIN c ORDER BY id
SELECT id, p.id, c.id FROM p RIGHT JOIN c USING (id) ORDER BY 1
SELECT j.* FROM (p JOIN c USING (id)) j ORDER BY 1
SELECT p.id, c.id, d.id FROM p LEFT JOIN c JOIN c d ON d.id = c.id + 1 ON c.pid = p.id ORDER BY 1, 2
SELECT p.id, s.total FROM p, LATERAL (SELECT sum(qty) AS total FROM c WHERE pid = p.id) s ORDER BY 1
SELECT * FROM p, (SELECT p.id) s -- fails: 42P01
SELECT count(*) FROM p CROSS JOIN c
SELECT * FROM p JOIN c USING (qty) -- fails: 42703
-- Tests
SELECT id IN (1, NULL), id NOT IN (2, 3), name IN ('a', 'c'), id IN (1.0, 2.5), id BETWEEN SYMMETRIC 3 AND 2, name IS DISTINCT FROM 'a', name ISNULL FROM p ORDER BY id
SELECT id = ANY (ARRAY[1, 2]), id <> ALL ('{1,NULL}'), id > ANY ('{2}'), id < ALL ('{}'::int[]), id = ANY (NULL::int[]) FROM p ORDER BY id
SELECT x = ANY (a), x <> ALL (a), x > ANY (a), x < ALL (a) FROM (VALUES (1, 1, ARRAY[1, 2]), (2, 3, ARRAY[1, NULL]), (3, NULL, ARRAY[1]), (4, NULL, '{}'), (5, 1, NULL), (6, 0, ARRAY[5])) v(n, x, a) ORDER BY n
SELECT id IN (SELECT pid FROM c), id > ALL (SELECT pid FROM c WHERE pid > 0), id = ANY (SELECT qty / 5.0 FROM c) FROM p ORDER BY id
SELECT id FROM c WHERE (pid, qty) IN (SELECT 1, 5) OR (pid, id) IN ((2, 3), (9, 9)) ORDER BY id
SELECT (pid, qty) = (1, 5), (pid, qty) <> (1, 5), (pid, qty) <= (1, 7), (pid, qty) IS NULL, (pid, qty) IS NOT NULL, (pid, qty) IS DISTINCT FROM (2, NULL) FROM c ORDER BY id
SELECT id FROM c WHERE (pid, qty) = (SELECT 1, 7)
SELECT id FROM p WHERE id -- fails: 42804
SELECT id FROM p WHERE name = 1 -- fails: 42883
SELECT id FROM p WHERE id = 'x' -- fails: 22P02
SELECT CASE id WHEN 1 THEN 'one' WHEN 2.0 THEN 'two' END, CASE WHEN id > 1 THEN name ELSE 'first' END FROM p ORDER BY id
SELECT CASE WHEN true THEN id ELSE name END FROM p -- fails: 42804
SELECT 1 OPERATOR(pg_catalog.+) 2, NOT 1 = 2 AND 1 IS NOT NULL, 1 = 1 IS TRUE, 'a' < 'B' COLLATE "C"
-- Order, limits and sets
SELECT name FROM p ORDER BY name DESC
SELECT id AS name FROM p ORDER BY name DESC NULLS LAST LIMIT ALL OFFSET 1
SELECT id FROM p ORDER BY -id LIMIT NULL
SELECT id FROM p LIMIT -1 -- fails: 2201W
SELECT DISTINCT pid FROM c ORDER BY 1
SELECT DISTINCT pid FROM c ORDER BY qty -- fails: 42P10
SELECT DISTINCT ON (pid) pid, qty FROM c ORDER BY pid, qty DESC
SELECT pid FROM c ORDER BY pid FETCH FIRST ROW WITH TIES
SELECT id, NULL FROM p UNION ALL SELECT 2.5, date '2030-01-01' UNION ALL SELECT '7', NULL ORDER BY 1 LIMIT 4
SELECT id FROM c EXCEPT SELECT id FROM p INTERSECT SELECT 1 ORDER BY id
(SELECT id FROM c ORDER BY id DESC LIMIT 1) UNION (VALUES (0)) ORDER BY 1
SELECT id FROM p UNION SELECT name FROM p -- fails: 42804
VALUES (2, 'b'), (1, NULL) ORDER BY column1
TABLE p ORDER BY id
WITH RECURSIVE r(n, total, path) AS (SELECT 1, 1.0, ARRAY[1] UNION ALL SELECT n + 1, total * 1.05, path FROM r WHERE n < 4) SELECT * FROM r
WITH p AS (SELECT 9 AS id), q AS MATERIALIZED (SELECT id + 1 AS id FROM p) SELECT * FROM p, q
SELECT count(*) FROM c TABLESAMPLE BERNOULLI (100)
-- Functions in FROM and in the select list
SELECT * FROM generate_series(1, 3)
SELECT g, g.g, n FROM generate_series(5, 1, -2) WITH ORDINALITY AS g(g, n)
SELECT id, n FROM p, generate_series(1, id) n ORDER BY 1, 2
SELECT * FROM ROWS FROM (generate_series(1, 2), generate_series(5, 7)) WITH ORDINALITY v(a, b, n)
SELECT generate_series(1, 2), generate_series(1, 3) * 2
SELECT * FROM generate_series(1, 3, 0) -- fails: 22023
SELECT * FROM abs(-3) AS a
SELECT (ARRAY[[1, 2], [3, 4]])[2][1], (ARRAY[[1, 2], [3, 4]])[1], (ARRAY[[1, 2], [3, 4]])[1:2][2:2], (ARRAY[1, 2, 3])[:2], (ARRAY[1, 2])[0], ARRAY[1, 2.50], ARRAY(SELECT id FROM p ORDER BY id DESC)
-- Writes
INSERT INTO c VALUES (5)
INSERT INTO c (qty, id) SELECT 2.5, '6'
INSERT INTO c (id) SELECT name FROM p -- fails: 42804
INSERT INTO c (id, id) VALUES (1, 2) -- fails: 42701
UPDATE c AS x SET (pid, qty) = (3, x.id / 2) WHERE id = 5
UPDATE c SET (pid, qty) = (SELECT id, "Mixed" FROM p WHERE id = 3) WHERE id = 4
UPDATE c SET qty = p."Mixed" / 3 FROM p WHERE p.id = c.pid AND c.id = 1
DELETE FROM c USING p WHERE p.id = pid AND name = 'b'
MERGE INTO c USING (VALUES (2, 9), (7, 9)) s(id, qty) ON c.id = s.id WHEN MATCHED THEN UPDATE SET qty = s.qty / 2 WHEN NOT MATCHED THEN INSERT (id, qty) VALUES (id, qty)
SELECT * FROM c ORDER BY id
CREATE TABLE made AS SELECT id, qty / 2 AS half, qty * 1.5 AS more, count(*) OVER () FROM c
SELECT * FROM made ORDER BY id
CREATE VIEW v AS SELECT id, 7 / id AS q FROM p
SELECT * FROM v ORDER BY id
CREATE TABLE twice AS SELECT 1, 2 -- fails: 42701
CREATE TABLE fd_authors (id int PRIMARY KEY, name text, born int, notes json)
CREATE TABLE fd_books (author int, n int, title text, PRIMARY KEY (author, n))
INSERT INTO fd_authors VALUES (1, 'Ann', 1970, '{}'), (2, 'Bo', 1960, NULL), (3, 'Ann', NULL, '1')
INSERT INTO fd_books VALUES (1, 1, 'a'), (1, 2, 'b'), (2, 1, 'c')
SELECT a.*, count(b.n) FROM fd_authors a LEFT JOIN fd_books b ON b.author = a.id GROUP BY a.id ORDER BY id
SELECT id, upper(name), sum(born), sum(born) OVER (), (SELECT count(*) FROM fd_books WHERE n < a.born) FROM fd_authors a GROUP BY 1 HAVING name <> 'Bo' ORDER BY born
SELECT a::text, max(title) FROM fd_authors a (x, y) JOIN fd_books ON author = x GROUP BY x, ROLLUP (n) ORDER BY y, 2
SELECT title FROM fd_books GROUP BY n, author ORDER BY 1
SELECT title FROM fd_books GROUP BY author -- fails: 42803
SELECT name FROM fd_authors GROUP BY ROLLUP (id) -- fails: 42803
SELECT b.name FROM fd_authors a, fd_authors b GROUP BY a.id -- fails: 42803
