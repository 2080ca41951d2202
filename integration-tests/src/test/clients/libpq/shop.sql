-- A small application's database, which several jobs start from.
CREATE SCHEMA sales;
COMMENT ON SCHEMA sales IS 'What was sold';
CREATE TABLE customers (
    id serial PRIMARY KEY,
    email varchar(40) NOT NULL UNIQUE,
    name text,
    country char(2) DEFAULT 'NO',
    active boolean NOT NULL DEFAULT true,
    credit numeric(8,2) DEFAULT 0 CHECK (credit >= 0),
    tags text[] DEFAULT '{}',
    profile jsonb,
    joined timestamptz DEFAULT now()
);
COMMENT ON TABLE customers IS 'People who''ve bought';
COMMENT ON COLUMN customers.email IS 'For receipts';
CREATE TABLE sales.orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer int NOT NULL REFERENCES customers ON DELETE CASCADE,
    placed date DEFAULT CURRENT_DATE,
    status varchar(10) DEFAULT 'new' CHECK (status IN ('new', 'paid', 'sent')),
    total numeric(10,2)
);
CREATE INDEX orders_by_day ON sales.orders (placed DESC, customer) WHERE total > 0;
CREATE UNIQUE INDEX customers_lower_email ON customers (lower(email));
COMMENT ON INDEX sales.orders_by_day IS 'For reports';
CREATE TABLE sales."Order Lines" (
    "Order" bigint REFERENCES sales.orders,
    line smallint,
    "select" text,
    PRIMARY KEY ("Order", line)
);
CREATE TABLE samples (
    small int2, big int8, single float4, double float8, exact numeric, bytes bytea, id uuid, clock time,
    moment timestamp(3), span interval, document json, numbers int[]
);
CREATE TABLE unused (n int);
CREATE SEQUENCE tickets START 100 INCREMENT 5;
CREATE VIEW sales.totals AS
    SELECT c.name, count(*) AS orders, sum(o.total) AS total
    FROM customers c JOIN sales.orders o ON o.customer = c.id
    WHERE o.status IN ('new', 'paid') AND c.email LIKE '%@%' GROUP BY c.name;
COMMENT ON VIEW sales.totals IS 'By customer';
CREATE VIEW best AS SELECT * FROM sales.totals WHERE total > 10;

INSERT INTO customers (email, name, credit, tags, profile, joined) VALUES
    ('ann@example.com', 'Ann', 10.5, '{new,"two words"}', '{"a": [1, null]}', '2024-02-29 12:00:00.123456+01'),
    ('bo@example.com', E'Bø\t"O''Neil"\\\nJr', 0, '{}', 'null', '1999-12-31 23:59:59+00'),
    ('cy@example.com', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sales.orders (customer, placed, total)
    SELECT 1 + n % 3, date '2024-01-01' + n, n * 1.25 FROM generate_series(1, 250) n ORDER BY n;
INSERT INTO sales."Order Lines" VALUES (1, 1, 'tea'), (1, 2, ''), (2, 1, NULL);
INSERT INTO samples VALUES
    (-32768, 9223372036854775807, 1.5, 0.1, 12345.678, '\x00ff5c', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '23:59:59.5',
     '2024-01-02 03:04:05.678', '1 year 2 days 03:00', '{"b":  1}', '{1,NULL,3}'),
    (0, 0, 'NaN', '-Infinity', 0, '', NULL, '00:00', 'infinity', '0', '[]', '{}'),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT nextval('tickets');
CREATE MATERIALIZED VIEW sales.monthly AS
    SELECT date_trunc('month', placed)::date AS month, count(*) AS orders FROM sales.orders GROUP BY 1;
