-- Each volatile call is evaluated as often as in PostgreSQL.
CREATE TABLE lot AS SELECT i, i % 2 AS g, i * 3000000::bigint AS big FROM generate_series(1, 2000) i
CREATE SEQUENCE ticket
SELECT sum(random()) = sum(random()), max(gen_random_uuid()::text) = max(gen_random_uuid()::text), avg(random()::numeric) = avg(random()::numeric) FROM lot
SELECT count(*) FILTER (WHERE a = b), count(*) FILTER (WHERE c = d) FROM (SELECT sum(random()) OVER w AS a, sum(random()) OVER w AS b, lag(random()) OVER w AS c, lag(random()) OVER w AS d FROM lot WINDOW w AS (ORDER BY i)) s
SELECT count(*) BETWEEN 300 AND 700 FROM lot WHERE random() < 0.5 AND random() < 0.5
SELECT count(*) BETWEEN 300 AND 700 FROM (SELECT random() < 0.5 AND random() < 0.5 AS x FROM lot) s WHERE x
SELECT count(nextval('ticket')), count(nextval('ticket')) FROM lot
SELECT nextval('ticket')
SELECT a = ARRAY(SELECT x FROM unnest(a) x ORDER BY 1) FROM (SELECT ARRAY(SELECT sum(random()) FROM lot GROUP BY i % 50 ORDER BY sum(random())) AS a) s
SELECT count(*) FROM (SELECT DISTINCT sum(random()) FROM lot GROUP BY g ORDER BY sum(random())) s
-- OFFSET
SELECT nextval('ticket') FROM lot LIMIT 2 OFFSET 3
SELECT i, nextval('ticket') FROM lot ORDER BY i DESC LIMIT 2 OFFSET 3
SELECT i, nextval('ticket') FROM lot WHERE i < 5 ORDER BY i OFFSET 3
SELECT nextval('ticket') FROM lot LIMIT 1 OFFSET NULL
SELECT nextval('ticket')
-- Correlated subqueries
SELECT count(DISTINCT a) FROM (SELECT ARRAY(SELECT gen_random_uuid() FROM generate_series(1, 2) n WHERE n > g ORDER BY n) AS a FROM lot) s
SELECT count(DISTINCT a) > 2, bool_and(a[1] <= a[2]) FROM (SELECT ARRAY(SELECT random() + g FROM generate_series(1, 2) ORDER BY 1 LIMIT 2) AS a FROM lot) s
SELECT count(*) BETWEEN 300 AND 700 FROM lot a JOIN (VALUES (1)) b(n) ON g = n AND (SELECT random() + 0 * g) < 0.5
SELECT count(*) BETWEEN 300 AND 700 FROM (VALUES (1)) b(n) JOIN lot a ON g = n AND (SELECT random() + 0 * g) < 0.5
-- A compared cast keeps its error.
SELECT count(*) FROM lot WHERE big::int > 1 -- fails: 22003
SELECT count(*) FROM lot WHERE big::int IN (1, 2) -- fails: 22003
SELECT count(*) FROM lot WHERE (i * 100)::smallint = 100 -- fails: 22003
SELECT count(*) FROM lot WHERE i < 100 AND big::int > 1
