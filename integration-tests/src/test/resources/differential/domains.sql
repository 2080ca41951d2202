CREATE DOMAIN positive AS int DEFAULT 1 NOT NULL CHECK (VALUE > 0)
CREATE DOMAIN code varchar(3) CONSTRAINT capitals CHECK (VALUE ~ '^[A-Z]+$')
CREATE TABLE basket (amount positive, item code)
INSERT INTO basket VALUES (2, 'AB'), (DEFAULT, NULL)
INSERT INTO basket VALUES (0, 'AB') -- fails: 23514
INSERT INTO basket VALUES (NULL, 'AB') -- fails: 23502
INSERT INTO basket VALUES (1, 'ABCD') -- fails: 22001
UPDATE basket SET item = lower(item) -- fails: 23514
SELECT amount, item, amount - 5, 3::positive FROM basket ORDER BY 1
SELECT (amount - 5)::positive FROM basket -- fails: 23514
SELECT column_name, data_type, domain_name, is_nullable, character_maximum_length FROM information_schema.columns WHERE table_name = 'basket' AND table_schema = current_schema ORDER BY ordinal_position
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'basket'::regclass AND attnum > 0 ORDER BY attnum
SELECT typtype, typnotnull, typdefault, format_type(typbasetype, typtypmod), conname, pg_get_constraintdef(c.oid) FROM pg_type t JOIN pg_constraint c ON contypid = t.oid WHERE t.oid IN ('positive'::regtype, 'code'::regtype) ORDER BY conname
ALTER DOMAIN positive ADD CHECK (VALUE > 1) -- fails: 23514
ALTER DOMAIN positive ADD CONSTRAINT small CHECK (VALUE < 10)
INSERT INTO basket VALUES (10) -- fails: 23514
ALTER DOMAIN positive DROP CONSTRAINT small
ALTER DOMAIN positive SET DEFAULT 10
ALTER DOMAIN code SET NOT NULL -- fails: 23502
ALTER TABLE basket ADD more positive
ALTER TABLE basket ADD bad code DEFAULT 'x' -- fails: 23514
SELECT * FROM basket ORDER BY 1
DROP DOMAIN positive -- fails: 2BP01
DROP DOMAIN positive CASCADE
SELECT * FROM basket ORDER BY 1
