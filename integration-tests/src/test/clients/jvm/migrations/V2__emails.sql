ALTER TABLE customer ADD COLUMN email text;
UPDATE customer SET email = id || '@example.org';
ALTER TABLE customer ALTER COLUMN email SET NOT NULL;
ALTER TABLE customer ADD CONSTRAINT one_email UNIQUE (email);
ALTER TABLE "Order" ALTER COLUMN total TYPE numeric(10, 2);
ALTER TABLE "Order" RENAME COLUMN total TO amount;
