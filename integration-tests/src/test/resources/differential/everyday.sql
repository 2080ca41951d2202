-- Statements of the kinds that reports and tools send, across all the families.
CREATE TABLE o (id int, cust varchar(12), placed timestamptz, ship date, amount numeric(12,2), qty smallint, tags text[], doc jsonb, code char(3), rate float8)
INSERT INTO o VALUES (1, 'Ana María', '2027-03-14 09:30+01', '2027-03-16', 120.50, 3, '{new,gift}', '{"ch":"web","n":[1,2],"u":{"vip":true}}', 'PT', 0.25), (2, 'bo', '2027-10-31 23:59:59.5Z', NULL, 9.99, 1, '{}', '{"ch":null}', 'USA', 1e-7), (3, NULL, NULL, '2028-02-29', NULL, NULL, NULL, NULL, NULL, NULL)
SELECT amount / qty AS unit FROM o ORDER BY id
SELECT (amount * 0.2)::numeric(8,2) AS vat, amount * rate AS f FROM o ORDER BY id
SELECT qty::numeric / 7 AS share FROM o ORDER BY id
SELECT trunc(123.456, 2), trunc(-1.9), sign(-0.5), ceiling(1.2), mod(10, 4)
SELECT power(10, 3), exp(0), ln(1), sqrt(16), cbrt(8)
SELECT least(qty, 2), nullif(qty, 1), coalesce(amount, 0) FROM o ORDER BY id
SELECT 5 BETWEEN 1 AND 5, 5 NOT BETWEEN 6 AND 9, 1 / 2.0, 7 / 2 * 2
SELECT 32767::smallint + 1::smallint -- fails: 22003
SELECT to_char(amount, '999D99'), to_char(qty, '000'), to_char(rate, '0.00%') FROM o ORDER BY id
SELECT lower(cust), reverse(cust), right(cust, 2), rpad(cust, 5, '.'), repeat('-', qty) FROM o ORDER BY id
SELECT code, code || '|', length(code), code = 'PT', code::text FROM o ORDER BY id
SELECT concat_ws(' ', cust, amount, ship), strpos(cust, 'a'), translate(cust, 'aío', 'AI') FROM o ORDER BY id
SELECT format('%-6s|%5s|%L|%I', cust, qty, ship, 'a b') FROM o ORDER BY id
SELECT quote_literal(cust), quote_nullable(qty), starts_with(cust, 'A'), btrim('--a-', '-') FROM o ORDER BY id
SELECT split_part('a.b.c', '.', -1), to_hex(255), bit_length('ab'), md5(''), encode(sha256('a'), 'hex')
SELECT decode('aGk=', 'base64'), convert_from('\x6869', 'UTF8'), length('\x0001'::bytea)
SELECT cust NOT ILIKE 'a%', cust LIKE '_o', cust ~* 'MAR[ií]A$', cust NOT SIMILAR TO '(b|c)%' FROM o ORDER BY id
SELECT regexp_replace('2027-03-04', '(\d+)-(\d+)-(\d+)', '\3/\2/\1'), regexp_substr('ab12cd', '\d+'), regexp_instr('ab12', '\d')
SELECT w FROM regexp_split_to_table('a b  c', '\s+') w
SELECT (regexp_match(cust, '^(\w+)'))[1] FROM o ORDER BY id
SELECT date_trunc('quarter', placed), date_trunc('hour', placed), date_trunc('year', ship) FROM o ORDER BY id
SELECT extract(week FROM ship), extract(isoyear FROM ship), extract(hour FROM placed), date_part('dow', placed), extract(quarter FROM placed) FROM o ORDER BY id
SELECT ship - placed::date, ship + 7, ship - interval '1 year', placed + qty * interval '1 day' FROM o ORDER BY id
SELECT extract(epoch FROM ship - placed) / 3600 AS hours FROM o ORDER BY id
SELECT (date_trunc('month', ship) + interval '1 month - 1 day')::date FROM o ORDER BY id
SELECT to_char(placed, 'IYYY-IW'), to_char(placed, 'Dy, DDth FMMonth YYYY HH12:MI:SS am TZ'), to_char(ship, 'DDD J') FROM o ORDER BY id
SELECT to_timestamp('2027-03-04 05:06', 'YYYY-MM-DD HH24:MI'), to_date('20270304', 'YYYYMMDD')
SELECT placed AT TIME ZONE 'America/Los_Angeles', timezone('UTC', placed) FROM o ORDER BY id
SELECT date_bin('15 minutes', placed, '2000-01-01'), make_interval(days => qty), make_time(1, 2, 3.5), isfinite(ship) FROM o ORDER BY id
SELECT justify_days(interval '45 days'), justify_interval(interval '1 mon -1 hour'), interval '1 day' / 3, -interval '2 hours', extract(day FROM interval '40 days 3 hours')
SELECT (date '2027-01-01', date '2027-02-01') OVERLAPS (date '2027-01-15', date '2027-03-01')
SELECT current_date = now()::date, now() > placed - interval '100 years', pg_typeof(localtimestamp)::text FROM o ORDER BY id
SELECT d::date FROM generate_series('2027-01-31'::timestamp, '2027-04-30', '1 month') d
SELECT extract(year FROM age(timestamp '2027-05-01', ship)) FROM o ORDER BY id
SELECT date '2027-03-04' + time '05:06', '24:00'::time, 'epoch'::timestamptz, '2027-03-04T05:06:07.123456789Z'::timestamptz
SELECT doc -> 'n' -> 0, doc ->> 'ch', doc #> '{u}', (doc -> 'u' ->> 'vip')::bool, doc['u']['vip'] FROM o ORDER BY id
SELECT doc ?| ARRAY['n', 'z'], doc ?& ARRAY['ch'], doc <@ '{"ch":null,"x":1}', doc #- '{u,vip}', doc - ARRAY['ch', 'n'] FROM o ORDER BY id
SELECT jsonb_array_length(doc -> 'n'), jsonb_pretty(doc -> 'u'), jsonb_insert(doc, '{n,0}', '0') FROM o ORDER BY id
SELECT to_jsonb(o) - 'doc' FROM o ORDER BY id
SELECT jsonb_agg(jsonb_build_object('id', id, 'amt', amount) ORDER BY id), json_object_agg(id, cust ORDER BY id) FROM o
SELECT id, k, v FROM o, jsonb_each_text(doc) AS e(k, v) ORDER BY 1, 2
SELECT sum(value::int) FROM o, jsonb_array_elements_text(doc -> 'n')
SELECT json_build_array(1, 'a', NULL, true), array_to_json(tags), json_typeof('[]'), json_array_length('[1,[2]]') FROM o ORDER BY id
SELECT doc @? '$.n[*] ? (@ > 1)', jsonb_path_query_array(doc, '$.n[*]') FROM o ORDER BY id
SELECT * FROM json_to_record('{"a":1,"b":[1,2],"c":"x"}') AS r(a int, b int[], c text, d date)
SELECT 'gift' = ANY (tags), tags && '{new}', array_length(tags, 1), tags[1], array_to_string(tags, '/') FROM o ORDER BY id
SELECT t, count(*) FROM o, unnest(tags) t GROUP BY t ORDER BY t
SELECT string_to_array('a|b', '|') || 'c'::text, string_to_array('1,2', ',')::int[], array_agg(DISTINCT qty) FROM o
SELECT '1e3'::numeric, ' t '::boolean, 65::text || 'x', '12'::varchar(1), 1.5::text::float8, 12.7::int8
SELECT 'abc'::numeric -- fails: 22P02
SELECT rate::text, rate::numeric, amount::float8, amount::text, ship::timestamp, placed::time FROM o ORDER BY id
SELECT cust FROM o WHERE qty = '3'
SELECT 1 FROM o WHERE ship > 5 -- fails: 42883
SELECT cust, sum(amount) AS s FROM o GROUP BY cust HAVING sum(amount) > 10 OR cust IS NULL ORDER BY s DESC NULLS LAST
SELECT id, avg(amount) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM o ORDER BY id
SELECT id, sum(qty) OVER (ORDER BY placed RANGE BETWEEN interval '30 days' PRECEDING AND CURRENT ROW) FROM o ORDER BY id
SELECT max(placed) - min(placed), min(cust), max(code), max(tags), sum(qty), avg(qty), avg(rate) FROM o
SELECT count(*) FILTER (WHERE doc IS NOT NULL)::float / count(*), string_agg(id::text, ',' ORDER BY id) FROM o
SELECT id FROM o a WHERE EXISTS (SELECT 1 FROM o b WHERE b.amount > a.amount) OR id = (SELECT max(id) FROM o) ORDER BY id
SELECT x.* FROM (SELECT id, rank() OVER (ORDER BY amount DESC NULLS LAST) r FROM o) x WHERE r <= 2 ORDER BY r
WITH RECURSIVE t(n, p) AS (SELECT 1, '1'::text UNION ALL SELECT n + 1, p || '>' || n + 1 FROM t WHERE n < 3) SELECT * FROM t
WITH m AS (SELECT avg(amount) a FROM o) SELECT id, amount - a FROM o, m ORDER BY id
SELECT DISTINCT doc::json FROM o -- fails: 42883
SELECT id FROM o ORDER BY 'x' -- fails: 42601
SELECT cust FROM o GROUP BY id -- fails: 42803
SELECT "ID" FROM o -- fails: 42703
SELECT num_nonnulls(cust, ship, qty), ROW(1, 2) < ROW(1, 3), (1, 'a') IN ((1, 'a')) FROM o ORDER BY id
SELECT B'1010' & B'0110', 10::bit(4), B'11'::int, X'ff'::int
SELECT '6f1b0c52-9d3e-4a7b-8c21-00ab34cd56ef'::uuid::text, length(gen_random_uuid()::text)
SELECT 'a' < 'B', 'a' || NULL, 'a' || 1, 1 || 'a', NULL = NULL, '' IS NULL
SELECT INTERVAL '1' MONTH + DATE '2027-01-31', TIMESTAMP WITH TIME ZONE '2027-01-01 00:00 America/New_York', CAST('1 2:03' AS interval)
SELECT to_tsvector('a b')
SELECT relname, relkind, relnatts FROM pg_class WHERE relnamespace = current_schema()::regnamespace
SELECT attname, format_type(atttypid, atttypmod), attndims FROM pg_attribute WHERE attrelid = 'o'::regclass AND attnum > 0 ORDER BY attnum
SELECT column_name, data_type, character_maximum_length, numeric_scale, udt_name, is_identity, is_generated, is_updatable FROM information_schema.columns WHERE table_name = 'o' AND table_schema = current_schema ORDER BY ordinal_position
SELECT t.typname, e.typname FROM pg_type t JOIN pg_type e ON e.oid = t.typelem WHERE t.oid = 'text[]'::regtype
SELECT count(*) FROM pg_index WHERE indrelid = 'o'::regclass
SELECT pg_size_pretty(1536::bigint * 1024), pg_relation_size('o') >= 0, current_setting('server_version_num')::int / 10000
SELECT name, setting FROM pg_settings WHERE name IN ('max_identifier_length', 'DateStyle') ORDER BY 1
SELECT count(*) > 0 FROM pg_stat_activity WHERE pid = pg_backend_pid()
SELECT rolname = current_user, rolcanlogin FROM pg_roles WHERE rolname = session_user
SELECT has_database_privilege(current_database(), 'CONNECT'), pg_is_in_recovery(), obj_description('o'::regclass)
