CREATE TABLE sales (
    id bigint, customer integer, qty integer, amount numeric(12,2), discount numeric(4,2), score float8, paid boolean,
    placed timestamp, zoned timestamptz, shipped timestamp, day date, day_text text, status text, country char(2),
    name text, email text, url text, phone text, qty_text text, note text, tags text[], props jsonb);
INSERT INTO sales
SELECT n, h % 100000, 1 + h % 20, (100 + h % 99900) * 0.01, h % 30 * 0.01, (1 + h % 99991)::float8 / 997, h % 3 > 0,
       placed, placed, placed + h % 9000 * interval '1 minute', placed::date, (date '2020-01-01' + (h % 1500)::int)::text,
       (ARRAY['new', 'paid', 'shipped', 'returned', 'lost'])[1 + h % 5], (ARRAY['DE', 'FR', 'US', 'JP'])[1 + h % 4],
       (ARRAY['ada', 'Grace', 'alan', 'Zoë', 'Edsger', 'barbara', 'Ken'])[1 + h % 7] || ' ' || substr(md5(n::text), 1, 7),
       'user' || h % 100000 || '@shop' || h % 50 || '.example',
       'https://www.site' || h % 200 || '.example/items/' || h % 5000 || '?source=' || h % 9,
       '(' || 200 + h % 700 || ') 555-' || 1000 + h % 9000, (h % 1000)::text,
       CASE WHEN h % 4 > 0 THEN '  left at door ' || h % 300 || ' ' END,
       ARRAY['t' || h % 7, 'u' || h % 11, 'v' || h % 13],
       ('{"n": ' || h % 1000000 || ', "os": "os' || h % 5 || '", "geo": {"city": "c' || h % 90 || '"}, "items": [1, ' || h % 9
           || '], "price": ' || h % 500 || '.25}')::jsonb
FROM (SELECT n, n * 2654435761 % 1000000007 AS h, timestamp '2022-01-01' + n * interval '47 seconds' AS placed
      FROM generate_series(1::bigint, {rows}) n) numbers
