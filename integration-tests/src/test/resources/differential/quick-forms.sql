-- Rules that take a quicker form for the usual case, on both sides of where that form ends.

-- Functions in FROM that become part of their table's select list.
CREATE TABLE post (id integer PRIMARY KEY, tags text[], doc jsonb)
INSERT INTO post VALUES (1, '{a,b,NULL}', '[1, {"k": 2}]'), (2, '{}', '{"k": 1, "j": [2]}'), (3, NULL, NULL), (4, '{b}', '7')
SELECT * FROM post, unnest(tags) AS tag ORDER BY id, tag
SELECT p.*, t.*, t::text, p::text FROM post p CROSS JOIN LATERAL unnest(p.tags) WITH ORDINALITY AS t (tag, place) ORDER BY id, place
SELECT id, t, x FROM post JOIN LATERAL unnest(tags) AS t (x) ON true WHERE t > 'a' ORDER BY 1
SELECT id, t FROM post LEFT JOIN LATERAL unnest(tags) AS t ON true ORDER BY 1, 2
SELECT id, e FROM post, jsonb_array_elements(doc) AS e WHERE jsonb_typeof(doc) = 'array' ORDER BY 2
SELECT id, e FROM post, jsonb_array_elements(doc) AS e -- fails: 22023
SELECT id, e.*, e FROM post, jsonb_each(doc) AS e WHERE id = 2 ORDER BY key
SELECT id, a, b, n FROM post, unnest(tags, ARRAY[id, 9]) WITH ORDINALITY AS z (a, b, n) ORDER BY id, n
SELECT id, a, b FROM post, unnest(tags) AS a, unnest(tags) AS b ORDER BY 1, 2, 3
SELECT post.id, z.id FROM post, unnest(tags) AS z (id) ORDER BY 1, 2
SELECT post.id, doc, count(tag) FROM post, unnest(tags) AS tag GROUP BY post.id ORDER BY 1
SELECT * FROM post CROSS JOIN unnest(tags) AS tag RIGHT JOIN (VALUES ('b'), ('z')) v (tag) USING (tag) ORDER BY 1, 2
SELECT t::text, post::text FROM post CROSS JOIN unnest(tags) AS t (tag) FULL JOIN (VALUES ('b'), ('z')) v (x) ON x = tag ORDER BY id, tag
SELECT count(DISTINCT post.ctid), count(*) FROM post, unnest(tags) AS tag
SELECT id, (SELECT count(*) FROM post q, unnest(q.tags || p.tags) AS t), (SELECT count(*) FROM post q, unnest(q.tags) AS t WHERE t = p.tags[1]) FROM post p ORDER BY 1
SELECT id, n FROM post, length(tags[1]) AS n ORDER BY 1
SELECT id, tag FROM post, unnest(tags) AS tag WHERE id = 4 FOR UPDATE OF post
CREATE VIEW tagged AS SELECT id, tag FROM post, unnest(tags) AS tag
SELECT * FROM tagged ORDER BY 1, 2
SELECT array_to_string(tags, ', '), array_to_string(tags, '', '?'), array_to_string(ARRAY[NULL, NULL]::text[], '-'), array_to_string(ARRAY[[id, 1], [2, NULL]], '-') FROM post ORDER BY id

