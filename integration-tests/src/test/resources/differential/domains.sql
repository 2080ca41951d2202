CREATE DOMAIN positive AS int DEFAULT 1 NOT NULL CHECK (VALUE > 0)
CREATE DOMAIN code varchar(3) CONSTRAINT capitals CHECK (VALUE ~ '^[A-Z]+$')
CREATE TABLE basket (amount positive, item code)
INSERT INTO basket VALUES (2, 'AB'), (DEFAULT, NULL)
INSERT INTO basket VALUES (0, 'AB')
INSERT INTO basket VALUES (NULL, 'AB')
INSERT INTO basket VALUES (1, 'ABCD')
UPDATE basket SET item = lower(item)
SELECT amount, item, amount - 5, 3::positive FROM basket ORDER BY 1
SELECT (amount - 5)::positive FROM basket
SELECT column_name, data_type, domain_name, is_nullable, character_maximum_length FROM information_schema.columns WHERE table_name = 'basket' AND table_schema = current_schema ORDER BY ordinal_position
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'basket'::regclass AND attnum > 0 ORDER BY attnum
SELECT typtype, typnotnull, typdefault, format_type(typbasetype, typtypmod), conname, pg_get_constraintdef(c.oid) FROM pg_type t JOIN pg_constraint c ON contypid = t.oid WHERE t.oid IN ('positive'::regtype, 'code'::regtype) ORDER BY conname
ALTER DOMAIN positive ADD CHECK (VALUE > 1)
ALTER DOMAIN positive ADD CONSTRAINT small CHECK (VALUE < 10)
INSERT INTO basket VALUES (10)
ALTER DOMAIN positive DROP CONSTRAINT small
ALTER DOMAIN positive SET DEFAULT 10
ALTER DOMAIN code SET NOT NULL
ALTER TABLE basket ADD more positive
ALTER TABLE basket ADD bad code DEFAULT 'x'
SELECT * FROM basket ORDER BY 1
DROP DOMAIN positive
DROP DOMAIN positive CASCADE
SELECT * FROM basket ORDER BY 1
