-- A computed numeric keeps PostgreSQL's digits and scale wherever it goes.
CREATE TABLE q (id int, g int, a numeric(12,2), n int, w numeric, f float8)
INSERT INTO q VALUES (1, 1, 1.00, 3, 1.5, 0.1), (2, 1, 2.00, 6, 0.25, 2.5), (3, 2, 10.00, 7, -3, 1e20), (4, 2, NULL, 9, NULL, NULL), (5, 3, -5.50, 11, 100, -1e-7), (6, 3, 30000.00, 90000, 7, 3)
WITH x AS (SELECT i / 7.0 AS r FROM generate_series(1, 4) i) SELECT sum(floor(r * 7)), sum(ceil(r * 7)) FROM x
SELECT id, r, r * 3, r::text, r || '%' FROM (SELECT id, a / n AS r FROM q) s ORDER BY id
SELECT id FROM q ORDER BY a / n DESC NULLS LAST, id
SELECT a / n AS r, count(*) FROM q WHERE id < 6 GROUP BY 1 ORDER BY 1
SELECT round(a / n, 3), count(*) FROM q WHERE id < 6 GROUP BY a / n ORDER BY a / n
SELECT a / n, sum(n) FROM q WHERE id < 6 GROUP BY ROLLUP (a / n) ORDER BY 1, 2
SELECT DISTINCT a / n FROM q WHERE id < 6 ORDER BY 1
SELECT count(DISTINCT a / n), sum(DISTINCT a / n), avg(DISTINCT a / n), stddev(DISTINCT n), variance(DISTINCT a) FROM q WHERE id < 6
SELECT g, sum(a / n), avg(a / n), min(a / n), max(a / n), variance(a / n), stddev(w) FROM q GROUP BY g ORDER BY g
SELECT sum(a / n) FILTER (WHERE id > 9), sum(f::numeric), sum(a / n * 1e-60), sum(a / n * 1e30) FROM q
SELECT id, sum(a / n) OVER (ORDER BY id), lag(a / n, 1, 0) OVER (ORDER BY id), rank() OVER (ORDER BY a / n) FROM q ORDER BY id
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY a / n), mode() WITHIN GROUP (ORDER BY a / n), percentile_cont(0.5) WITHIN GROUP (ORDER BY a / n) FROM q WHERE id < 6
SELECT id, a / n = 0.333333333333333333, a / n = 0.33333333333333333333, a / n > 0.333333333333333333, a / n <= 0.33, 0.34 > a / n FROM q ORDER BY id
SELECT id, a < a / 1, a <= a / 1, a > a / 1, a >= a / 1, a / 1 < a, a / 1 >= a, a = a / 1, n > a / 7, a < 1e50 FROM q ORDER BY id
SELECT id FROM q WHERE a > (SELECT avg(a) FROM q WHERE id < 6) ORDER BY id
SELECT id FROM q o WHERE w >= (SELECT avg(w) FROM q WHERE g = o.g) ORDER BY id
SELECT id, a / n IN (0.33333333333333333333, -0.5), a / n IN (SELECT 1 / 3.0), a IN (SELECT n / 3.0 FROM q), a / n BETWEEN -0.5 AND 1 / 3.0 FROM q ORDER BY id
SELECT id, a / n = ANY (ARRAY(SELECT -0.5)), a = ANY (ARRAY(SELECT n / 3.0 FROM q)), a / n > ALL (SELECT w FROM q WHERE w < 1), a / n IS DISTINCT FROM -0.5 FROM q ORDER BY id
SELECT x.id, y.id FROM q x JOIN q y ON x.a / x.n = y.a / y.n ORDER BY 1, 2
SELECT * FROM (SELECT id, n / 3.0 AS k FROM q) x JOIN (SELECT a AS k FROM q) y USING (k) ORDER BY id
SELECT id, CASE WHEN id > 2 THEN a / n ELSE 0 END, coalesce(a / n, 1.50), nullif(a / n, -0.5), greatest(a / n, 0.5), least(a, 2) FROM q ORDER BY id
SELECT a / n FROM q WHERE id < 6 UNION SELECT 1.50 UNION ALL SELECT 7 ORDER BY 1
SELECT count(*) FROM (SELECT n / 3.0 FROM q INTERSECT SELECT a FROM q) s
SELECT * FROM (VALUES (1 / 3.0), (2.50), (NULL)) v
SELECT array_agg(a / n ORDER BY id), array_agg(DISTINCT a / n), string_agg((a / n)::text, ' ' ORDER BY id) FROM q WHERE id < 6
SELECT r, r[1], r::text, r || 1.5, r::float8[], r::numeric(5,2)[], array_position(r, 0.5), r @> ARRAY[0.5], array_remove(r, 0.5), array_replace(r, 0.5, 1) FROM (SELECT ARRAY[1 / 3.0, 1 / 2.0] AS r) s
SELECT u FROM unnest(ARRAY[1 / 3.0, 2]) u
SELECT to_json(s), to_jsonb(r), json_build_object('r', r), s, s::text FROM (SELECT id, a / n AS r FROM q) s ORDER BY id
SELECT json_agg(s ORDER BY id), jsonb_agg(r ORDER BY id), jsonb_agg(DISTINCT r), json_object_agg(id, r ORDER BY id) FROM (SELECT id, a / n AS r FROM q WHERE id < 6) s
SELECT to_char(r, '990.99999999999999999999'), format('%s', r), r::int, r::real, r::float8, width_bucket(r, 0, 1, 3) FROM (SELECT id, a / n AS r FROM q) s ORDER BY id
SELECT x, x > 1, x::float8 AS f FROM (SELECT 'NaN'::numeric UNION ALL SELECT 'Infinity' UNION ALL SELECT -1e100 UNION ALL SELECT 1e-100) s(x) ORDER BY x
WITH RECURSIVE r(n, x) AS (SELECT 1, 1.0 UNION ALL SELECT n + 1, x / 3 FROM r WHERE n < 4) SELECT * FROM r
SELECT nullif(nullif(nullif(nullif(nullif(nullif(a / n, 0) / 3, 0) / 3, 0) / 3, 0) / 3, 0) / 3, 0) FROM q ORDER BY id
SELECT count(*) FROM (SELECT nullif(floor(random() * 2)::numeric / 1, 0) AS x FROM generate_series(1, 200)) s WHERE x = 0
SELECT a / (n - 3) FROM q -- fails: 22012
SELECT (a / n)::numeric(2,2) FROM q -- fails: 22003
SELECT x || '%' FROM (SELECT CASE WHEN i = 1 THEN 0 ELSE round(i * 100.0 / 7, 1) END AS x FROM generate_series(1, 2) i) s ORDER BY 1
WITH s AS (SELECT id, coalesce(a, 0) AS x FROM q) SELECT x, x * 2, to_json(s), (SELECT coalesce(max(a), 0) FROM q WHERE id = s.id) FROM s ORDER BY id
SELECT sum(a) FROM q UNION ALL SELECT count(*) FROM q UNION ALL SELECT NULL ORDER BY 1
SELECT DISTINCT coalesce(a, 0) FROM q ORDER BY 1
SELECT * FROM (VALUES (1.50), (2), (0.125)) v
CREATE TABLE kept AS SELECT id, a / n AS r, ARRAY[a / n] AS rs FROM q WHERE id IN (1, 2, 3)
INSERT INTO kept SELECT id, a / n / 1000, ARRAY[a / n] FROM q WHERE id = 1
SELECT id, r, rs, r = 1 / 3.0 FROM kept ORDER BY id, r
SELECT sum(t::numeric) FROM (VALUES ('1.50'), (' 2 '), ('-.5'), ('1e3'), ('7.'), (NULL)) v(t)
SELECT t::numeric FROM (VALUES ('1.50'), ('-')) v(t) -- fails: 22P02
CREATE VIEW ratios AS SELECT id, a / n AS r, f::numeric AS big FROM q
CREATE VIEW thirds AS SELECT id FROM ratios WHERE r = 1 / 3.0
SELECT id, r, r * 3, big FROM ratios ORDER BY id
SELECT * FROM thirds ORDER BY id
SELECT id, r FROM ratios ORDER BY id FOR UPDATE
UPDATE ratios SET id = id WHERE r = 1 / 3.0 AND id = 1 RETURNING r
SELECT rank(0.3) WITHIN GROUP (ORDER BY a / n) FROM q
SELECT id, exp(f / 1e20), power(f, 2), power(2, NULL::float8), power(CASE WHEN id > 2 THEN f END, 0) FROM q ORDER BY id
SELECT 0.0 / 3, sqrt(0.0), ln(1.0), power(0.0, 2), power(2.0, 0), power(100, 0.5), exp(0.0), log(100.0)
-- Products and sums have room for 38 digits.
CREATE TABLE line (price numeric(12,2), disc numeric(5,4), tax numeric(5,4), fx numeric(12,6), big numeric(18,0))
INSERT INTO line VALUES (99.99, 0.1, 0.0825, 1.1, 999999999999999999), (9999999999.99, 0.5, 0.2, 150000, 5)
SELECT round(price * (1 - disc) * (1 + tax) * fx, 2), big + big, big * big, big - -big, price + big FROM line ORDER BY 1
SELECT sum(price * (1 - disc) * (1 + tax)), max(big * price), avg(big + big) FROM line
SELECT sum(price * price) FROM line UNION ALL SELECT sum(big * big) FROM line ORDER BY 1
CREATE VIEW totals AS SELECT price * (1 - disc) * (1 + tax) * fx AS total, big + big AS twice FROM line
SELECT * FROM totals ORDER BY 1
BEGIN
SELECT sum(price * price) FROM line
INSERT INTO line SELECT price, disc, tax, fx, 1 FROM line
SELECT sum(price * price) FROM line
COMMIT
SELECT n, count(*) OVER (ORDER BY n / 3.0 RANGE BETWEEN 1 / 3.0 PRECEDING AND 2 / 3.0 FOLLOWING) FROM generate_series(-3, 4) n ORDER BY n
SELECT n, count(*) OVER (ORDER BY n * 1e-20 / 1 RANGE 1e-20 PRECEDING) FROM (VALUES (1), (2), (4), (NULL)) v (n) ORDER BY n
