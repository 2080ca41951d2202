CREATE INDEX CONCURRENTLY order_customer ON "Order" (customer);
