-- Runs in PostgreSQL. The variables host, port, database, user and password lead to the server under test.
CREATE EXTENSION postgres_fdw;
CREATE SERVER lake FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :'host', port :'port', dbname :'database');
CREATE USER MAPPING FOR CURRENT_USER SERVER lake OPTIONS (user :'user', password :'password');
CREATE SCHEMA sales;
\echo == import the schema
IMPORT FOREIGN SCHEMA public FROM SERVER lake INTO public;
IMPORT FOREIGN SCHEMA sales EXCEPT (monthly) FROM SERVER lake INTO sales;
\det *.*
\d customers
\d samples
\d sales."Order Lines"
\echo == read and filter
SELECT * FROM customers ORDER BY id;
SELECT * FROM samples ORDER BY small;
SELECT * FROM best ORDER BY name;
SELECT id FROM customers WHERE email LIKE 'a%' OR name IS NULL OR 'new' = ANY (tags) OR profile ? 'a' ORDER BY 1;
SELECT id, total FROM sales.orders WHERE id IN (1, 5, 9) AND placed > '2024-01-03' AND status <> 'sent' ORDER BY total DESC LIMIT 2;
SELECT count(*) FROM sales.orders WHERE random() < 2;
SELECT count(*) FROM (SELECT FROM sales.orders OFFSET 0) o;
\echo == join and aggregate
SELECT c.email, count(*), sum(total), avg(total) FROM customers c JOIN sales.orders o ON o.customer = c.id GROUP BY 1 ORDER BY 1;
SELECT o.id, l FROM sales.orders o LEFT JOIN sales."Order Lines" l ON l."Order" = o.id WHERE o.id < 4 ORDER BY 1, line;
CREATE TABLE wanted AS SELECT generate_series(1, 3) AS id;
SELECT id, (SELECT max(total) FROM sales.orders WHERE customer = w.id) FROM wanted w ORDER BY id;
\echo == ANALYZE
ANALYZE sales.orders;
SELECT reltuples FROM pg_class WHERE oid = 'sales.orders'::regclass;
\echo == write
INSERT INTO unused SELECT generate_series(1, 5) RETURNING n;
ALTER SERVER lake OPTIONS (ADD batch_size '10');
INSERT INTO unused SELECT generate_series(6, 8);
UPDATE unused SET n = n * 10 WHERE n = 1 RETURNING n;
DELETE FROM unused WHERE n = 8;
BEGIN;
SAVEPOINT s;
DELETE FROM unused;
ROLLBACK TO s;
COMMIT;
TABLE unused ORDER BY n;
\echo == write by a local condition
UPDATE unused u SET n = -n FROM wanted w WHERE w.id = u.n;
DELETE FROM unused WHERE n > 5 AND random() < 2;
TABLE unused ORDER BY n;
\echo == TRUNCATE
TRUNCATE unused;
TABLE unused;
\echo == use_remote_estimate
ALTER SERVER lake OPTIONS (ADD use_remote_estimate 'true');
SELECT count(*) FROM customers c JOIN sales.orders o ON o.customer = c.id JOIN wanted w ON w.id = c.id WHERE total > 100;