--------
-- Numbers
sum(amount)
sum(amount * qty)
sum(amount * (1 - discount))
sum(amount / qty)
sum(amount / nullif(qty - 1, 0))
sum(round(100.0 * qty / 7, 1))
sum(round(amount * 1.19, 2))
sum(round(amount / qty, 2))
sum(round(score::numeric, 2)) ==> sum(round(score, 2))
sum(floor(amount / 10) * 10)
sum(ceil(amount))
sum(abs(amount - 500))
sum(ln(amount))
sum(sqrt(amount))
sum(power(score, 2))
sum(ln(score))
sum(exp(score / 100))
sum(score / qty)
sum(score * qty + 1)
sum(amount::float8)
sum(amount::integer)
sum(round(score))
sum(customer / 100) ==> sum(customer // 100)
sum(customer % 7)
sum(greatest(qty, 10) - least(qty, 5))
sum(width_bucket(score, 0, 101, 10)) ==> sum(floor(score / 10.1) + 1)
sum(CASE WHEN paid THEN amount ELSE 0 END)
sum(coalesce(nullif(discount, 0), 1))
sum(paid::integer)
sum(qty_text::integer)
sum(qty_text::numeric) ==> sum(qty_text::decimal(18,3))
-- Aggregates and windows
avg(amount)
avg(qty)
stddev(amount)
stddev(score)
corr(score, qty)
count(DISTINCT customer)
sum(amount) FILTER (WHERE status = 'paid')
percentile_cont(0.5) WITHIN GROUP (ORDER BY score)
percentile_disc(0.9) WITHIN GROUP (ORDER BY amount)
mode() WITHIN GROUP (ORDER BY id % 7 / 2 * (id % 2)) ==> mode(id % 7 // 2 * (id % 2))
SELECT sum(a) FROM (SELECT avg(amount) AS a FROM sales GROUP BY id % 1000000) s
SELECT sum(length(a)) FROM (SELECT string_agg(status, ',' ORDER BY id) AS a FROM sales GROUP BY customer) s
SELECT sum(cardinality(a)) FROM (SELECT array_agg(qty) AS a FROM sales GROUP BY customer) s ==> SELECT sum(len(a)) FROM (SELECT list(qty) AS a FROM sales GROUP BY customer) s
SELECT count(a) FROM (SELECT jsonb_agg(qty) AS a FROM sales GROUP BY customer) s ==> SELECT count(a) FROM (SELECT to_json(list(qty)) AS a FROM sales GROUP BY customer) s
SELECT sum(a) FROM (SELECT avg(amount) OVER (PARTITION BY customer) AS a FROM sales) s
SELECT sum(a) FROM (SELECT sum(amount) OVER (PARTITION BY customer ORDER BY id) AS a FROM sales) s
SELECT sum(a) FROM (SELECT amount / sum(amount) OVER (PARTITION BY day) AS a FROM sales) s
SELECT sum(a) FROM (SELECT row_number() OVER (PARTITION BY customer ORDER BY placed) AS a FROM sales) s
SELECT count(a) FROM (SELECT placed - lag(placed) OVER (PARTITION BY customer ORDER BY placed) AS a FROM sales) s
SELECT sum(qty) FROM (SELECT DISTINCT ON (customer) qty FROM sales ORDER BY customer, placed DESC) s
-- Dates and times
max(date_trunc('month', placed))
max(date_trunc('week', day))
max(date_trunc('day', zoned))
max(date_trunc('hour', zoned))
max(date_bin('15 minutes', placed, '2020-01-01')) ==> max(time_bucket(INTERVAL 15 MINUTE, placed))
max(placed::date)
max(zoned::date)
max(placed::time)
max(zoned AT TIME ZONE 'Europe/Berlin')
sum(extract(year FROM placed))
sum(extract(dow FROM day))
sum(extract(hour FROM zoned))
sum(date_part('month', placed))
sum(extract(epoch FROM shipped - placed))
sum(floor(extract(epoch FROM placed) / 3600) * 3600)
sum(shipped::date - day)
max(shipped - placed)
max(placed + interval '1 month')
max(zoned - interval '7 days')
max(placed + qty * interval '1 day')
max(day + qty)
sum(extract(year FROM age(shipped, timestamp '1990-05-17')))
max(to_char(placed, 'YYYY-MM')) ==> max(strftime(placed, '%Y-%m'))
max(to_char(day, 'Dy DD Mon YYYY')) ==> max(strftime(day, '%a %d %b %Y'))
max(to_char(zoned, 'YYYY-MM-DD HH24:MI:SS')) ==> max(strftime(zoned, '%Y-%m-%d %H:%M:%S'))
max(to_date(day_text, 'YYYY-MM-DD')) ==> max(strptime(day_text, '%Y-%m-%d')::date)
max(day_text::date)
max(day::text)
max(to_timestamp(1600000000 + id))
max(make_date(2000 + qty, 1 + qty % 12, 1))
count(*) FILTER (WHERE placed BETWEEN '2022-01-10' AND '2022-06-01')
SELECT sum(qty) FROM sales WHERE placed::date = '2022-01-01'
SELECT sum(qty) FROM sales WHERE date_trunc('month', placed) = '2022-01-01'
SELECT sum(qty) FROM sales WHERE extract(year FROM placed) = 2022
SELECT sum(qty) FROM sales WHERE zoned::date = '2022-01-01'
-- Text
max(lower(name))
max(upper(name))
max(initcap(name)) ==> max(upper(name[1]) || lower(name[2:]))
sum(length(url))
max(trim(note))
max(coalesce(note, 'none'))
max(name || ' <' || email || '>')
max(concat(status, '-', customer))
max(concat_ws(', ', name, note, status))
max(format('%s: %s', status, qty)) ==> max(format('{}: {}', status, qty))
max(substring(email FROM 5 FOR 4))
max(left(name, 3))
max(right(phone, 4))
max(split_part(email, '@', 2))
max(replace(url, 'https://', ''))
max(translate(phone, '() -', ''))
max(lpad(customer::text, 8, '0'))
sum(position('@' IN email))
max(reverse(email))
max(md5(email))
max(amount::text)
max(to_char(amount, 'FM999,990.00')) ==> max(format('{:,.2f}', amount))
count(*) FILTER (WHERE url LIKE '%items/12%')
count(*) FILTER (WHERE name ILIKE '%grace%')
count(*) FILTER (WHERE status IN ('paid', 'shipped'))
count(*) FILTER (WHERE country = 'DE')
count(*) FILTER (WHERE email ~ '^user[0-9]+@shop1') ==> count(*) FILTER (WHERE regexp_matches(email, '^user[0-9]+@shop1'))
max(regexp_replace(phone, '\D', '', 'g'))
max(regexp_replace(email, '^(.*)@(.*)$', '\2/\1'))
max(regexp_replace(url, '^https?://(?:www\.)?([^/]+)/.*$', '\1'))
max(substring(url FROM 'source=(\d+)')) ==> max(regexp_extract(url, 'source=(\d+)', 1))
max((regexp_match(url, 'items/(\d+)'))[1]) ==> max(regexp_extract(url, 'items/(\d+)', 1))
sum(cardinality(regexp_split_to_array(name, '\s+'))) ==> sum(len(regexp_split_to_array(name, '\s+')))
-- Arrays
max(tags[2])
sum(array_length(tags, 1))
count(*) FILTER (WHERE 't3' = ANY (tags))
count(*) FILTER (WHERE tags @> ARRAY['t3'])
count(*) FILTER (WHERE tags && ARRAY['t3', 'u5'])
max(array_to_string(tags, ','))
max((string_to_array(url, '/'))[4])
SELECT tag, sum(qty) FROM sales, unnest(tags) AS tag GROUP BY 1 ORDER BY 1 ==> SELECT tag, sum(qty) FROM (SELECT unnest(tags) AS tag, qty FROM sales) GROUP BY 1 ORDER BY 1
SELECT max(tag), sum(place) FROM sales CROSS JOIN LATERAL unnest(tags) WITH ORDINALITY AS t (tag, place) ==> SELECT max(tag), sum(place) FROM (SELECT unnest(tags) AS tag, generate_subscripts(tags, 1) AS place FROM sales)
-- JSON
max(props ->> 'os')
sum((props ->> 'n')::integer)
sum((props ->> 'price')::numeric) ==> sum((props ->> 'price')::decimal(18,3))
max(props -> 'geo' ->> 'city')
max(props #>> '{geo,city}') ==> max(props ->> '$.geo.city')
count(*) FILTER (WHERE props @> '{"os": "os1"}') ==> count(*) FILTER (WHERE json_contains(props, '{"os": "os1"}'))
count(*) FILTER (WHERE props ? 'geo') ==> count(*) FILTER (WHERE json_exists(props, 'geo'))
sum(jsonb_array_length(props -> 'items')) ==> sum(json_array_length(props, 'items'))
max(jsonb_typeof(props -> 'n')) ==> max(json_type(props, 'n'))
count(jsonb_build_object('id', id, 'status', status, 'amount', amount)) ==> count(json_object('id', id, 'status', status, 'amount', amount))
count(to_jsonb(tags)) ==> count(to_json(tags))
SELECT max(item) FROM sales, jsonb_array_elements_text(props -> 'items') AS item ==> SELECT max(item) FROM (SELECT unnest(props ->> '$.items[*]') AS item FROM sales)