-- JSON that is in its normal form, and nearly so.
CREATE TABLE doc (id serial, s text)
INSERT INTO doc (s) VALUES ('{"a": 1, "b": [true, null, "x\n\"y"], "aa": {}}'), ('{"b": 1, "a": 2}'), ('{"a": 1, "a": 2}'), ('{"aa": 1, "b": 2}'), ('{"é": 1, "zz": 2}'), ('{"a": 1, "\u0061": 3}'), ('{"b": "a", "ab": "\/"}'), ('-0'), ('-0.00'), ('-0.10'), ('1e2'), ('[1.50, []]'), ('[1,2]'), (' "a"'), ('"\u00e9😀"'), ('{"a": {"a": 1.0}, "c": "a"}'), ('["a", {"a": 1}]')
SELECT s::jsonb, s::jsonb -> 'a', s::json -> 'a', s::jsonb ->> 'b', s::json #>> '{a,a}', s::jsonb ? 'a', s::jsonb ?| '{z,y,x,w,b}', s::jsonb ?& '{a,b}' FROM doc ORDER BY id
SELECT a.id, b.id FROM doc a, doc b WHERE a.s::jsonb @> b.s::jsonb ORDER BY 1, 2
SELECT s::jsonb @> '{"a": {"a": 1}}', s::jsonb @> '"a"', s::jsonb @> '1.5', s::jsonb @> '[[]]', s::jsonb <@ '{"a": 2, "b": 1, "c": 1, "d": 1, "e": 1}' FROM doc ORDER BY id
SELECT jsonb_build_object('zz', s, 'é', s::json, 'b', ARRAY[id, 2], 'a', 1, 'b', id * 1e20::float8, 'r', ROW(id, s)), json_build_object('z"', s, 'a', ARRAY[id, 2], id, s::json) FROM doc ORDER BY id
SELECT jsonb_build_object(s, id, 'k', NULL), jsonb_build_array(s::jsonb, ARRAY[s]), to_jsonb(ARRAY[s, E'\x1f']) FROM doc ORDER BY id
SELECT d || jsonb_build_object('k' || id, id), jsonb_set(d, ARRAY['n' || id], '[1]'), d - ('a' || id) FROM (SELECT id, coalesce(nullif(s, s), '{"a1": [], "a2": null}')::jsonb AS d FROM doc) same ORDER BY id
SELECT s::jsonb FROM (VALUES ('[1, 01]')) v (s) -- fails: 22P02
SELECT s::jsonb FROM (VALUES ('{"a": 1, }')) v (s) -- fails: 22P02
SELECT s::json FROM (VALUES ('[1., 2]')) v (s) -- fails: 22P02
SELECT s::json FROM (VALUES ('"a\')) v (s) -- fails: 22P02

-- Patterns whose first match is the longest, and some like them where it is not.
CREATE TABLE word AS SELECT row_number() OVER (ORDER BY a, b, c) AS id, a || b || c AS s FROM unnest('{"",a,ab,b}'::text[]) a, unnest('{"",a,abab,bc,é@}'::text[]) b, unnest('{"",b,c,"@a b"}'::text[]) c
SELECT regexp_replace(s, '^(.*)@(.*)$', '\2/\1'), regexp_replace(s, '(a*)([ab]?)(b*c?)', '<\1|\2|\3>'), regexp_replace(s, '([ab]+)(b{1,2}|c)', '<\1|\2>', 'g'), regexp_replace(s, 'a*', '-', 'g'), regexp_replace(s, '^a', '-', 'g') FROM word ORDER BY id
SELECT regexp_match(s, '^(?:ab)?([^@]+)(.*)'), regexp_match(s, 'a?(?:ab)?'), regexp_match(s, '(a|ab)(c|bc)?'), regexp_match(s, '(ab|b)(.?)'), regexp_match(s, '(a*)(ab|bc)'), regexp_match(s, '(?:ab)*(?:a.)?') FROM word ORDER BY id
SELECT regexp_match(s, '(a+?)(b*)'), regexp_match(s, 'B+', 'i'), substring(s FROM 'b*'), substring(s FROM '(.*)b'), regexp_instr(s, 'b+c|@', 2), regexp_count(s, '(?<=a)b') FROM word ORDER BY id
SELECT regexp_split_to_array(s, 'b+'), regexp_split_to_array(s, '^a'), regexp_split_to_array(s, 'b*'), regexp_split_to_array(s, '[@é]'), regexp_split_to_array(s, '(a)b?') FROM word ORDER BY id

-- Moments round changes of the clocks, in a zone that changes at midnight and in one that skipped a day.
CREATE TABLE moment AS SELECT row_number() OVER (ORDER BY base, step) AS id, (base + step * interval '30 minutes') AT TIME ZONE 'UTC' AS z, base + step * interval '30 minutes' AS t, base::date + step / 4 AS d FROM unnest('{2011-12-30 09:00,2021-11-07 03:00,2021-11-07 00:00,2022-03-13 00:00,2022-03-13 04:00,2022-01-01 04:00,1001-06-01,9999-12-31 22:00}'::timestamp[]) base, generate_series(-2, 5) step
INSERT INTO moment VALUES (100, 'infinity', 'infinity', 'infinity'), (101, '-infinity', '-infinity', '-infinity'), (102, NULL, NULL, NULL)
SET TimeZone = 'America/Havana'
SELECT z::timestamp, t::timestamptz, d::timestamptz, z::date, z::time, date_part('hour', z), date_trunc('day', z), date_trunc('hour', z), date_trunc('month', d) FROM moment ORDER BY id
SELECT z + interval '1 month -1 day 30 minutes', z AT TIME ZONE 'Pacific/Apia', t AT TIME ZONE 'Pacific/Apia', z AT TIME ZONE 'UTC+3', t AT TIME ZONE 'PST' FROM moment ORDER BY id
SELECT to_char(z, 'YYYY-MM-DD HH24:MI:SS.MS US %'), to_char(t, 'Dy FMDD Mon yy hh12 AM "W"IW IYYY DDD'), to_char(d, 'FMDay, FMMonth FMMM'), to_char(t - interval '1500 years', 'YYYY-MM'), to_char(t, 'MON am') FROM moment ORDER BY id
SELECT date_bin('7 hours 1 second', t, '2020-01-01'), date_bin('1 day', z, '1000-01-01 00:30+00') FROM moment WHERE id > 8 ORDER BY id
SELECT id FROM moment WHERE z::date = '2021-11-07' OR z::date = '2022-03-12' ORDER BY 1
SELECT id FROM moment WHERE date(z) < '2021-11-07' ORDER BY 1
SELECT id FROM moment WHERE '2022-03-12'::date < z::date ORDER BY 1
SELECT id FROM moment WHERE t::date BETWEEN timestamp '2021-11-06 01:00' AND timestamptz '2022-03-13 01:00' ORDER BY 1
SELECT id FROM moment WHERE t::date >= 'infinity' OR t::date <= '5000000-01-01' AND t::date > '-infinity' ORDER BY 1
SELECT id FROM moment WHERE date_trunc('day', z) > '2021-11-07 04:30+00' ORDER BY 1
SELECT id FROM moment WHERE date_trunc('hour', z) <= '2021-11-07 04:30+00' ORDER BY 1
SELECT id FROM moment WHERE date_trunc('month', d) = '2022-03-01' OR date_trunc('week', t) < '2021-11-02' ORDER BY 1
SELECT id FROM moment WHERE date_trunc('quarter', t) > '2021-10-01' AND date_trunc('minute', t) < '2022-03-13 00:00:01' ORDER BY 1
SELECT id FROM moment WHERE date_part('year', z) > 2021 ORDER BY 1
SELECT id FROM moment WHERE date_part('year', d) < 2021.5 AND date_part('year', t) >= -5 ORDER BY 1
DELETE FROM moment WHERE id >= 100
SELECT id FROM moment WHERE extract(year FROM z) = 2021 OR extract(year FROM d) = extract(year FROM date '2011-05-05') ORDER BY 1
SET TimeZone = 'Pacific/Apia'
SELECT id, z::date, d::timestamptz FROM moment WHERE date_trunc('day', d) = '2011-12-31' OR z::date = '2011-12-29' ORDER BY 1
RESET TimeZone
SELECT make_date(y, m, d) FROM (VALUES (2024, 2, 29), (2023, 2, 28), (-1, 1, 1), (10000, 12, 1), (NULL, 1, 1)) v (y, m, d)
SELECT make_date(y, 2, 29) FROM (VALUES (2023)) v (y) -- fails: 22008
SELECT to_date(s, 'YYYY-MM-DD'), to_timestamp(s, 'YYYY-MM-DD HH24:MI') FROM (VALUES ('2024-02-29'), ('2024-2-9'), ('0000-01-01'), ('2024-00-00'), ('2024/03/04'), ('2024-03-04 23:59')) v (s)
SELECT to_date(s, 'DDMMYYYY') FROM (VALUES ('31122024'), ('311220245')) v (s)
SELECT to_date(s, 'YYYY-MM-DD') FROM (VALUES ('2023-02-29')) v (s) -- fails: 22008

-- Bit strings in DuckDB's own operators, with a partial last byte.
SELECT a & b, a | b, a # b, ~a, bit_count(a), bit_count(~a), (~a) = b, (a # b) = ~(a # ~b), n::bit(11), n::bit(70) FROM (VALUES (B'101', B'010', -3), (B'1100110011', B'1010101010', 5), (B'1', NULL, NULL)) v (a, b, n)
SELECT a & b FROM (VALUES (B'101', B'01')) v (a, b) -- fails: 22026
SELECT jsonb_delete('{"a": 1, "b": 2}', 'a'), jsonb_delete('{"a": 1, "b": 2}', 'a', 'b')

-- Objects of plain values, and functions of a text column.
CREATE TABLE plain (id integer, s text, yes boolean, n numeric(5,2), f numeric(3,3))
INSERT INTO plain VALUES (1, E'a"\\\x1f\r\n/', true, -0.50, 0.125), (2, 'straße é 😀', false, 100, -0.001), (3, '', NULL, 0, 0), (NULL, NULL, NULL, NULL, NULL)
SELECT jsonb_build_object('text', s, 'id', id, 'y"', yes, 'n', n, 'f', f, 'none', NULL), json_build_object('text', s, 'id', id, 'id', n, 'q', n / 3), json_build_object('z', s::varchar(4), 'a', yes, 'a', 1.50), jsonb_build_object('a', id, 'a', s) FROM plain ORDER BY id
SELECT upper(s), reverse(s), format('%s: <%s>%s', s, yes, n), format('%s%%s', s), format('%s', id, s), format('') FROM plain ORDER BY id
SELECT format('%s %s', s) FROM plain -- fails: 22023

-- Members by constant keys.
SELECT s::json -> 'a', s::json ->> 'a', s::json::jsonb -> 'a', s::jsonb ->> 'a', s::json #> '{a,é}', s::jsonb #>> '{a,é}', jsonb_extract_path_text(s::jsonb, 'a', 'é'), s::json ->> '' FROM (VALUES (E' {\n"b" : ["}", {"a": 1}] , "a" :\t{ "é":null , "é" : -1.0e1 } } '), ('{"a":null,"":"x"}'), ('{"a":"","a":"é, }"}'), ('{"a":true}'), ('{"a":[ ]}'), ('{"a":10}'), ('{"aa":1}'), ('{}'), ('["a"]'), ('"a"'), ('{"a":{"é":"\\"}}'), (NULL)) v (s)

-- Chains of JSON operators, which become one scan.
CREATE TABLE tree (id serial, j json, b jsonb)
INSERT INTO tree (j) VALUES ('{"a": {"b": [1, {"c": "x"}, [2.50, true]], "c": "b"}, "b": 1e1}'), (' { "c" : "a" , "a" : { "b" : [ ] , "b" : [ null , -0.0 , "]" ] } } '), ('{"x": {"a": 1}, "a": {"b": "s", "é": false}}'), ('{"\u0061": {"b": [3, {"c": "\n"}]}}'), ('["a", ["b"], {"a": 1}]'), ('"a"'), (' 7 '), ('null'), ('[]'), ('{}'), (NULL), ('{"": 1, "a": [[], {}]}')
UPDATE tree SET b = j::jsonb
SELECT b -> 'a' -> 'b' -> 1 ->> 'c', b -> 'a' -> 'b' -> 0, b -> 'a' -> 'b' ->> 2, b -> 'a' -> 'b' -> 2 ->> 0, b -> 'a' ->> 'é', b -> 0 -> 0, b ->> 3, b -> '', b -> 'a' -> -1, b -> 'a": {"b', b ->> 'b' FROM tree ORDER BY id
SELECT j -> 'a' -> 'b' -> 1 ->> 'c', j -> 'a' -> 'b' -> 0, j -> 'a' -> 'b' ->> 1, j #> '{a,b}' -> 2, j -> 0, j -> 1 ->> 0, j -> 'a' -> 1, (j -> 'a')::jsonb -> 'b' FROM tree ORDER BY id
SELECT jsonb_typeof(b), json_typeof(j), jsonb_typeof(b -> 'a' -> 'b'), json_typeof(j -> 'a' -> 'b' -> 0), b ? 'a', b -> 'a' ? 'b', b -> 1 ? 'b', b ? 'x', b ? '' FROM tree ORDER BY id
SELECT jsonb_array_length(b -> 'a' -> 'b'), json_array_length(j -> 'a' -> 'b') FROM tree WHERE id <> 3 ORDER BY id
SELECT jsonb_array_length(b), json_array_length(j) FROM tree WHERE id IN (5, 9, 11) ORDER BY id
SELECT jsonb_array_length(b -> 'a') FROM tree -- fails: 22023
SELECT b -> 'a' ->> 'c', jsonb_typeof(b -> 'a'), count(*) FROM tree GROUP BY b -> 'a' ORDER BY 1, 2, 3
SELECT (b ->> 'a')::jsonb -> 'b', count(*) FROM tree GROUP BY b ->> 'a' ORDER BY 1, 2
SELECT b @> '{"a": {"b": "s"}}', b @> '{"a": {}}', b @> '"a"', b @> '{"a": {"b": [{"c": "\n"}]}}', b @> '{"a": {"é": false}}', b @> '7' FROM tree ORDER BY id
SELECT jsonb_set(b, '{a,b}', '{"z":1, "y":1.0e1}'), jsonb_set(b, '{a}', '"s"', false), jsonb_set(b, '{}', '1'), jsonb_set(b, '{0}', '1') FROM tree WHERE id <= 4 ORDER BY id

-- Texts that are changed a character at a time, and arrays of few elements.
CREATE TABLE phrase (id serial, s text, a text[], n numeric(4,1)[])
INSERT INTO phrase (s, a, n) VALUES ('(20) 5-1  a_b''c 1ST', '{a,b,c}', '{1,2.5}'), (E'Zoë\t \n😀€ ÉK', '{b,NULL}', '{NULL}'), ('', '{}', '{}'), (NULL, NULL, NULL), (repeat('ab ', 30000), '{d}', '{2}'), ('@[`{ z', '{c,a}', '{2.5}')
SELECT md5(translate(s, '() -aa', '€_')), left(translate(s, 'ë😀b', '😀e'), 40), md5(initcap(s)), s ILIKE '%zO_%', s NOT ILIKE '%A_B%', s ILIKE '%k' FROM phrase ORDER BY id
SELECT md5(regexp_replace(s, '\D', '', 'g')), left(regexp_replace(s, '\s+', '€', 'g'), 40), left(regexp_replace(s, '[^a-z]+', '-', 'gi'), 40), left(regexp_replace(s, '.', '<>', 'gn'), 40), left(regexp_replace(s, '\s+?', '_', 'g'), 40), left(regexp_replace(s, '[ ]*', '_', 'g'), 40) FROM phrase ORDER BY id
SELECT a @> '{b}', a @> ARRAY['c', 'a'], '{a,b,c}' <@ a, a @> '{a,b,c,a}', a @> '{b,NULL}', a @> '{}', a @> a, a && '{x}', a && ARRAY['x', 'y', 'c'], a && '{NULL,b}', a && NULL, n @> '{2.50}', n && '{2.54,1}' FROM phrase ORDER BY id
SELECT id, t, x FROM phrase LEFT JOIN LATERAL unnest(a) AS t (x) ON true ORDER BY 1, 2
SELECT id, t, t IS NULL FROM phrase LEFT JOIN unnest(n) WITH ORDINALITY AS t (x, place) ON true ORDER BY 1, place
SELECT id, e FROM tree LEFT JOIN LATERAL jsonb_array_elements(b) AS e ON true WHERE id IN (5, 9, 11) ORDER BY 1, 2

-- Aggregates that are sorted after they are gathered.
CREATE TABLE step (g integer, k integer, s text, x float8)
INSERT INTO step VALUES (1, 2, 'z', 'NaN'), (1, NULL, 'n', 1), (1, 2, 'a', '-0'), (1, 1, NULL, NULL), (2, 5, NULL, 2), (3, -1, '', '-Infinity'), (3, 0, 'é', 3)
SELECT g, array_agg(s ORDER BY k), array_agg(x ORDER BY k), string_agg(s, ', ' ORDER BY k DESC, s), array_agg(k ORDER BY x NULLS FIRST), jsonb_agg(k ORDER BY s DESC NULLS LAST), array_agg(s ORDER BY k) FILTER (WHERE k > 1), array_agg(k / 3.0 ORDER BY k / -3.0) FROM step GROUP BY g ORDER BY g
SELECT g, (SELECT string_agg(o.s, '-' ORDER BY i.k) FROM step i WHERE i.g = o.g + 1), (SELECT array_agg(i.k ORDER BY i.k * o.k) FROM step i WHERE i.g = o.g + 2) FROM step o ORDER BY g, k, s

-- Bit strings, dates and rows that repeat their arguments.
SELECT b << n, b >> n, get_bit(b, abs(n) % 3), set_bit(b, abs(n) % 3, 1), b::int4, b::int8 FROM (VALUES (B'101'::"bit", 1), (B'110000011', -2), (B'110000011', 40), (X'F0000001', 0), (X'7000001', 9), (NULL, 1), (B'001', NULL)) v (b, n)
SELECT b::int8, b::bit(64), b::varbit(60) FROM (VALUES (X'F000000000000001'::"bit"), (X'F00000000000001')) v (b)
SELECT get_bit(b, n) FROM (VALUES (B'101', 3)) v (b, n) -- fails: 2202E
SELECT a - b FROM (VALUES (timestamp 'infinity', timestamp '2020-01-01')) v (a, b) -- fails: 22008
SELECT to_char(d, 'Dy DD Mon YYYY'), date_trunc('week', d)::date, extract(dow FROM d), extract(doy FROM d), extract(isodow FROM d), extract(week FROM d) FROM (VALUES (date '2024-03-03'), ('0044-03-15 BC'), ('infinity'), (NULL)) v (d)
SELECT date_trunc('month', d)::date, to_char(date_trunc('month', d), 'MM'), count(*) FROM (VALUES (date '2024-03-03'), ('2024-03-04'), ('2024-04-01')) v (d) GROUP BY date_trunc('month', d) ORDER BY 1
SELECT date_trunc('month', d)::date, date_trunc('month', d), count(*) FROM (VALUES (date '2024-03-03'), ('2024-04-01')) v (d) GROUP BY GROUPING SETS ((date_trunc('month', d)::date), (date_trunc('month', d))) ORDER BY 1, 2
SELECT k / 3.0 * 2, k / 3.0, count(*) FROM step GROUP BY GROUPING SETS ((k / 3.0 * 2), (k / 3.0)) ORDER BY 1, 2, 3
SELECT width_bucket(x, 0, 10, 5), gcd(x::numeric, -1.5), lcm(x::numeric, 1e20) FROM (VALUES (0::float8), (NULL), (0), (0), (4.5), (4.5), (NULL), (NULL), (-11)) v (x)
SELECT count(DISTINCT t) > 1, min(t) >= now() FROM (SELECT clock_timestamp() AS t FROM generate_series(1, 5000)) s
SELECT round(k / 3.0, 2) * 2, round(k / 3.0, 2), count(*) FROM step GROUP BY GROUPING SETS ((round(k / 3.0, 2) * 2), (round(k / 3.0, 2))) ORDER BY 1, 2, 3
SELECT j::json -> 'a', j::json -> ',', j::json -> ':', j::jsonb ? 'a', j::jsonb ? ', ' FROM (VALUES ('{"[": "{", "b": "a", "a": 1, "c": {"a": 2}}'), ('{"x":":",":":[",",":"]}'), ('{"b": ["x", ":"], "c": "a"}')) v (j)
SELECT s::int2, s::int4, s::int8, (s || '0000')::int8 FROM (VALUES ('7'), ('-32768'), (' +12'), ('-0'), ('0032767'), (NULL)) v (s)
SELECT s::int4 FROM (VALUES ('1'), ('2147483648')) v (s) -- fails: 22003
SELECT s::int2 FROM (VALUES ('1'), ('-')) v (s) -- fails: 22P02
SELECT width_bucket(x, NULL, 1, 2), width_bucket(x, 3, 0, k), power(x, NULL), exp(NULL::float8) FROM step WHERE g = 3 AND k > 0 OR g < 3 AND x < 3 ORDER BY x

-- jsonb that is compared, searched and changed in its text.
CREATE TABLE spelt (id serial, j jsonb)
INSERT INTO spelt (j) SELECT unnest(ARRAY['{}', '[]', '[[]]', '{"a": null}', '{"a": 1, "c": {"x": null, "y": [null, {"z": null}]}, "bb": ": null"}', '{"b": [1, 2, 3]}', '{"é": 1, "q\"": 2, "zz": {}}', '{"a": "x"}', '{"a": "x", "b": {"c": 1.0}}', '["a", "b", 1, "a"]', '[1]', '[[1, 2], {"a": []}]', '["a\nb"]', '["a b"]', '["a\u0001"]', '[true]', '[false]', '[null]', '[0.05]', '[0.5]', '[0.50]', '[-0.5]', '[-0.55]', '[0.0]', '[10]', '[9.99]', '[100.001]', '[-100]', '[-99]'])::jsonb
SELECT id, rank() OVER (ORDER BY j), j = '{"a": "x"}', j <> '{"a": "x"}', j = '[5e-1]', j < '[1]', jsonb_strip_nulls(j), json_strip_nulls(j::json)::text FROM spelt ORDER BY id
SELECT a.id, b.id, a.j || b.j FROM spelt a, spelt b WHERE a.id < 13 AND b.id < 13 ORDER BY 1, 2
SELECT j || '1', '"s"' || j, j - 'a', j - 'q"', j - '{a,bb,NULL}'::text[], j - '{a,b,c,d,zz}'::text[], j ?| '{NULL,b}', j ?& '{NULL,a}' FROM spelt ORDER BY id
SELECT j - 0, j - -1, j - 1, j - 9 FROM spelt WHERE jsonb_typeof(j) = 'array' ORDER BY id
SELECT p, j #- p::text[], jsonb_set(j, p::text[], '[7]'), jsonb_set(j, p::text[], '7', false) FROM spelt, unnest(ARRAY['{}', '{a}', '{bb}', '{é}', '{"q\""}', '{c,x}', '{c,y,1,z}', '{zz,k}', '{b,0}', '{b,-1}', '{b,7}', '{b,-7}', '{a,b,c}']) p WHERE jsonb_typeof(j) = 'object' ORDER BY id, p COLLATE "C"
SELECT p, j #- p::text[], jsonb_insert(j, p::text[], '7'), jsonb_insert(j, p::text[], '{"k": 7}', true) FROM spelt, unnest(ARRAY['{0}', '{-1}', '{1}', '{5}', '{-5}', '{0,0}', '{0,-3}']) p WHERE id IN (2, 3, 10, 11, 12) ORDER BY id, p COLLATE "C"
SELECT jsonb_insert(j, '{a}', '1') FROM spelt WHERE id = 4 -- fails: 22023
SELECT j @@ '$.a == "x"', j @@ '$[*] > 0.5', j @@ '$[*] < true', j @? '$.c.y[*].z', j @? '$ ? (@.p == 1 || @.q == 1 || @.r == 1 || @.s == 1 || @.t == 1 || @.a == 1)', jsonb_path_query_array(j, '$.*'), jsonb_path_query_first(j, '$ ? (exists(@.c))') FROM spelt ORDER BY id

-- to_char with one template for a whole vector.
CREATE TABLE figure (id serial, n numeric(14,4), wide numeric(30,4), f float8)
INSERT INTO figure (n) SELECT s * v FROM unnest(ARRAY[0, 0.004, 0.005, 0.05, 0.125, 0.5, 0.995, 1, 1.1, 7.07, 10, 99.995, 100.5, 1203.04, 99999.999, 999999.995, 1234567890.1234, NULL]) v, unnest(ARRAY[1, -1]) s ORDER BY v, s
UPDATE figure SET wide = CASE WHEN n > 1000 THEN n * 100000000000000 ELSE n END, f = n
SELECT to_char(n, 'FM999,990.00'), to_char(n, '999,999.99'), to_char(n, 'FM999.999'), to_char(n, 'S0000.0'), to_char(n, '9999PR'), to_char(n, 'FM90.909MI'), to_char(n, '"é1"FM.99'), to_char(n, 'FM9999.'), to_char(n, '99V9'), to_char(n, ''), to_char(n, NULL) FROM figure ORDER BY n
SELECT to_char(wide, 'FM999,999,999,999,999,999,999,990.09'), to_char(n, '9999999999.9999999999999'), to_char(n::int, 'FM0,000.90'), to_char(n::int8, 'SG9999'), to_char(n / 7, '990.99') FROM figure ORDER BY n
SELECT to_char(f, 'FM999,990.00'), to_char(f, '999.99'), to_char(f, '9999S'), to_char(f, 'FM9999999999.9999999'), to_char(f::float4, '999990.99') FROM figure ORDER BY n
SELECT to_number(t, '999G999D99S'), to_number('1234567890123456789' || t, '9999999999999999999999999') FROM unnest(ARRAY['1,234.50-', '😀12', '-0']) t ORDER BY t COLLATE "C"
SELECT to_char(d::date, 'Dy DD Mon YYYY'), to_char(d::timestamp, 'FMMonth DDth, "Q"Q IYYY-IW-ID J'), to_char(d::timestamptz, 'YYYY-MM'), to_char(d::timestamp, 'DD HH24') FROM unnest(ARRAY['2021-01-03 01:00', '2021-01-03 23:00', '2110-09-22', '1969-12-31 23:59', '0044-03-15 BC', '12000-01-01', 'infinity', '-infinity', NULL]) WITH ORDINALITY u (d, i) ORDER BY i

-- Percentiles of short lists, and of those that are narrowed down in passes.
CREATE TABLE spread AS SELECT i, CASE WHEN i % 9 > 0 THEN i * 7919 % 5003 - 2000 END AS v FROM generate_series(1, 5000) i
SELECT percentile_disc(ARRAY[0, 0.07, 0.5, NULL, 1]) WITHIN GROUP (ORDER BY v), percentile_disc(0.9) WITHIN GROUP (ORDER BY v * 0.01 DESC), percentile_disc(0.3) WITHIN GROUP (ORDER BY date '2020-01-01' + v), percentile_disc(0.5) WITHIN GROUP (ORDER BY (v % 2)::int2), percentile_disc(ARRAY[0, 0.4, 1]) WITHIN GROUP (ORDER BY CASE i WHEN 1 THEN 9223372036854775807 WHEN 2 THEN -9223372036854775807 ELSE v END) FROM spread
SELECT percentile_cont(ARRAY[0, 0.123, 0.5, 0.999, 1]) WITHIN GROUP (ORDER BY v / 7::float8), percentile_cont(0.37) WITHIN GROUP (ORDER BY v DESC), percentile_cont(0.5) WITHIN GROUP (ORDER BY i % 2), percentile_cont(NULL::float8) WITHIN GROUP (ORDER BY v) FROM spread
SELECT i % 9, percentile_cont(0.25) WITHIN GROUP (ORDER BY v), percentile_disc(ARRAY[0.07]) WITHIN GROUP (ORDER BY v) FILTER (WHERE i <= 900), percentile_disc(i % 9 / 8.0) WITHIN GROUP (ORDER BY v) FROM spread GROUP BY i % 9 ORDER BY 1
SELECT percentile_cont(ARRAY[0, 0.25, 0.6, 0.75, 1]) WITHIN GROUP (ORDER BY f), percentile_disc(0) WITHIN GROUP (ORDER BY f DESC) FROM unnest('{NaN,1,-Infinity,Infinity,-2}'::float8[]) f
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY v), percentile_disc(ARRAY[0.5]) WITHIN GROUP (ORDER BY v) FROM spread WHERE i < 0
SELECT mode() WITHIN GROUP (ORDER BY v % 50), mode() WITHIN GROUP (ORDER BY i % 4 DESC), mode() WITHIN GROUP (ORDER BY v / 2), mode() WITHIN GROUP (ORDER BY v * 0.5 DESC), mode() WITHIN GROUP (ORDER BY date '2020-01-01' + i % 7) FILTER (WHERE i > 2) FROM spread
SELECT i % 9, mode() WITHIN GROUP (ORDER BY v / 100), mode() WITHIN GROUP (ORDER BY v / 3 DESC), mode() WITHIN GROUP (ORDER BY i % 9) FROM spread GROUP BY 1 ORDER BY 1
SELECT v, (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY s.v) + mode() WITHIN GROUP (ORDER BY s.v) FROM spread s WHERE s.i < o.i) FROM spread o WHERE i < 5 ORDER BY i

