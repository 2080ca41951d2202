CREATE TABLE shops (id int, doc jsonb, p text)
INSERT INTO shops VALUES (1, '{"name":"Ab","items":[{"p":4,"t":["x","y"]},{"p":9.50,"t":[]},{"p":"7","q":null}],"at":{"zip":"01","n":-2.5}}', '$.items[*].p'), (2, '[1,2,[3,4],"s",null,true]', '$[last]'), (3, '5', '$ * 2'), (4, NULL, '$')
SELECT '$.a[*] ? (@.b>1 && !(@.c == "x") || exists(@.d)).e'::jsonpath, 'strict $.**{1 to last}."a b"[0, 2 to last - 1].size()'::jsonpath, '-$.a+2*($x - -1e2)'::jsonpath, 'lax $.* starts with "\u0041\x42"'::jsonpath, '$ ? ((@ like_regex "^a" flag "i") is unknown)'::jsonpath
SELECT p::jsonpath, p::jsonpath::text, jsonb_path_query_array(doc, p::jsonpath) FROM shops ORDER BY id
SELECT id, jsonb_path_query(doc, '$.items[*] ? (@.p > 4)') FROM shops ORDER BY id
SELECT id, v, n FROM shops, jsonb_path_query(doc, '$.**') WITH ORDINALITY q(v, n) ORDER BY id, n
SELECT jsonb_path_query_array(doc, '$.items.p'), jsonb_path_query_array(doc, '$.*'), jsonb_path_query_array(doc, '$[*]'), jsonb_path_query_array(doc, '$[0, 2 to 9, last - 1, 1.7]'), jsonb_path_query_array(doc, '$.**{2}'), jsonb_path_query_array(doc, '$.**{last}'), jsonb_path_query_array(doc, 'strict $.**.p') FROM shops ORDER BY id
SELECT jsonb_path_query_first(doc, '$.items[1].p'), jsonb_path_query_first(doc, '$.type()'), jsonb_path_query_first(doc, '$.size()'), jsonb_path_query_array(doc, '$.items.p.double()'), jsonb_path_query_first(doc, '$.at.n.abs().ceiling()'), jsonb_path_query_first(doc, '$.at.n.floor()'), jsonb_path_query_array(doc, '$.at.keyvalue().key') FROM shops ORDER BY id
SELECT doc @? '$.items[*] ? (@.t == "y")', doc @? '$.nope', doc @? 'strict $.nope', doc @? '$ ? (@ > 3)', doc @@ '$.name == "Ab"', doc @@ '$[*] > 3', doc @@ 'strict $[*] > 1', doc @@ '$.name', doc @@ 'exists($.at)' FROM shops ORDER BY id
SELECT jsonb_path_query_array(doc, '$.items[*].p ? (@ >= $low && @ <= $"high")', '{"low":4,"high":9}'), jsonb_path_exists(doc, '$.name ? (@ starts with $s)', vars => '{"s":"A"}'), jsonb_path_match(doc, '$.name like_regex "^a." flag "i"'), jsonb_path_query_array(doc, '$[*] ? ((@ > 1) is unknown)'), jsonb_path_query_array(doc, '$[*] ? (@ != null)'), jsonb_path_query_array(doc, '$.items ? (!exists(@.q)).p') FROM shops ORDER BY id
SELECT jsonb_path_query('[7]', '$[0] / 2'), jsonb_path_query('7.5', '$ % 2'), jsonb_path_query('[1,2]', '-$'), jsonb_path_query('2', '(1 + $) * 1.50 - .5'), jsonb_path_query('1', '$ == "1"'), jsonb_path_query('{"b":1,"a":[2]}', '$.keyvalue()')
SELECT jsonb_path_query_array('["a1","b\n2","a.c"]', '$[*] ? (@ like_regex "^[[:alpha:]]\\d$")'), jsonb_path_query_array('["a1","b\n2"]', '$[*] ? (@ like_regex "^2" flag "m")'), jsonb_path_query_array('["b\n2"]', '$[*] ? (@ like_regex "b.2")'), jsonb_path_query_array('["b\n2"]', '$[*] ? (@ like_regex "b.2" flag "s")'), jsonb_path_query_array('["abc","a.c"]', '$[*] ? (@ like_regex "a.c" flag "q")')
SELECT jsonb_path_query_array('[{"a":1},2,{"a":3}]', 'strict $[*].a', '{}', true), jsonb_path_exists('1', 'strict $.a', silent => true), jsonb_path_match('1', '$', silent => true), jsonb_path_query_first_tz('[1]', '$[0]')
SELECT jsonb_path_query('{}', 'strict $.a') -- fails: 2203A
SELECT jsonb_path_query('{}', 'strict $[*]') -- fails: 22039
SELECT jsonb_path_query('[]', 'strict $[0]') -- fails: 22033
SELECT jsonb_path_query('1', 'strict $.*') -- fails: 2203C
SELECT jsonb_path_query('[1,2]', '$ + 1') -- fails: 22038
SELECT jsonb_path_query('"a"', '-$') -- fails: 2203B
SELECT jsonb_path_query('"a"', '$.double()') -- fails: 22036
SELECT jsonb_path_query('1', '$ / 0') -- fails: 22012
SELECT jsonb_path_query('1', '$ ? (@ > $missing)') -- fails: 42704
SELECT jsonb_path_query('1', '$', '[]') -- fails: 22023
SELECT jsonb_path_match('1', '$') -- fails: 22038
SELECT '$.a['::jsonpath -- fails: 42601
SELECT '@.a'::jsonpath -- fails: 42601
SELECT '$ ? (@.a)'::jsonpath -- fails: 42601
SELECT ''::jsonpath -- fails: 22P02
