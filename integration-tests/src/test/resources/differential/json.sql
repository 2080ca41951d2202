CREATE TABLE docs (id int, j json, b jsonb, k text)
INSERT INTO docs SELECT id, t::json, t::jsonb, k FROM (VALUES (1, '{"n": 1.50, "s":"a\"é\n", "o":{"z":[1, 2 ,{"q":null}],"aa":true}, "i":-7, "n.x":1e2, "u":null}', 'o'), (2, ' [10, "s", [ ], {"s":1}, null] ', 's'), (3, '"s"', 's'), (4, NULL, NULL), (5, '{"s":1,"s":false,"0":"zero","it''s":{}}', 'it''s'), (6, '12.0', 'x'), (7, 'null', '')) v(id, t, k)
SELECT j, b, j::text, b::text, j::jsonb, b::json, b::varchar FROM docs ORDER BY id
SELECT j -> 's', j ->> 's', j -> 'n', j ->> 'o', j -> 'u', j ->> 'u', j -> k, j ->> 'n.x', j -> '0' FROM docs ORDER BY id
SELECT b -> 's', b ->> 's', b ->> 'n', b ->> 'o', b -> 'u', b ->> 'u', b ->> k, b ->> 'n.x', b ->> 'i', b ->> '0', b ->> '*' FROM docs ORDER BY id
SELECT j -> 0, j ->> 1, j -> -1, j ->> -1, j -> 9, j -> id, b -> 0, b ->> -1, b -> -3, b -> -9 FROM docs ORDER BY id
SELECT j #> '{o,z,-1}', j #>> '{o,z,2,q}', j #> '{}', j #>> '{}', b #> '{o,z}', b #>> '{3,s}', b #>> '{}', b #> ARRAY['o', NULL], b #> '{0}', b -> 'o' -> 'z' ->> 1 FROM docs ORDER BY id
SELECT json_extract_path(j, 'o', 'z'), json_extract_path_text(j, k), jsonb_extract_path(b, 'o', 'z', '0'), jsonb_extract_path_text(b, VARIADIC ARRAY['o', 'aa']) FROM docs ORDER BY id
SELECT b['o']['z'][0], b[1], b['1'], b[0], b[k] FROM docs ORDER BY id
SELECT json_typeof(j), jsonb_typeof(b), jsonb_typeof(b -> 's'), json_strip_nulls(j), jsonb_strip_nulls(b), jsonb_pretty(b) FROM docs ORDER BY id
SELECT b ? 's', b ? k, b ?| ARRAY['x', 'u'], b ?& ARRAY['s', 'n', NULL], b ?& '{}', b ?| '{}', jsonb_exists(b, 'o') FROM docs ORDER BY id
SELECT b @> '{"n":1.5}', b @> '"s"', b @> '["s"]', b @> '[{"s":1},10,10]', b @> '{}', b @> '[]', b @> '{"o":{"z":[{}]}}', b @> '{"o":{"z":1}}', b <@ '[12, "s"]' FROM docs ORDER BY id
SELECT b || '{"n":0}', b || '[1]', '2'::jsonb || b, b || b FROM docs ORDER BY id
SELECT b - 's', b - ARRAY['n', 'o'], b #- '{3,s}', b #- '{}' FROM docs WHERE id IN (1, 2, 4, 5) ORDER BY id
SELECT b - 0, b - -1, b - 7, b - -7, b #- '{-2}' FROM docs WHERE id = 2
SELECT b - 's' FROM docs WHERE id = 3 -- fails: 22023
SELECT b - 1 FROM docs WHERE id = 1 -- fails: 22023
SELECT b #- '{x}' FROM docs WHERE id = 2 -- fails: 22P02
SELECT b = '12', b <> '"s"', b < '[]', b > '13', b >= '{"a":1}', b <= 'true' FROM docs ORDER BY id
SELECT v FROM (VALUES ('10'::jsonb), ('9'), ('-1.5'), ('-1.55'), ('0'), ('0.01'), ('"a"'), ('null'), ('[]'), ('[2]'), ('[1,1]'), ('true'), ('false'), ('{}'), ('{"b":1}'), ('{"aa":0}'), (NULL)) t(v) ORDER BY v
SELECT id FROM docs ORDER BY b DESC, id
SELECT id, rank() OVER (ORDER BY b) FROM docs ORDER BY id
SELECT array_agg(id ORDER BY b) FROM docs
SELECT DISTINCT b -> 's' FROM docs ORDER BY 1
SELECT b FROM docs UNION SELECT '9' ORDER BY 1
SELECT x.id, y.id FROM docs x JOIN docs y ON x.b = y.b ORDER BY 1
SELECT id FROM docs WHERE b -> 'i' IN ('-7', '3') OR b ->> 's' = 'false' ORDER BY id
SELECT j = j FROM docs -- fails: 42883
SELECT (b -> 'n')::int, (b -> 'n')::numeric, (b -> 'n')::float8, (b -> 'n')::real, (b -> 'i')::int2, (b -> 'n.x')::int8, (b #> '{o,aa}')::bool, (b ->> 'n')::numeric(5,1) FROM docs WHERE id IN (1, 4) ORDER BY id
SELECT (b -> 's')::int FROM docs WHERE id = 1 -- fails: 22023
SELECT '1'::jsonb::bool -- fails: 22023
SELECT '40000'::jsonb::int2 -- fails: 22003
SELECT k::jsonb FROM docs -- fails: 22P02
SELECT '"\u0000"'::json::jsonb -- fails: 22P05
SELECT jsonb_set(b, '{o,z,1}', '"x"'), jsonb_set(b, '{new}', '1'), jsonb_set(b, '{new}', '1', false), jsonb_set(b, '{a,b}', '1'), jsonb_set(b, '{o,z,9}', '0'), jsonb_set(b, '{o,z,-9}', '0'), jsonb_set(b, '{s}', NULL) FROM docs WHERE id IN (1, 4, 5) ORDER BY id
SELECT jsonb_insert('[1,2]', '{1}', '9'), jsonb_insert('[1,2]', '{-1}', '9', true), jsonb_insert('[]', '{3}', '9'), jsonb_insert('{"a":{}}', '{a,b}', '9'), jsonb_set('{}', '{a}', '1', create_if_missing => false)
SELECT jsonb_set_lax('{"a":1}', '{a}', NULL), jsonb_set_lax('{"a":1}', '{a}', NULL, true, 'delete_key'), jsonb_set_lax('{"a":1}', '{a}', NULL, true, 'return_target'), jsonb_set_lax('{"a":1}', '{b}', '2')
SELECT jsonb_set_lax('{"a":1}', '{a}', NULL, true, 'raise_exception') -- fails: 22004
SELECT jsonb_insert('{"a":1}', '{a}', '2') -- fails: 22023
SELECT jsonb_set('1', '{a}', '2') -- fails: 22023
SELECT jsonb_set('{"a":1}', ARRAY[NULL], '2') -- fails: 22004
SELECT id, e.* FROM docs, json_each(j) e WHERE id IN (1, 4, 5) ORDER BY id, key, value::text
SELECT * FROM jsonb_each_text('{"bb":null,"c":"x","a":[1,2.0]}') WITH ORDINALITY
SELECT * FROM json_each_text('{"bb":null,"c":"x","a":[1,2.0]}') t(k, v)
SELECT (jsonb_each('{"bb":null,"c":"x"}')).*
SELECT json_object_keys(j), jsonb_object_keys(b) FROM docs WHERE id = 5
SELECT json_array_elements(j), json_array_elements_text(j), jsonb_array_elements(b), jsonb_array_elements_text(b), json_array_length(j), jsonb_array_length(b) FROM docs WHERE id = 2
SELECT id, e.value, e.n FROM docs LEFT JOIN LATERAL jsonb_array_elements(b #> '{o,z}') WITH ORDINALITY e(value, n) ON true ORDER BY id, n
SELECT id, e FROM docs, jsonb_array_elements_text(b) e WHERE jsonb_typeof(b) = 'array' ORDER BY e
SELECT jsonb_array_length(b) FROM docs WHERE id = 1 -- fails: 22023
SELECT json_array_elements('1') -- fails: 22023
SELECT * FROM jsonb_each('[]') -- fails: 22023
SELECT json_object_keys('"a"') -- fails: 22023
CREATE TABLE typed (i int, n numeric(6,2), w numeric, f float8, r real, t text, c char(3), o bool, d date, s timestamp, z timestamptz, a int[], u uuid, y bytea, b jsonb)
INSERT INTO typed VALUES (1, 2.5, 3.25, 1e20, 0.1, E'q"\\\t', 'a', true, '2024-02-29', '2024-02-29 01:02:03.5', '2024-02-29 01:02:03+02', '{1,NULL}', '00000000-0000-0000-0000-00000000000a', '\x01ff', '{"b":1,"a":[]}'), (2, NULL, NULL, 'NaN', NULL, NULL, NULL, NULL, 'infinity', NULL, NULL, '{}', NULL, NULL, NULL)
SELECT to_json(typed), to_jsonb(typed), row_to_json(typed, true), to_jsonb(typed.*) - 'b' FROM typed ORDER BY i
SELECT to_json(n), to_json(w / 3), to_json(f), to_jsonb(f), to_json(r), to_json(t), to_json(c), to_jsonb(z), to_json(a), to_json(b) FROM typed ORDER BY i
SELECT to_json(time '01:02'), to_json(timetz '01:02+03'), to_json(interval '1 day 2 hours'), to_json(1.10), to_json(ARRAY[1.0, 2.25]), to_json(12::oid), to_json(timestamp '0044-03-15 BC')
SELECT array_to_json(ARRAY[[1, 2], [3, 4]]), array_to_json(ARRAY[[1, 2], [3, 4]], true), array_to_json(ARRAY['{"a": 1}'::json]), row_to_json(ROW(1, 'x', ROW(2.50, NULL))), array_to_json(array_agg(r)) FROM (SELECT 1 AS "A b", 2.0 AS x) r
SELECT to_json('x') -- fails: 42804
SELECT json_build_object('i', i, i, n, o IS NULL, a, 'b', b, 'in', json_build_array(t, d, NULL)), jsonb_build_object('zz', s, 'k', 1, 'k', w), jsonb_build_array(i, ROW(i, t)), json_build_object(), jsonb_build_array() FROM typed ORDER BY i
SELECT json_build_object('a') -- fails: 22023
SELECT json_build_object(NULL, 1) -- fails: 22023
SELECT jsonb_build_object(NULL, 1) -- fails: 22023
SELECT jsonb_build_object(ARRAY[1], 1) -- fails: 22023
SELECT json_object('{a,1,b,NULL}'), jsonb_object('{{bb,1},{c,2}}'), json_object('{a,b}', '{1,2}'), jsonb_object(ARRAY['k'], ARRAY['v']), json_object('{}')
SELECT json_object('{a}') -- fails: 2202E
SELECT json_object('{a}', '{1,2}') -- fails: 2202E
SELECT json_agg(typed ORDER BY i), jsonb_agg(typed ORDER BY i DESC), json_agg(a ORDER BY i), json_agg(w ORDER BY i), json_agg(b ORDER BY i), json_agg(i) FILTER (WHERE false), jsonb_object_agg(i, t) FILTER (WHERE false) FROM typed
SELECT json_agg(DISTINCT k), jsonb_agg(DISTINCT k ORDER BY k DESC), jsonb_agg(DISTINCT b), json_object_agg(id, j ORDER BY id), jsonb_object_agg(k, id ORDER BY id) FILTER (WHERE k IS NOT NULL) FROM docs
SELECT id, json_agg(k) OVER (ORDER BY id ROWS 1 PRECEDING), jsonb_object_agg(id, k) OVER (ORDER BY id) FROM docs ORDER BY id
SELECT k, jsonb_agg(jsonb_build_object('id', id) ORDER BY id), (SELECT json_agg(x) FROM (SELECT i, n FROM typed ORDER BY i) x) FROM docs GROUP BY k ORDER BY k
SELECT json_agg(x) FROM (SELECT round(avg(id), 2) AS mean, sum(id) / 3.0 AS third, 1.50 AS price FROM docs) x
SELECT json_object_agg(k, id) FROM docs -- fails: 22023
SELECT jsonb_object_agg(k, id) FROM docs -- fails: 22023
SELECT * FROM json_to_record('{"a":1,"b":[1,2],"c":{"x": 1},"d":"2024-01-02","t":["p","q"],"z":null}') r(a int, b int[], c json, d date, t text[], z jsonb, m text)
SELECT * FROM jsonb_to_recordset('[{"a":1.50,"t":"{x,y}"},{"a":"2","t":[1.0,null,{"k":1}]},{}]') r(a numeric(4,2), t text[])
SELECT * FROM jsonb_to_record('[1]') r(a int) -- fails: 22023
SELECT * FROM json_to_recordset('[1]') r(a int) -- fails: 22023
SELECT * FROM json_to_record('{"a":[1.5]}') r(a int[]) -- fails: 22P02
SELECT (jsonb_populate_record(x, '{"k":"new","other":1}')).* FROM docs x ORDER BY 1
SELECT r.* FROM docs x, json_populate_recordset(x, '[{"id":8},{"k":null}]') r WHERE x.id = 1 ORDER BY 1
SELECT * FROM json_populate_recordset(NULL::typed, '[{"i":8,"n":1.239,"a":[1],"b":{"x":1}},{"d":"2020-01-02"}]')
SELECT * FROM jsonb_populate_record(NULL::docs, '{"id":"3","k":[1]}')
SELECT d.id, r.* FROM docs d, json_to_recordset(d.j #> '{none}') r(a int)
SELECT t.id, r.* FROM (VALUES (1, '[{"a":1,"b":"x"},{"a":2}]'::jsonb)) t(id, items), jsonb_to_recordset(t.items) r(a int, b text) ORDER BY a
SELECT id, (SELECT jsonb_object_agg(key, value) FROM jsonb_each(b) WHERE key <> 's'), (SELECT count(*) FROM jsonb_object_keys(b)), ARRAY(SELECT jsonb_array_elements_text(b #> '{o,z}')) FROM docs WHERE id IN (1, 4, 5) ORDER BY id
SELECT id FROM docs WHERE EXISTS (SELECT FROM jsonb_array_elements(b -> 'o' -> 'z') e WHERE e @> '{"q":null}')
SELECT b ->> 's' AS s, count(*) FROM docs GROUP BY b ->> 's' ORDER BY b ->> 's'
SELECT jsonb_typeof(b), count(*) FROM docs GROUP BY 1 ORDER BY 1
SELECT b -> 's' AS s, count(*) FROM docs GROUP BY 1 ORDER BY 1
SELECT DISTINCT ON (b -> 's') b -> 's', id FROM docs ORDER BY b -> 's', id
SELECT coalesce(b -> 'i', '0'), nullif(b, 'null'), CASE WHEN id = 1 THEN b -> 'n' ELSE '[]' END, b IS NULL, b IS DISTINCT FROM '"s"', b @> ANY (ARRAY['"s"', '{"i":-7}']::jsonb[]) FROM docs ORDER BY id
SELECT '1.0'::jsonb IN ('1', '2'), '1.0'::jsonb IS DISTINCT FROM '1', '9'::jsonb BETWEEN '2' AND '10', '1.0'::jsonb = ANY (ARRAY['1'::jsonb]), greatest('9'::jsonb, '10')
SELECT array_agg(b -> 's' ORDER BY id), to_jsonb(array_agg(j ORDER BY id)), ARRAY['{"b":1, "a":2}']::jsonb[], string_agg(b::text, ';' ORDER BY id) FROM docs
SELECT to_json('a'::text), to_jsonb(NULL::int), to_json(true), to_jsonb('a'::varchar), to_json(1::int8), to_json(-0.0::float8), to_json('{}'::int[]), json_build_array(1.5::float4, 'x', current_date - current_date), to_json('ab'::name), to_json(ROW(1, NULL))
SELECT json_build_object('a', (SELECT json_agg(g) FROM generate_series(1, 3) g), 'sum', sum(n), 'mean', avg(i), 'w', max(w)) FROM typed
SELECT json_agg(json_build_object('id', id) ORDER BY id) -> 0, jsonb_agg(id ORDER BY id) @> '[2]', json_agg(ROW(id, k) ORDER BY id), jsonb_agg(DISTINCT jsonb_build_object('n', id * 3)), json_agg(NULL::int) FROM docs
WITH RECURSIVE walk(v) AS (SELECT '[[1,[2]],3]'::jsonb UNION ALL SELECT e FROM walk, jsonb_array_elements(CASE WHEN jsonb_typeof(v) = 'array' THEN v ELSE '[]' END) e) SELECT v FROM walk ORDER BY v
SELECT '{"a":"\ud83d\ude00","é":1,"\u0062":2}'::json ->> 'a', '{"\u0062":2}'::json -> 'b', '{"a":1e400}'::jsonb -> 'a' = '1e400', '{"a":[]}'::jsonb -> 'a' -> 0, '{"a b":"x","c-d":2}'::jsonb ->> 'a b'
SELECT '{"a":1}' -> 'a' -- fails: 42725
SELECT '{"a":1}'::text ->> 'a' -- fails: 42883
SELECT '{"a":1}'::json @> '{}' -- fails: 42883
SELECT 1::jsonb -- fails: 42846
SELECT repeat('[', 100000)::jsonb -- fails: 54001
UPDATE docs SET b = jsonb_set(b, '{i}', to_jsonb((b ->> 'i')::int + 1)) || '{"seen":true}' WHERE b ? 'i'
SELECT b FROM docs WHERE id = 1
