-- Values that are equal though they are written differently.
CREATE TABLE alike (n int, j jsonb, span text)
INSERT INTO alike VALUES (1, '1', '1 day -1 hour'), (1, '1.0', '23 hours'), (2, '1.00', '23 hours'), (2, '2', '1 day'), (3, NULL, NULL), (3, NULL, '24 hours')
SELECT j::int, grouping(j), count(*) FROM alike GROUP BY ROLLUP (j) ORDER BY 1, 2
SELECT n, j::int, count(j) FROM alike GROUP BY GROUPING SETS ((n, j), (j), (n), ()) ORDER BY 1, 2, 3
SELECT extract(epoch FROM i)::int, count(*) FROM (SELECT span::interval AS i, n FROM alike) s GROUP BY CUBE (i, n) HAVING i IS NOT NULL ORDER BY i, 2
SELECT a IS NULL, c FROM (SELECT ARRAY[j] AS a, count(*) AS c FROM alike GROUP BY ROLLUP (1)) s ORDER BY 1, 2
SELECT j::int, jsonb_typeof(j), count(*) FROM alike GROUP BY j, jsonb_typeof(j), j ORDER BY 1
SELECT j::int, count(*) FROM alike GROUP BY (n > 0, j) ORDER BY 1
SELECT j::int FROM ((SELECT j FROM alike EXCEPT ALL SELECT '1.000') INTERSECT ALL (SELECT j FROM alike WHERE n <> 2)) s ORDER BY 1
SELECT j::int FROM (SELECT j FROM alike EXCEPT SELECT '2.0' UNION ALL SELECT '2' UNION ALL SELECT '2.0' EXCEPT ALL SELECT NULL) s ORDER BY 1
SELECT j::int FROM (SELECT j FROM alike UNION SELECT '3' EXCEPT SELECT '3.0' UNION ALL SELECT '1') s ORDER BY 1
SELECT j::int FROM (SELECT j FROM alike INTERSECT SELECT j FROM alike WHERE n > 1 INTERSECT ALL SELECT j FROM alike) s ORDER BY 1
WITH RECURSIVE r(j) AS (SELECT j FROM alike UNION SELECT '2.00'::jsonb FROM r) SELECT j::int FROM r ORDER BY 1
WITH RECURSIVE r(n, i) AS (SELECT 0, interval '23 hours' UNION SELECT (n + 1) % 2, span::interval FROM r JOIN (SELECT span FROM alike WHERE n = 1) s ON true) SELECT n, extract(epoch FROM i)::int FROM r ORDER BY 1
WITH RECURSIVE r(a) AS (SELECT ARRAY[j] FROM alike UNION SELECT ARRAY['1.0000'::jsonb] FROM r) SELECT count(*) FROM r
WITH RECURSIVE r(j) AS (SELECT j FROM alike UNION SELECT '2.00') SELECT count(*) FROM r
SELECT n, (WITH RECURSIVE r(k) AS (SELECT j UNION SELECT '2.00'::jsonb FROM r) SELECT count(*) FROM r) FROM alike ORDER BY 1, 2
SELECT (mode() WITHIN GROUP (ORDER BY j DESC))::int, extract(epoch FROM mode() WITHIN GROUP (ORDER BY span::interval) FILTER (WHERE n = 1))::int FROM alike
SELECT n, (mode() WITHIN GROUP (ORDER BY j))::int FROM alike GROUP BY n ORDER BY 1
SELECT j::int, (SELECT count(*) FROM alike b WHERE b.j = a.j) FROM alike a GROUP BY ROLLUP (j) ORDER BY 1, 2
SELECT j::int, jsonb_typeof(j), grouping(j, jsonb_typeof(j)), count(*) FROM alike GROUP BY CUBE (jsonb_typeof(j), j) ORDER BY 1, 2, 3
SELECT k::int, t, c FROM (SELECT j AS k, (ARRAY[j] IS NULL)::text AS t, count(*) AS c FROM alike GROUP BY CUBE (1, ARRAY[j], n)) s ORDER BY 1, 2, 3
-- A view's column keeps its collation.
CREATE VIEW worded AS SELECT w COLLATE "en-x-icu" AS w, w AS plain FROM (VALUES ('a'), ('B'), ('c')) v(w)
CREATE VIEW reworded AS SELECT plain, w FROM worded
SELECT greatest(w, 'B'), least(w, 'B'), greatest(plain, 'B') FROM worded ORDER BY w
SELECT greatest(x, 'B'), ARRAY[x] < ARRAY['B'] FROM reworded r(p, x) ORDER BY x
SELECT percentile_disc(0) WITHIN GROUP (ORDER BY w), min(w), max(plain) FROM reworded
