-- Shapes that DuckDB's planner gets wrong when they reach it as written. PlannerIT shows each fault itself.
CREATE TABLE item (id int, shelf int, price int, sold timestamp, tags int[])
INSERT INTO item VALUES (1, 1, 10, '2031-03-15 10:00', '{1,NULL}'), (2, 1, 20, 'infinity', '{1,2}'), (3, 2, NULL, NULL, NULL), (4, NULL, 5, '1969-12-31', '{}')
CREATE TABLE bid (shelf int, price int)
INSERT INTO bid VALUES (1, 10), (1, 15), (2, NULL), (NULL, 3), (7, 7)
CREATE TABLE many AS SELECT i, i % 50 AS g FROM generate_series(1, 5000) i
-- Rows with ANY and ALL
SELECT id, (shelf, price) IN (SELECT * FROM bid), (shelf, price) NOT IN (SELECT * FROM bid WHERE false) FROM item ORDER BY id
SELECT id, (shelf, price) <> ANY (SELECT 7, 7), (shelf, price) = ALL (SELECT 1, 10), (shelf, price) < ANY (SELECT 1, 15), (shelf, price) >= ALL (SELECT * FROM bid WHERE shelf = 1) FROM item ORDER BY id
SELECT id, (shelf, price, id) IN (SELECT shelf, price, 1 FROM bid WHERE price > id) FROM item ORDER BY id
SELECT shelf, (shelf, count(*)) NOT IN (SELECT shelf, price - 8 FROM bid), (shelf, rank() OVER (ORDER BY shelf)) < ALL (SELECT 2, 3) FROM item GROUP BY shelf ORDER BY 1
SELECT shelf FROM item GROUP BY shelf HAVING (shelf, count(*)) IN (SELECT shelf, price - 8 FROM bid)
SELECT count(*) FROM many WHERE (i, g) NOT IN (SELECT i + 5, nullif(g + 5, 7) FROM many)
SELECT id, tags IN (SELECT tags FROM item), tags < ANY (SELECT tags FROM item) FROM item ORDER BY id
SELECT id, (SELECT count(*) FROM item j WHERE item.id = ALL (j.tags)) FROM item ORDER BY id
BEGIN
UPDATE item SET price = price + 1 WHERE (shelf, price) NOT IN (SELECT * FROM bid)
DELETE FROM item WHERE (shelf, price) NOT IN (SELECT * FROM bid)
SELECT id FROM item ORDER BY id
ROLLBACK
-- A join above LIMIT, OFFSET or DISTINCT ON
CREATE VIEW latest AS SELECT i FROM many ORDER BY i DESC LIMIT 50
SELECT count(*) FROM latest JOIN bid ON i = price
WITH c AS (SELECT i FROM many ORDER BY i DESC LIMIT 50) SELECT count(*) FROM c JOIN bid ON i = price
SELECT count(*) FROM ((SELECT i FROM many ORDER BY i OFFSET 12) UNION ALL SELECT 99) s JOIN bid ON i = price
SELECT count(*) FROM (SELECT DISTINCT ON (g) i FROM many ORDER BY g, i DESC) s JOIN bid ON i = price
SELECT count(*) FROM bid WHERE price IN (SELECT i FROM many ORDER BY i DESC LIMIT 2500)
SELECT * FROM (SELECT id, price AS "A b", shelf AS "a B", tags FROM item ORDER BY id LIMIT 2) s ORDER BY id
-- Volatile expressions
CREATE SEQUENCE draws
SELECT nextval('draws') FROM generate_series(1, 3) GROUP BY 1 HAVING nextval('draws') > 1 ORDER BY 1
SELECT count(*) FROM (SELECT g FROM many EXCEPT SELECT g FROM many WHERE i <= 50) s WHERE random() < 0.5
SELECT count(DISTINCT i) FROM (SELECT i, generate_series(1, 100) FROM many WHERE i <= 50) s WHERE random() < 0.5
WITH c AS MATERIALIZED (SELECT i FROM many) SELECT (SELECT count(*) FROM c WHERE random() < 0.5) BETWEEN 2200 AND 2800, (SELECT count(*) FROM c WHERE random() < 0.1) BETWEEN 300 AND 700
WITH RECURSIVE c AS (SELECT random() AS r), w(i, r) AS (SELECT 1, -1::float8 UNION ALL SELECT i + 1, c.r FROM w, c WHERE i < 5) SELECT count(DISTINCT r) FROM w
SELECT count(DISTINCT r) FROM many, unnest(ARRAY[random() + g]) r
SELECT count(DISTINCT r) FROM many LEFT JOIN LATERAL (SELECT random() + g AS r FROM bid ORDER BY 1 LIMIT 1) s ON r >= 0
SELECT count(DISTINCT r) FROM (SELECT ARRAY(SELECT random() + g) AS r FROM many GROUP BY g, i) s
CREATE TABLE drawn AS SELECT 1 AS k, 0::float8 AS r FROM generate_series(1, 20)
UPDATE drawn SET r = (SELECT random() WHERE k = 1)
SELECT count(DISTINCT r) FROM drawn
WITH changed AS (UPDATE drawn SET r = (SELECT random() WHERE k = 1) RETURNING r) SELECT count(DISTINCT r) FROM changed
-- Correlation
SELECT id, EXISTS (SELECT 1 FROM bid x WHERE x.shelf = item.shelf AND x.price <> y.price) FROM item LEFT JOIN bid y ON y.price = item.price ORDER BY id
SELECT id, s.* FROM item, LATERAL (WITH c AS (SELECT * FROM bid WHERE shelf = item.shelf) SELECT price, EXISTS (SELECT 1 FROM c d WHERE d.price < c.price) FROM c) s ORDER BY 1, 2
SELECT id, tag FROM item LEFT JOIN LATERAL unnest(tags) tag ON id > 1 AND tag > 1 ORDER BY 1, 2
SELECT id, tag FROM item JOIN LATERAL unnest(tags) tag ON tag IN (SELECT shelf FROM bid) ORDER BY 1, 2
-- Rewrites of expressions
SELECT id, shelf = price OR (shelf IS NULL AND price IS NULL), shelf = price OR (shelf, price) IS NULL FROM item ORDER BY id
SELECT id, date_trunc('month', sold) = '2031-03-15', date_trunc('day', sold::timestamptz) <> '2031-03-15 01:00' FROM item ORDER BY id
SELECT id FROM item WHERE date_trunc('day', sold) = 'infinity' OR '1970-01-01' > date_trunc('hour', sold) ORDER BY id
SELECT id FROM item WHERE date_trunc('week', sold) <= 'infinity' ORDER BY id
SELECT x::int FROM (VALUES (2147483647.6::float8)) s(x) -- fails: 22003
SELECT x FROM (VALUES (B'0'::varbit), (B'10101010'), (B'01'), (B'1'), (B'00')) s(x) ORDER BY x
SELECT greatest(x, interval '22 hours 30 minutes') FROM (VALUES (interval '1 day -2 hours')) s(x)
SELECT string_agg('a', ',' ORDER BY 'b'::text) FROM item
-- Windows
SELECT id, sum(item.price) OVER (PARTITION BY item.shelf, bid.shelf), sum(item.price) OVER (PARTITION BY item.shelf, id) FROM item JOIN bid ON item.shelf = bid.shelf ORDER BY id
SELECT array_agg(id) OVER w, last_value(id) OVER w FROM item WINDOW w AS (ORDER BY id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
SELECT count(*) OVER (ORDER BY x RANGE interval '4 days' PRECEDING) FROM (VALUES (interval '26 days'), (interval '30 days')) s(x) ORDER BY x
SELECT count(*) OVER (ORDER BY id ROWS NULL::int PRECEDING) FROM item -- fails: 22004
SELECT count(*) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND -1 FOLLOWING) FROM item -- fails: 22013
-- WITH TIES comes last
SELECT DISTINCT shelf FROM item ORDER BY shelf FETCH FIRST 2 ROWS WITH TIES
SELECT DISTINCT ON (shelf) id FROM item ORDER BY shelf, id FETCH FIRST 2 ROWS WITH TIES
SELECT unnest(ARRAY[3, 1, 1]) AS x ORDER BY x FETCH FIRST 1 ROW WITH TIES
SELECT rank() OVER (ORDER BY shelf) FROM item ORDER BY 1 OFFSET 1 FETCH FIRST 1 ROW WITH TIES
-- Bloom filters of bytea
CREATE TABLE blobs (b bytea, i int, PRIMARY KEY (b, i))
INSERT INTO blobs SELECT ('\x00ff0' || g % 3)::bytea, i FROM many
SELECT count(*) FROM blobs WHERE b IN ('\x00ff01')
SELECT count(*) FROM blobs WHERE b IN (SELECT '\x00ff01'::bytea)
SELECT count(*) FROM blobs JOIN (SELECT '\x00ff01'::bytea AS b) s USING (b)
INSERT INTO blobs VALUES ('\x00ff01', 1) -- fails: 23505
INSERT INTO blobs VALUES ('\x00ff01', 4) ON CONFLICT DO NOTHING
DELETE FROM blobs WHERE b = '\x00ff02'
-- A common table with a subquery of its own, in a subquery
SELECT id FROM item WHERE EXISTS (WITH c AS (SELECT tag FROM item x, unnest(x.tags) tag) SELECT 1 FROM c WHERE tag = shelf) ORDER BY id
-- Forms that DuckDB rewrites into something that fails
SELECT id FROM item WHERE sold::date = timestamp 'infinity'::date
SELECT count(*) FROM item WHERE '{}' BETWEEN tags AND tags GROUP BY tags
-- The total of no rows, in a correlated subquery
SELECT id, (SELECT 5 FROM (SELECT max(price) FROM bid WHERE shelf = id) s), (SELECT id FROM bid WHERE shelf = id HAVING max(price) IS NULL), (SELECT rank() OVER (ORDER BY max(price)) FROM bid WHERE shelf = id) FROM item ORDER BY id -- fails: 42702
SELECT id, s.* FROM item, LATERAL (SELECT max(price) FROM bid WHERE shelf = id UNION ALL SELECT 1) s ORDER BY 1, 2
SELECT id, s.* FROM item, LATERAL (SELECT grouping(price), count(*) FROM bid WHERE shelf = id GROUP BY ROLLUP (price)) s ORDER BY 1, 2, 3
SELECT (SELECT max(id) FROM bid WHERE shelf = 99) FROM item
-- Numerics of unlike scales
CREATE TABLE cost AS SELECT 1.5::numeric(8,2) AS n, 2::bigint AS b
SELECT n < ALL (SELECT round(n) FROM cost), n IN (SELECT sum(b) FROM cost), round(n) IN (SELECT n FROM cost) FROM cost
SELECT count(*) FROM cost WHERE (n, 1) IN (SELECT round(n), 1 FROM cost)
SELECT n = ANY (x), round(n) = ANY (y), x @> y, x && y, x = y, x > y, array_position(x, n) FROM (SELECT n, ARRAY[round(n)] AS x, ARRAY[n] AS y FROM cost) s
SELECT count(*) FROM cost JOIN (SELECT round(n) AS n FROM cost) s USING (n)
-- A recursive common table in a subquery, which a further subquery reads
SELECT id, (WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 3) SELECT count(*) FROM bid WHERE (bid.shelf, 2) IN (SELECT item.shelf, n FROM up) AND EXISTS (SELECT 1 FROM up WHERE n = id)) FROM item ORDER BY id
SELECT id, (WITH RECURSIVE up(n) AS (SELECT id UNION ALL SELECT n + 1 FROM up WHERE n < 3) SELECT count(*) FROM bid WHERE EXISTS (SELECT 1 FROM up WHERE n = bid.shelf)) FROM item ORDER BY id
SELECT id, s.* FROM item, LATERAL (WITH RECURSIVE up(n) AS (SELECT id UNION ALL SELECT n + 1 FROM up WHERE n < 3) SELECT * FROM up) s ORDER BY 1, 2
