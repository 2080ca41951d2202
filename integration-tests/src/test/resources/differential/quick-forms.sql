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
