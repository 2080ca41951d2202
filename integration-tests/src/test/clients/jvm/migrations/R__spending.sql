CREATE OR REPLACE VIEW spending AS SELECT name, count(*) AS orders FROM customer c JOIN "Order" o ON o.customer = c.id GROUP BY name;
