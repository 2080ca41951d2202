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
