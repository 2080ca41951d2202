\echo == listing relations
\d
\dt
\dt sales.*
\dv *.best
\dm sales.*
\di
\ds
\dE
\dP
\dn+
\echo == describing tables
\d customers
\d+ customers
\d+ sales.orders
\d sales."Order Lines"
\d+ samples
\d missing
\echo == describing indexes and sequences
\d customers_pkey
\d+ sales.orders_by_day
\d customers_id_seq
\d sales.orders_id_seq
\d tickets
\d sales.monthly
\echo == views
\d best
\sv best
\echo == functions, types and operators
\df
\df pg_catalog.lower
\dT
\dD
\dC uuid
\dO
\dA
\echo == built-in objects
\dtS pg_class
\d pg_catalog.pg_namespace
\da pg_catalog.bool_*
\dT pg_catalog.int4
\do pg_catalog.^
\db
\echo == other listings
\dp
\ddp
\dd
\drds
\dy
\des
\det
\dew
\deu
\dRp
\dRs
\dX
\dl
\dc
\dconfig DateStyle
\encoding
\echo == sizes, roles and databases
\o /dev/null
\dt+
\di+
\dv+
\l
\l+
\du
\du+
\dx
\dL
\db+ pg_default
\dconfig
\dconfig+ work_mem
\df+ pg_catalog.lower
\dT+ pg_catalog.int4
\d+ best
\d+ sales.monthly
\dF
\z
\o
\echo == variables and output
SELECT count(*) AS n, max(email) AS last FROM customers \gset
SELECT :n AS n, :'last' AS last \gx
SELECT id, email, credit, tags, joined, credit * 2 AS twice FROM customers \gdesc
SELECT format('SELECT count(*) FROM %I', relname) FROM pg_class WHERE relname IN ('samples', 'unused') ORDER BY 1 \gexec
SELECT customer, extract(quarter FROM placed) AS q, count(*) FROM sales.orders GROUP BY 1, 2 ORDER BY 1, 2 \crosstabview
SELECT 1 AS a \; SELECT 2 AS b;
UPDATE customers SET active = false WHERE id > 1;
\echo :ROW_COUNT :ERROR :SQLSTATE
SELECT nothing FROM customers;
\echo :ERROR :LAST_ERROR_SQLSTATE
\connect
\echo == copy
\copy customers TO 'customers.csv' CSV HEADER
CREATE TABLE copied (LIKE customers);
\copy copied FROM 'customers.csv' WITH (FORMAT csv, HEADER)
\copy customers TO 'customers.bin' BINARY
\copy copied FROM 'customers.bin' BINARY
\copy copied (id, email, active) FROM stdin DELIMITER '|' NULL ''
7|x|t
\.
\copy copied (id, email, active) FROM PROGRAM 'echo eight,y,t' CSV
\copy (SELECT * FROM copied ORDER BY id) TO stdout
\echo == ON_ERROR_ROLLBACK
\set ON_ERROR_ROLLBACK on
BEGIN;
CREATE TABLE kept (n int PRIMARY KEY);
INSERT INTO kept VALUES (1);
INSERT INTO kept VALUES (1);
SELECT 1 / (n - 1) FROM kept;
INSERT INTO kept VALUES (2);
SELEC;
UPDATE kept SET n = 3 WHERE n = 2;
COMMIT;
\set ON_ERROR_ROLLBACK off
TABLE kept ORDER BY n;
\echo == FETCH_COUNT
\set FETCH_COUNT 4
SELECT id, total FROM sales.orders WHERE id < 11 ORDER BY id;
VALUES (1), (2);
SELECT id FROM sales.orders WHERE false;
\unset FETCH_COUNT
\echo == AUTOCOMMIT off
\set AUTOCOMMIT off
DELETE FROM kept;
ROLLBACK;
SELECT count(*) FROM kept;
COMMIT;
\echo == a shell command
\! pg_dump --table customers | grep -v restrict | grep -v ^--