-- Integers as bits, and the clock of a timetz.
SELECT v::bit(8), v::bit(16), v::bit(32), v::bit(64), v::bit(9), (v * 3000000000)::bit(32), (v * 3000000000)::bit(64) FROM spread WHERE i < 10 ORDER BY i
SELECT extract(hour FROM t), extract(minute FROM t), extract(second FROM t), date_part('milliseconds', t), extract(epoch FROM t), extract(timezone FROM t) FROM unnest('{01:02:03.5+05:30,24:00:00-08,NULL}'::timetz[]) WITH ORDINALITY u (t, i) ORDER BY i

-- A function never sees the value of a row that was filtered out or deleted, though a file's dictionary has it.
CREATE TYPE guarded_kind AS ENUM ('old label', 'other label')
CREATE TABLE guarded AS SELECT g % 5 AS x, CASE WHEN g % 5 = 0 THEN 'bad' ELSE '1' END AS s, 'old label'::guarded_kind AS e FROM generate_series(1, 20000) g
SELECT max(s::int), max(s::numeric), max(s::jsonb::text), max(('2020-01-0' || s)::date) FROM guarded WHERE s <> 'bad'
SELECT max(CASE WHEN x <> 0 THEN s::int END), max(CASE WHEN s ~ '^[0-9]+$' THEN s::bigint END) FROM guarded
DELETE FROM guarded WHERE x = 0
SELECT sum(s::int), max(s::jsonb::text) FROM guarded
ALTER TYPE guarded_kind RENAME VALUE 'old label' TO 'new label'
SELECT max(e)::text FROM guarded
