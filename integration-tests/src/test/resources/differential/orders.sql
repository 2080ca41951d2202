-- Types whose order or equality in DuckDB is not PostgreSQL's, in each place that sorts or compares.
CREATE TYPE grade AS ENUM ('poor', 'fair', 'good', 'best')
CREATE TEMP TABLE mark (id int, g grade, j jsonb, i interval, w text)
INSERT INTO mark VALUES (1, 'good', '9', '1 day -1 hour', 'apple'), (2, 'poor', '10', '23 hours', 'Bean'), (3, 'best', '100', '23 hours 30 minutes', 'cherry'), (4, 'fair', '10.0', '-1 day 25 hours', 'Date'), (5, NULL, NULL, NULL, NULL), (6, 'best', '"x"', '2 days', 'cherry'), (7, 'poor', '9', '2 hours', 'Bean')
-- Enums
SELECT (percentile_disc(0.5) WITHIN GROUP (ORDER BY g))::text, (percentile_disc(ARRAY[0, 0.6, 1]) WITHIN GROUP (ORDER BY g DESC))::text FROM mark
SELECT (mode() WITHIN GROUP (ORDER BY g))::text, (mode() WITHIN GROUP (ORDER BY g DESC))::text FROM mark
SELECT rank('good') WITHIN GROUP (ORDER BY g), dense_rank('best') WITHIN GROUP (ORDER BY g), percent_rank('fair') WITHIN GROUP (ORDER BY g DESC), cume_dist('fair', 4) WITHIN GROUP (ORDER BY g NULLS FIRST, id) FROM mark
SELECT array_agg(DISTINCT g)::text, array_agg(DISTINCT g ORDER BY g DESC)::text, array_agg(DISTINCT g ORDER BY g NULLS FIRST)::text, jsonb_agg(DISTINCT g), count(DISTINCT g) FROM mark
SELECT array_agg(DISTINCT g)::text FROM mark WHERE false
SELECT id, (min(g) OVER w)::text, count(*) OVER (ORDER BY g RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), sum(id) OVER (ORDER BY g GROUPS 1 PRECEDING) FROM mark WINDOW w AS (ORDER BY id) ORDER BY id
SELECT id, ARRAY[g] < ARRAY['good'::grade], (g, id) < ('good', 2), g BETWEEN SYMMETRIC 'good' AND 'poor', g > ALL (SELECT g FROM mark WHERE id < 3), width_bucket(g, '{fair,best}'::grade[]) FROM mark ORDER BY id
SELECT min(ARRAY[g])::text, max(ARRAY[g])::text FROM mark WHERE g IS NOT NULL
SELECT id, greatest(ARRAY[g], '{fair}')::text, least(g, 'good', NULL)::text FROM mark ORDER BY id
SELECT id FROM mark ORDER BY (g, id)
SELECT a.id, b.id FROM (SELECT g, id FROM mark) a JOIN (SELECT g, id FROM mark WHERE id = 1) b ON a < b ORDER BY a
SELECT id FROM mark WHERE (g, id) < (SELECT g, id FROM mark WHERE id = 1) ORDER BY id
SELECT DISTINCT ON (g) id FROM mark ORDER BY g DESC, id
SELECT id FROM (SELECT id FROM mark ORDER BY g FETCH FIRST 1 ROW WITH TIES) s ORDER BY id
-- jsonb
SELECT percentile_disc(0.1) WITHIN GROUP (ORDER BY j DESC), rank('50') WITHIN GROUP (ORDER BY j), dense_rank('50'::jsonb) WITHIN GROUP (ORDER BY j) FROM mark
SELECT mode() WITHIN GROUP (ORDER BY j), array_agg(DISTINCT j) FROM mark WHERE id < 4
SELECT count(DISTINCT j), cardinality(array_agg(DISTINCT j)), count(DISTINCT (j, 1)), count(DISTINCT ARRAY[j]) FROM mark
SELECT id, ARRAY[j] < ARRAY['10'::jsonb], ARRAY[j] = ARRAY['10.00'::jsonb], greatest(ARRAY[j], ARRAY['20'::jsonb]), count(*) OVER (PARTITION BY j) FROM mark ORDER BY ARRAY[j], id
SELECT count(*), min(id), j = '10' FROM mark GROUP BY j HAVING j IS NOT NULL ORDER BY j
SELECT j, (SELECT jsonb_typeof(j)), array_agg(j ORDER BY id) FROM mark WHERE id <> 4 GROUP BY 1 ORDER BY 1
SELECT count(*) FROM (SELECT DISTINCT j FROM mark) s
SELECT DISTINCT jsonb_array_elements('[3, 20, 3]') ORDER BY 1
SELECT DISTINCT ON (j) id FROM mark ORDER BY j, id DESC
SELECT count(*) FROM (SELECT j FROM mark UNION SELECT '9.0' UNION ALL SELECT '9.00') s
SELECT j = '10' FROM (SELECT j FROM mark WHERE id < 4 INTERSECT SELECT '10.00') s
SELECT j, 1 FROM mark EXCEPT SELECT '10.00', 1 EXCEPT ALL SELECT '9.0', 1 ORDER BY 1
SELECT a.id, b.id FROM mark a JOIN mark b USING (j) WHERE a.id < b.id ORDER BY 1
SELECT array_position(a, '10.00'), array_positions(a, '10'), a @> ARRAY['9.0'::jsonb], a && ARRAY['1e2'::jsonb], array_remove(a, '10'), array_replace(a, '10', '0') FROM (SELECT array_agg(j ORDER BY id) FROM mark) s(a)
SELECT jsonb_agg(DISTINCT j ORDER BY j DESC), json_agg(DISTINCT ARRAY[j]), jsonb_agg(DISTINCT w COLLATE "en-x-icu") FROM mark WHERE id <> 4
SELECT id, (SELECT count(*) FROM (SELECT j UNION SELECT '9.0') s) FROM mark ORDER BY id
-- Intervals
SELECT id, greatest(i, '23 hours 10 minutes'), ARRAY[i] < ARRAY[interval '23 hours 10 minutes'] FROM mark ORDER BY id
SELECT percentile_disc(0.8) WITHIN GROUP (ORDER BY i), rank('23 hours 10 minutes') WITHIN GROUP (ORDER BY i), count(DISTINCT i), min(i) FROM mark
SELECT count(*) FROM mark GROUP BY i ORDER BY i
SELECT grouping(i), sum(count(*)) OVER (ORDER BY i) FROM mark GROUP BY i ORDER BY 2
-- Collations
SELECT id, greatest(w COLLATE "en-x-icu", 'C'), least(w, 'b' COLLATE "en-x-icu"), greatest(w COLLATE "C", 'C') FROM mark ORDER BY id
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY w COLLATE "en-x-icu"), mode() WITHIN GROUP (ORDER BY w COLLATE "en-x-icu" DESC), rank('c') WITHIN GROUP (ORDER BY w COLLATE "en-x-icu") FROM mark
SELECT min(w COLLATE "en-x-icu"), max(w COLLATE "en-x-icu"), array_agg(DISTINCT w COLLATE "en-x-icu"), string_agg(w, ',' ORDER BY w COLLATE "en-x-icu"), string_agg(DISTINCT w COLLATE "en-x-icu", ',') FROM mark
SELECT id, w COLLATE "en-x-icu" BETWEEN 'b' AND 'd', (w COLLATE "en-x-icu", id) < ('c', 1), ARRAY[w COLLATE "en-x-icu"] < ARRAY['c'], w COLLATE "en-x-icu" < ANY (ARRAY['b']), w COLLATE "en-x-icu" IN ('Bean', 'date') FROM mark ORDER BY id
SELECT id, w COLLATE "en-x-icu" > ALL (SELECT w FROM mark WHERE id = 2), rank() OVER (ORDER BY w COLLATE "en-x-icu") FROM mark ORDER BY id
SELECT id FROM mark ORDER BY regexp_replace(w COLLATE "en-x-icu", '(.)\1', '\1')::varchar(9), id
SELECT id FROM mark ORDER BY CASE WHEN id > 0 THEN coalesce(w, 'c' COLLATE "en-x-icu") END, id
SELECT id FROM mark ORDER BY ARRAY[w] COLLATE "en-x-icu", id
SELECT greatest(v, 'C'), v < 'C' COLLATE "C" FROM (SELECT id, w COLLATE "en-x-icu" AS v FROM mark) s ORDER BY v COLLATE "C", id
SELECT w COLLATE "en-x-icu" AS v FROM mark UNION SELECT 'b' ORDER BY v
SELECT DISTINCT w COLLATE "en-x-icu" AS v FROM mark ORDER BY v DESC
SELECT w FROM mark GROUP BY w ORDER BY w COLLATE "sv-x-icu"
SELECT v FROM (VALUES ('Öl'), ('zon'), ('ost')) s(v) ORDER BY v COLLATE "sv-x-icu"
SELECT w COLLATE "en-x-icu" < w COLLATE "sv-x-icu" FROM mark -- fails: 42P21
CREATE TABLE sorted AS SELECT upper(w COLLATE "C") AS v FROM mark WHERE w < 'd' COLLATE "en-x-icu"
SELECT v FROM sorted ORDER BY v
-- Arrays of labels, ranges of intervals, log positions, and letters under COLLATE "C"
CREATE TYPE temper AS ENUM ('sad', 'fine', 'angry')
CREATE TABLE sundry (id int, m temper[], v interval, s text, l pg_lsn)
INSERT INTO sundry VALUES (1, '{sad}', '1 day -1 hour', 'éA', '0/a'), (2, '{fine,sad}', '23 hours', 'Éb', '0/10'), (3, '{angry}', '1 day', 'x', '10/0'), (4, NULL, '22:30', NULL, '9/0')
SELECT min(m)::text, max(m)::text, count(*) FILTER (WHERE m < '{fine}'), min(l), max(l) FROM sundry
SELECT id, count(*) OVER (ORDER BY v RANGE BETWEEN CURRENT ROW AND interval '1 day -23 hours' FOLLOWING) FROM sundry ORDER BY id
SELECT id, l < '0/F', l = '00/0A' FROM sundry ORDER BY l
SELECT upper(s COLLATE "C"), lower(s COLLATE "POSIX"), s COLLATE "C" ILIKE 'é%', s NOT ILIKE 'Éa' COLLATE "C", s COLLATE "C" ~ '^é', upper((s COLLATE "C") || 'é') FROM sundry ORDER BY id
SELECT initcap(s COLLATE "C"), s COLLATE "C" ~* 'X', regexp_replace(s COLLATE "C", '\w', '-') FROM sundry WHERE id = 3
SELECT s COLLATE "C" ~ '^\w' FROM sundry WHERE id = 1
SELECT statement_timestamp() = statement_timestamp(), statement_timestamp() >= now()
SELECT ROW('pg_class'::regclass, 1, ROW('int4'::regtype, 1.50)), ARRAY[ROW('pg_class'::regclass), NULL]
