-- Everything that shop.sql made, as a user would check it after a move.
SELECT * FROM customers ORDER BY id;
SELECT count(*), md5(string_agg(o::text, '' ORDER BY id)) FROM sales.orders o;
SELECT * FROM sales."Order Lines" ORDER BY 1, 2;
SELECT * FROM samples ORDER BY small;
SELECT * FROM best ORDER BY name;
SELECT * FROM sales.monthly ORDER BY month;
SELECT schemaname, sequencename, increment_by, last_value FROM pg_sequences ORDER BY 1, 2;
\d customers
\d sales.orders
\d sales."Order Lines"
\d samples
SELECT c.oid::regclass::text, objsubid, description FROM pg_description JOIN pg_class c ON c.oid = objoid
    WHERE classoid = 'pg_class'::regclass ORDER BY 1, 2;
SELECT obj_description('sales'::regnamespace, 'pg_namespace');
