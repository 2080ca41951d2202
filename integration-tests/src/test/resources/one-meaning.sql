-- Each line is a query in DuckDB's syntax, and then a query that PostgreSQL answers in the same way.
-- Method calls
SELECT 7 / 2 AS q, ('a').upper() MEANS SELECT 7 / 2 AS q, upper('a')
SELECT url.substr(-1, 3), v.url.upper().length() / 2 AS half FROM visit v ORDER BY id MEANS SELECT substr(url, -1, 3), length(upper(url)) / 2 AS half FROM visit ORDER BY id
SELECT (100.0::float8).log(), 'a1b22'.regexp_replace('\d', '#', 'g') MEANS SELECT log(100.0::float8), regexp_replace('a1b22', '\d', '#', 'g')
SELECT n.sum() / 2 AS half, n.avg() FROM visit MEANS SELECT sum(n) / 2 AS half, avg(n) FROM visit
SELECT (1).nosuch() MEANS SELECT nosuch(1)
-- Stars
SELECT * EXCLUDE (url, tags) REPLACE (n / 2 AS n) RENAME (site AS place) FROM visit ORDER BY 1 MEANS SELECT id, site AS place, n / 2 AS n, price FROM visit ORDER BY 1
SELECT n / 2 AS q FROM (SELECT v.* REPLACE (n / 2 AS n) FROM visit v) s ORDER BY 1 MEANS SELECT n / 2 / 2 AS q FROM visit ORDER BY 1
SELECT * REPLACE (price / 3 AS price) FROM (SELECT price FROM visit) s ORDER BY 1 MEANS SELECT price / 3 AS price FROM visit ORDER BY 1
SELECT * EXCLUDE (b.id) FROM (SELECT 1 AS id) a, (SELECT 2 AS id, 3 AS x) b MEANS SELECT 1 AS id, 3 AS x
SELECT * EXCLUDE (nosuch) FROM visit MEANS SELECT nosuch FROM visit
SELECT * REPLACE (n / 0 AS n) FROM visit MEANS SELECT n / 0 FROM visit
SELECT * LIKE '%i%' FROM visit ORDER BY 1 MEANS SELECT id, site, price FROM visit ORDER BY 1
-- COLUMNS
SELECT COLUMNS('^(id|n)$') / 2 FROM visit ORDER BY ALL MEANS SELECT id / 2 AS id, n / 2 AS n FROM visit ORDER BY 1, 2
SELECT avg(COLUMNS(['n', 'price'])) FROM visit MEANS SELECT avg(n) AS n, avg(price) AS price FROM visit
SELECT COLUMNS(c -> c ~ 'i') FROM visit ORDER BY 1 MEANS SELECT id, site, price FROM visit ORDER BY 1
SELECT max(COLUMNS('^(i)d|^(n)')) / 2 AS "top_\0" FROM visit MEANS SELECT max(id) / 2 AS top_id, max(n) / 2 AS top_n FROM visit
SELECT id FROM visit WHERE COLUMNS('url|site') ~ 'e' ORDER BY COLUMNS('^n') DESC MEANS SELECT id FROM visit WHERE url ~ 'e' AND site ~ 'e' ORDER BY n DESC
SELECT CASE WHEN COLUMNS(* EXCLUDE (site, url, tags, price)) / 2 = 1 THEN 'one' END FROM visit ORDER BY ALL MEANS SELECT CASE WHEN id / 2 = 1 THEN 'one' END AS id, CASE WHEN n / 2 = 1 THEN 'one' END AS n FROM visit ORDER BY 1, 2
SELECT concat_ws('-', *COLUMNS('id|tags')), greatest(UNPACK(COLUMNS('^(id|n)$'))) / 2 AS g FROM visit ORDER BY 1 MEANS SELECT concat_ws('-', id, tags), greatest(id, n) / 2 AS g FROM visit ORDER BY 1
-- Lists, lambdas and comprehensions
SELECT [7 / 2, 9 % 4] AS a, [1.0 / 3] AS b, ['a' || 1]::text AS c, [7, 9][-1] / 2 AS d MEANS SELECT ARRAY[7 / 2, 9 % 4] AS a, ARRAY[1.0 / 3] AS b, ARRAY['a' || 1]::text AS c, 9 / 2 AS d
SELECT list_transform(tags, x -> x / 2 + n) AS a FROM visit WHERE id = 1 MEANS SELECT ARRAY(SELECT x / 2 + n FROM unnest(tags) x) AS a FROM visit WHERE id = 1
SELECT list_filter(['abc', 'xyz'], lambda s: s ~ 'b' OR s = '') AS a, ['ab'].list_transform(s -> s.substr(0, 2)) AS b MEANS SELECT ARRAY['abc'] AS a, ARRAY[substr('ab', 0, 2)] AS b
SELECT list_transform([10, 10, 10], (x, i) -> x / i) AS a, list_reduce([100, 7, 2], (a, b) -> a / b) AS b MEANS SELECT ARRAY[10 / 1::int8, 10 / 2, 10 / 3] AS a, 100 / 7 / 2 AS b
SELECT tags.list_filter(n -> n / 2 = 1) AS a FROM visit WHERE id = 1 MEANS SELECT ARRAY(SELECT x FROM unnest(tags) x WHERE x / 2 = 1) AS a FROM visit WHERE id = 1
SELECT list_transform([[7, 9]], l -> list_transform(l, x -> x / 2)) AS a MEANS SELECT ARRAY[[7 / 2, 9 / 2]] AS a
SELECT [x / 2 FOR x IN [3, 4, 7] IF x / 2 <> 2] AS a, [x / i FOR x, i IN [1, 7, 8] IF x > 1] AS b MEANS SELECT ARRAY[3 / 2, 7 / 2] AS a, ARRAY[7 / 2::int8, 8 / 3] AS b
SELECT list_transform(['{"a": "b"}'::jsonb], j -> j ->> 'a') AS a MEANS SELECT ARRAY['{"a": "b"}'::jsonb ->> 'a'] AS a
SELECT list_apply([7], (lambda x: (x / 2))) AS a, main.list_apply([9], (x -> x / 2)) AS b MEANS SELECT ARRAY[7 / 2] AS a, ARRAY[9 / 2] AS b
SELECT list_transform(NULL, x -> x) AS a MEANS SELECT NULL AS a
SELECT list_transform([1], x -> x / 0) MEANS SELECT 1 / 0
SELECT id FROM visit WHERE n / 2 IN [1, 7 / 2] ORDER BY 1 MEANS SELECT id FROM visit WHERE n / 2 IN (1, 7 / 2) ORDER BY 1
-- Structs, maps and intervals
SELECT {'a': 7 / 2}.a, {a: 7, 'b': 'xyz'}.a / 2 AS b, {'s': 'xyz'}['s'] ~ 'y' AS c, struct_pack(a := 7).a / 2 AS d MEANS SELECT 7 / 2 AS a, 7 / 2 AS b, 'xyz' ~ 'y' AS c, 7 / 2 AS d
SELECT MAP {7 / 2: 9 / 2}[3] / 3 AS a, map_values(MAP {'k': 7})[1] / 2 AS b MEANS SELECT 9 / 2 / 3 AS a, 7 / 2 AS b
SELECT list_transform([{'a': 7}, {'a': 9}], s -> s.a / 2) AS a MEANS SELECT ARRAY[7 / 2, 9 / 2] AS a
SELECT s.p.q / 2 AS a FROM (VALUES ({'p': {'q': 7}}), ({'p': {'q': 9}})) v(s) ORDER BY 1 MEANS SELECT q / 2 AS a FROM (VALUES (7), (9)) v(q) ORDER BY 1
SELECT u.a / 2 AS a FROM unnest([{'a': 7 / 2}]) x(u) MEANS SELECT 7 / 2 / 2 AS a
SELECT INTERVAL (7 / 2) DAY AS a, INTERVAL 3 HOURS / 2 AS b MEANS SELECT 7 / 2 * interval '1 day' AS a, interval '3 hours' / 2 AS b
-- PIVOT
PIVOT (SELECT site, n FROM visit WHERE url ~ 'x') ON site USING sum(n) MEANS SELECT sum(n) FILTER (WHERE site = 'east') AS east, sum(n) FILTER (WHERE site = 'west') AS west FROM visit WHERE url ~ 'x'
PIVOT visit ON n / 4 USING avg(price) AS mean, count(*) AS rows GROUP BY site ORDER BY site MEANS SELECT site, avg(price) FILTER (WHERE n / 4 = 0) AS "0_mean", count(*) FILTER (WHERE n / 4 = 0) AS "0_rows", avg(price) FILTER (WHERE n / 4 = 1) AS "1_mean", count(*) FILTER (WHERE n / 4 = 1) AS "1_rows" FROM visit GROUP BY site ORDER BY site
WITH v AS (SELECT site, n FROM visit) SELECT east / 4 AS q FROM (PIVOT v ON site USING sum(n)) MEANS SELECT sum(n) / 4 AS q FROM visit WHERE site = 'east'
WITH v AS (SELECT id % 2 AS odd, site FROM visit) PIVOT v ON site ORDER BY odd MEANS SELECT id % 2 AS odd, count(*) FILTER (WHERE site = 'east') AS east, count(*) FILTER (WHERE site = 'west') AS west FROM visit GROUP BY 1 ORDER BY 1
SELECT * FROM (SELECT site, n FROM visit) PIVOT (sum(n / 2) / 2 FOR site IN (east, 'west' AS w, NULL)) p MEANS SELECT sum(n / 2) FILTER (WHERE site = 'east') / 2 AS east, sum(n / 2) FILTER (WHERE site = 'west') / 2 AS w, sum(n / 2) FILTER (WHERE site IS NULL) / 2 AS "NULL" FROM visit
FROM (SELECT site, n FROM visit WHERE false) PIVOT (count(n) FOR (site, n) IN (('east', 7 / 2))) MEANS SELECT count(*) AS east_3 FROM visit WHERE false
PIVOT (SELECT site, n FROM visit) ON site IN (SELECT max(site) FROM visit) USING min(n), max(n) MEANS SELECT min(n) AS "west_min(n)", max(n) AS "west_max(n)" FROM visit WHERE site = 'west'
PIVOT visit USING avg(n) AS mean GROUP BY site ORDER BY 1 MEANS SELECT site, avg(n) AS mean FROM visit GROUP BY site ORDER BY 1
PIVOT_WIDER (SELECT n FROM visit) ON n / 2 > 1 USING count(*) MEANS SELECT count(*) FILTER (WHERE NOT n / 2 > 1) AS "false", count(*) FILTER (WHERE n / 2 > 1) AS "true" FROM visit
PIVOT nosuch ON k MEANS TABLE nosuch
-- UNPIVOT
UNPIVOT (SELECT site, id, n FROM visit WHERE url ~ 'x') ON id, n / 2 ORDER BY ALL MEANS SELECT site, u.* FROM visit, LATERAL (VALUES ('id', id), ('n', n / 2)) u(name, value) WHERE url ~ 'x' AND value IS NOT NULL ORDER BY 1, 2, 3
SELECT id, what, v / 2 AS v FROM (SELECT id, n, 9 AS nine FROM visit) UNPIVOT INCLUDE NULLS (v FOR what IN (n AS 'count', nine)) ORDER BY ALL MEANS SELECT id, what, v / 2 AS v FROM visit, LATERAL (VALUES ('count', n), ('nine', 9)) u(what, v) ORDER BY 1, 2
UNPIVOT (SELECT 1 AS k, 7 / 2 AS a, 5 AS b) ON COLUMNS(* EXCLUDE k) INTO NAME what VALUE v ORDER BY 2 MEANS SELECT * FROM (VALUES (1, 'a', 7 / 2), (1, 'b', 5)) s(k, what, v) ORDER BY 2
UNPIVOT (SELECT 1 AS a, 'x' AS b, 2 AS c, 'y' AS d) ON (a, b), (c, d) AS second INTO NAME k VALUES n, t ORDER BY 1 MEANS SELECT * FROM (VALUES ('a_b', 1, 'x'), ('second', 2, 'y')) v(k, n, t) ORDER BY 1
-- Table functions and other sources
SELECT range / 2 AS q FROM range(7 / 2) ORDER BY 1 MEANS SELECT g / 2 AS q FROM generate_series(0::int8, 7 / 2 - 1) g ORDER BY 1
SELECT id, r / 2 AS q FROM visit, range(n / 4) x(r) ORDER BY ALL MEANS SELECT id, r / 2 AS q FROM visit, generate_series(0::int8, n / 4 - 1) r ORDER BY 1, 2
WITH v AS (SELECT n FROM visit) SELECT avg(n) FROM (SELECT n FROM v UNION ALL BY NAME SELECT 7 / 2 AS n) MEANS SELECT avg(n) FROM (SELECT n FROM visit UNION ALL SELECT 7 / 2) s
SELECT (SELECT max(a / 2) FROM (SELECT n AS a UNION BY NAME SELECT 1 AS a) WHERE url ~ 'x') AS q FROM visit ORDER BY id MEANS SELECT (SELECT max(a / 2) FROM (SELECT n AS a UNION SELECT 1) s WHERE url ~ 'x') AS q FROM visit ORDER BY id
SELECT max FROM (SUMMARIZE SELECT n / 2 FROM visit) MEANS SELECT max(n / 2)::text AS max FROM visit
SELECT v.n / 2 AS 'half', FROM v: visit, VALUES (1) one(x), GROUP BY n, ORDER BY 1 MEANS SELECT n / 2 AS half FROM visit GROUP BY n ORDER BY 1
SELECT sum(n) / 2 AS q FROM visit TABLESAMPLE 100% WHERE url GLOB '*' MEANS SELECT sum(n) / 2 AS q FROM ONLY (visit)
SELECT site, n / 2.0 AS q FROM visit GROUP BY ALL ORDER BY ALL MEANS SELECT site, n / 2.0 AS q FROM visit GROUP BY 1, 2 ORDER BY 1, 2
SELECT 30.0 / n FROM visit ORDER BY ALL MEANS SELECT 30.0 / n FROM visit ORDER BY 1
SELECT list(span) AS spans FROM (SELECT n * interval '1 day' AS span FROM visit) s GROUP BY span ORDER BY span MEANS SELECT array_agg(span) AS spans FROM (SELECT n * interval '1 day' AS span FROM visit) s GROUP BY span ORDER BY span
SELECT id FROM (SELECT id, price::float8 FROM visit) a ASOF JOIN (SELECT 2::float8 AS price) b USING (price) ORDER BY 1 MEANS SELECT id FROM visit WHERE price >= 2 ORDER BY 1
SELECT row_number(ORDER BY n) OVER () FROM visit ORDER BY id MEANS SELECT row_number() OVER (ORDER BY n) FROM visit ORDER BY id
-- PostgreSQL's own first_value, nth_value and last_value are off by one in these frames, and its aggregates are not.
SELECT k, first_value(k) OVER w AS a, nth_value(k, 2) OVER w AS b, last_value(k) OVER w AS c FROM (VALUES (0), (0), (0), (1), (2), (2), (2)) AS t(k) WINDOW w AS (ORDER BY k ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING EXCLUDE TIES) ORDER BY 1, 2, 3, 4 MEANS SELECT k, min(k) OVER w AS a, (array_agg(k) OVER w)[2] AS b, max(k) OVER w AS c FROM (VALUES (0), (0), (0), (1), (2), (2), (2)) AS t(k) WINDOW w AS (ORDER BY k ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING EXCLUDE TIES) ORDER BY 1, 2, 3, 4
SELECT k, first_value(k) OVER w AS a, nth_value(k, 2) OVER w AS b, last_value(k) OVER w AS c FROM (VALUES (0), (0), (0), (1), (2), (2), (2)) AS t(k) WINDOW w AS (ORDER BY k ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING EXCLUDE TIES) ORDER BY 1, 2, 3, 4 MEANS SELECT k, min(k) OVER w AS a, (array_agg(k) OVER w)[2] AS b, max(k) OVER w AS c FROM (VALUES (0), (0), (0), (1), (2), (2), (2)) AS t(k) WINDOW w AS (ORDER BY k ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING EXCLUDE TIES) ORDER BY 1, 2, 3, 4
