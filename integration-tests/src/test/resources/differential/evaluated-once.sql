CREATE SEQUENCE drawn
CREATE TABLE lots (id int, tag text)
INSERT INTO lots VALUES (1, 'a,b'), (2, 'c'), (3, NULL)
SELECT nullif(pg_try_advisory_lock(7301), false)
SELECT pg_advisory_unlock(7301)
SELECT pg_advisory_unlock(7301)
SELECT pg_try_advisory_lock(7302) IN (true, false), CASE pg_try_advisory_lock(7303) WHEN false THEN 0 WHEN true THEN 1 END
SELECT pg_advisory_unlock(7302), pg_advisory_unlock(7302), pg_advisory_unlock(7303), pg_advisory_unlock(7303)
SELECT nullif(set_config('once.mark', coalesce(current_setting('once.mark', true), '') || 'x', false), '')
SELECT array_remove(ARRAY[1, 1, 2], nextval('drawn')::int), currval('drawn')
SELECT nextval('drawn') < ALL (array_append(ARRAY[3, 4], 5)), currval('drawn')
SELECT array_fill(nextval('drawn'), ARRAY[3]), split_part(nextval('drawn') || ',z', ',', 1), currval('drawn')
SELECT ARRAY[nextval('drawn')] || ARRAY[(SELECT 0::bigint)], sqrt(nextval('drawn') * 0.0::float8), currval('drawn')
SELECT CASE nextval('drawn') WHEN 0 THEN 1 / (id - 1) WHEN 7 THEN (SELECT 70) ELSE 0 END FROM lots WHERE id = 1
SELECT (SELECT CASE nextval('drawn') WHEN 0 THEN 0 WHEN 8 THEN lots.id END) FROM lots WHERE id = 2
SELECT CASE nextval('drawn') WHEN 0 THEN 0 WHEN 9 THEN sum(id) END FROM lots
SELECT * FROM generate_series(1, 25, nextval('drawn'))
SELECT avg(nextval('drawn')), variance(id + 0 * (random() * 9)::int) FROM lots
SELECT currval('drawn'), avg(CASE WHEN random() < 0.5 THEN 4 END) = 4 FROM generate_series(1, 999)
SELECT sum(nextval('drawn') * interval '1 day'), corr(id, id + 0 * random()) FROM lots
SELECT avg(nextval('drawn')), stddev(nextval('drawn')), sum(random() * interval '1 day') FROM lots WHERE id > 9
SELECT count(*), currval('drawn') FROM lots HAVING nullif(max(id) + 0 * random(), 1) = 3
SELECT sqrt(abs(sqrt(abs(sqrt(abs(sqrt(abs(sqrt(abs(sqrt(abs(sqrt(abs(sqrt(abs(sqrt(abs(id - 1)))))))))))))))))) AS root, count(*) FROM lots GROUP BY 1 ORDER BY 1
SELECT (SELECT split_part(split_part(split_part(split_part(split_part(split_part(split_part(split_part(split_part(tag, ',', 1), ',', 1), ',', 1), ',', 1), ',', 1), ',', 1), ',', 1), ',', 1), ',', 1)) FROM lots ORDER BY id
SELECT nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(id / 4.0, 9) / 1, 9) / 1, 9) / 1, 9) / 1, 0.5) / 1, 9) / 1, 9) / 1, 9) FROM lots ORDER BY id
SELECT repeat('a', 70) LIKE '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a_b', repeat('a', 70) ILIKE '%A%a%A%a%A%a%A%a%A%a%A%a%A%a%A%a%A%a%b'
SELECT E'(a.b)\n[c]\\ 5% É' LIKE '(%.%)_[%]\\%\%%%É', 'axb' LIKE '%%%%%%a._', 'Éa$' NOT ILIKE '%%%%%%é_$', tag::char(5) LIKE '%%%%%%,_' FROM lots ORDER BY id
SELECT generate_series(5, 1), generate_series(3, id, -1), generate_series(1, NULL) FROM lots ORDER BY 2
SELECT generate_series(9223372036854775806, 9223372036854775807), generate_series(-2147483648, 2147483647, 2147483647)
SELECT min(nextval('drawn') * interval '1 day'), max(nullif(id, 3) * interval '1 hour' * (1 + 0 * random())) FROM lots
CREATE DOMAIN small_count AS int CHECK (VALUE > 0 AND VALUE < 9999)
SELECT nextval('drawn')::small_count, currval('drawn')
SELECT (nextval('drawn') + 9999)::small_count -- fails: 23514
SELECT id, to_jsonb(nextval('drawn')) FROM lots ORDER BY 2 DESC, 1 LIMIT 2
SELECT currval('drawn')
SELECT array_agg(r) = array_agg(r ORDER BY r DESC) FROM (SELECT random() AS r FROM generate_series(1, 50) ORDER BY 1 DESC) s
