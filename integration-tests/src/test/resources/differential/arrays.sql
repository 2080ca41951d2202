CREATE TABLE r (id int, a int[], s text[], d numeric(5,2)[], x int)
INSERT INTO r VALUES (1, '{3,1,3}', '{a,"b c",""}', '{1.5}', 3), (2, '{NULL,2}', '{NULL,"q\"",NULL}', '{2,NULL}', NULL), (3, '{}', '{}', '{}', 1), (4, NULL, NULL, NULL, 1)
SELECT * FROM r ORDER BY id
SELECT cardinality(a), array_length(a, 1), array_length(a, 2), array_length(a, 0), array_lower(a, 1), array_upper(s, 1), array_ndims(a), array_dims(a) FROM r ORDER BY id
SELECT cardinality(m), array_length(m, 2), array_ndims(m), array_dims(m), m::text, array_to_string(m, '|'), m || ARRAY[7, 8, 9], 5 = ANY (m), array_replace(m, 5, 0) FROM (VALUES (ARRAY[[1, 2, 3], [4, 5, 6]])) v(m)
SELECT a @> '{3}', a @> '{}', a @> '{NULL}', a <@ '{1,2,3}', a && '{2,9}', s @> ARRAY['a'], a @> NULL FROM r ORDER BY id
SELECT a = '{NULL,2}', a <> '{}', a < '{3,2}', a >= ARRAY[3], a IS DISTINCT FROM '{}' FROM r ORDER BY id
SELECT a || a, a || x, x || a, a || '{7}', a || NULL, array_cat(a, NULL), array_append(s, NULL), array_prepend('z', s), a || 1.5, d || 0.25 FROM r ORDER BY id
SELECT array_position(a, x), array_position(a, 3, 2), array_positions(a, x), array_position(s, 'b c') FROM r ORDER BY id
SELECT array_remove(a, x), array_replace(a, x, 0), array_replace(s, 'a', NULL), array_remove(d, 1.5) FROM r ORDER BY id
SELECT array_to_string(a, '-'), array_to_string(s, ', ', '?'), array_to_string(d, ' '), array_to_string(a, NULL), array_to_string(a, id::text), array_to_string(ARRAY[true, false], '') FROM r ORDER BY id
SELECT a::text, s::text, d::varchar, a::text[], a::bigint[], d::int[], a::numeric(4,1)[], (a::text)::int[] FROM r ORDER BY id
SELECT a[1], a[x], a[2:], a[:x], a[0:1], s[2:3], a[5:6] FROM r ORDER BY id
SELECT trim_array(ARRAY[1, 2, 3], 1), array_fill(7, ARRAY[3]), array_fill('x'::text, '{0}'), width_bucket(5, ARRAY[1, 5, 9])
SELECT trim_array(ARRAY[1], 2) -- fails: 2202E
SELECT id, e, n FROM r, unnest(a) WITH ORDINALITY u(e, n) ORDER BY id, n
SELECT id, e FROM r LEFT JOIN LATERAL unnest(s) e ON true ORDER BY id, e
SELECT id, unnest(a), generate_subscripts(a, 1) FROM r ORDER BY 1, 3
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a', 'b', 'c']) v(n, t)
SELECT * FROM generate_subscripts(ARRAY[5, 6], 1, true)
SELECT unnest(ARRAY[[1, 2], [3, 4]]), unnest('{1.50,2.25}'::numeric(3,2)[])
SELECT id, (SELECT sum(e) FROM unnest(a) e), ARRAY(SELECT DISTINCT e FROM unnest(a) e ORDER BY 1) FROM r ORDER BY id
SELECT array_agg(ARRAY[id, x] ORDER BY id), min(a), max(s) FROM r
SELECT a FROM r ORDER BY a DESC
SELECT ROW(id, s[2], a, x > 1)::text, ARRAY[ROW(1, 'a b')]::text, r::text FROM r ORDER BY id
SELECT ARRAY[] -- fails: 42P18
SELECT ARRAY[1, 'x'] -- fails: 22P02
SELECT '{1,2'::int[] -- fails: 22P02
SELECT cardinality(1) -- fails: 42883
SELECT d || 0.125 FROM r ORDER BY id
SELECT ARRAY[0.5, 1e100]::float8[]
CREATE TABLE grid (cells int[][]); CREATE TABLE grid_twin (LIKE grid); INSERT INTO grid_twin VALUES ('{{1,2},{3,4}}') RETURNING *
