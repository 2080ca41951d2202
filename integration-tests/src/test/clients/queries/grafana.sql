== connect
-- a ping holds only a comment
;
SELECT current_setting('server_version_num')::int / 100 AS version;
SELECT extversion FROM pg_extension WHERE extname = 'timescaledb';

== query builder
SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'sales', 'pg_catalog') ORDER BY schema_name;
SELECT CASE WHEN quote_ident(table_schema) IN (
        SELECT CASE WHEN trim(path[n]) = '"$user"' THEN user ELSE trim(path[n]) END
        FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
            array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS n,
            string_to_array(current_setting('search_path'), ',') path)
    THEN quote_ident(table_name) ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END AS "table"
FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('pg_catalog', 'information_schema')
ORDER BY CASE WHEN table_schema IN (SELECT trim(path[2]) FROM string_to_array(current_setting('search_path'), ',') path) THEN 0 ELSE 1 END, 1;
SELECT quote_ident(column_name) AS "column", data_type FROM information_schema.columns
WHERE CASE array_length(parse_ident('sales.orders'), 1) WHEN 2
    THEN quote_ident(table_schema) = (parse_ident('sales.orders'))[1] AND quote_ident(table_name) = (parse_ident('sales.orders'))[2]
    ELSE quote_ident(table_name) = 'sales.orders' END;
SELECT DISTINCT quote_literal(status) FROM sales.orders WHERE status IS NOT NULL ORDER BY 1 LIMIT 100;

== time macros
SELECT floor(extract(epoch FROM placed) / 300) * 300 AS "time", status AS metric, avg(total) AS value FROM sales.orders
WHERE placed BETWEEN '2023-12-01T00:00:00.123456789Z' AND '2024-12-01T10:00:00Z' GROUP BY 1, 2 ORDER BY 1, 2;
SELECT extract(epoch FROM shipped) AS "time", weight FROM sales.orders WHERE shipped >= '2024-01-01T00:00:00.5Z' ORDER BY 1;
SELECT floor((seconds) / 3600) * 3600 AS "time", max(weight) FROM sales.orders WHERE seconds >= 1700000000 AND seconds <= 1800000000 GROUP BY 1 ORDER BY 1;
SELECT floor(extract(epoch FROM placed) / 0.500) * 0.500 AS time, count(*) FROM sales.orders GROUP BY 1 ORDER BY 1;

== panels and variables
SELECT name AS __text, id AS __value FROM sales.customers WHERE name IN ('Bjørn', 'Ada O''Neil') OR name ~ '^(x|y)$' ORDER BY 1;
SELECT placed AS time, shipped AS timeend, status AS text, concat_ws(',', status, quantity) AS tags FROM sales.orders ORDER BY 1;
SELECT placed time, (weight - lag(weight) OVER w) / extract(epoch FROM placed - lag(placed) OVER w) AS rate FROM sales.orders WINDOW w AS (ORDER BY placed) ORDER BY 1;
SELECT day AS time, count(id) FROM generate_series('2023-12-30T00:00:00Z'::timestamptz, '2024-01-02T00:00:00Z', '1d') day
LEFT JOIN sales.orders ON date_bin('1 day', placed, '2000-01-01') = day GROUP BY 1 ORDER BY 1;
