CREATE TABLE a (id int, g text, i int, b bigint, d numeric(10,2), f float8, ok boolean)
INSERT INTO a VALUES (1, 'x', 2, 9000000000000000000, 1.10, 0.5, true), (2, 'x', 4, 9000000000000000000, 2.25, 1.5, false), (3, 'y', 9, 1, 7.00, 4, true), (4, 'y', NULL, NULL, NULL, NULL, NULL), (5, NULL, 4, 3, 2.25, 8, true)
SELECT count(*), count(i), count(DISTINCT i), sum(i), sum(b), sum(d), sum(f), min(d), max(g), max(i) FROM a
SELECT g, avg(i), avg(b), avg(d), avg(f), avg(DISTINCT i), round(avg(d), 1) FROM a GROUP BY g ORDER BY g
SELECT sum(i), avg(d), max(g), array_agg(i), string_agg(g, ','), bool_and(ok) FROM a WHERE false
SELECT bool_and(ok), bool_or(ok), every(i > 0), bit_and(i), bit_or(i), bit_xor(i) FROM a
SELECT string_agg(g, '-' ORDER BY id DESC), string_agg(DISTINCT g, '' ORDER BY g), string_agg(g, id::text ORDER BY id), string_agg(g, NULL ORDER BY id) FROM a
SELECT array_agg(i ORDER BY i DESC), array_agg(DISTINCT g ORDER BY g), array_agg(d ORDER BY id) FILTER (WHERE ok) FROM a
SELECT sum(CASE WHEN ok THEN d ELSE 0 END), sum(d) / sum(i), 100.0 * count(i) / count(*), coalesce(sum(d) FILTER (WHERE false), 0) FROM a
SELECT variance(i), var_pop(i), stddev(i), stddev_pop(d), var_samp(d) FROM a
SELECT round(stddev(f)::numeric, 9), round(var_pop(f)::numeric, 9), stddev(i) FILTER (WHERE id = 1) FROM a
SELECT round(corr(f, i)::numeric, 9), round(covar_pop(f, i)::numeric, 9), round(regr_slope(f, i)::numeric, 9), regr_count(f, i), corr(f, 1), regr_slope(f, 1) FROM a
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY i), percentile_cont(0.9) WITHIN GROUP (ORDER BY d DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY d), percentile_disc(0) WITHIN GROUP (ORDER BY g) FROM a
SELECT percentile_cont(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY f), percentile_disc(ARRAY[0.25, 1]) WITHIN GROUP (ORDER BY i) FROM a
SELECT percentile_cont(2) WITHIN GROUP (ORDER BY i) FROM a -- fails: 22003
SELECT mode() WITHIN GROUP (ORDER BY i), mode() WITHIN GROUP (ORDER BY g), mode() WITHIN GROUP (ORDER BY g DESC) FROM a
SELECT rank(5) WITHIN GROUP (ORDER BY i), dense_rank(5) WITHIN GROUP (ORDER BY i), percent_rank(4) WITHIN GROUP (ORDER BY i DESC), cume_dist('x', 3) WITHIN GROUP (ORDER BY g, i) FROM a
SELECT g, ok, grouping(g, ok), count(*) FROM a GROUP BY CUBE (g, ok) ORDER BY 3, 1, 2
SELECT g, i, sum(d) FROM a GROUP BY GROUPING SETS ((g, i), (g), ()) ORDER BY 1, 2, 3
SELECT g AS k, count(*) FROM a GROUP BY k HAVING avg(i) > 3 ORDER BY k
SELECT 'c' AS k, count(*) FROM a GROUP BY 1
SELECT sum(g) FROM a -- fails: 42883
SELECT max(ok) FROM a -- fails: 42883
SELECT sum(sum(i)) FROM a -- fails: 42803
SELECT id FROM a WHERE count(*) > 1 -- fails: 42803
-- Windows
SELECT id, row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(2) OVER w FROM a WINDOW w AS (ORDER BY i, id) ORDER BY id
SELECT id, lag(d) OVER w, lead(d, 2) OVER w, lag(i, 1, -1) OVER w, first_value(g) OVER w, last_value(i) OVER w, nth_value(d, 2) OVER w FROM a WINDOW w AS (ORDER BY id) ORDER BY id
SELECT id, sum(d) OVER (w ORDER BY id), avg(i) OVER (ORDER BY id ROWS 1 PRECEDING), count(*) OVER w FROM a WINDOW w AS (PARTITION BY g) ORDER BY id
SELECT id, sum(i) OVER (ORDER BY i RANGE BETWEEN 2 PRECEDING AND CURRENT ROW), sum(i) OVER (ORDER BY i GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES) FROM a ORDER BY id
SELECT id, round(d / sum(d) OVER () * 100, 1), string_agg(g, ',') OVER (ORDER BY id), count(*) FILTER (WHERE ok) OVER (ORDER BY id) FROM a ORDER BY id
SELECT rank() FROM a -- fails: 42809
SELECT rank() OVER nowhere FROM a -- fails: 42704
