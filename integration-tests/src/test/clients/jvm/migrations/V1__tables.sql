CREATE TABLE customer (id bigserial PRIMARY KEY, name varchar(${name_length}) NOT NULL, created timestamptz DEFAULT now());
CREATE TABLE "Order" (id serial PRIMARY KEY, customer bigint NOT NULL REFERENCES customer, total int);
CREATE SEQUENCE invoice_number START 1000;
INSERT INTO customer (name) VALUES ('Ada'), ('Bo; O''Neil');
INSERT INTO "Order" (customer, total) VALUES (1, 10), (2, 25);
