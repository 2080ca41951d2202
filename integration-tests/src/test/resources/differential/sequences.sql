-- Options and their defaults
CREATE SEQUENCE plain
CREATE SEQUENCE plain -- fails: 42P07
CREATE SEQUENCE IF NOT EXISTS plain
CREATE SEQUENCE down AS smallint INCREMENT BY -3
CREATE SEQUENCE ring MINVALUE 2 MAXVALUE 4 START WITH 3 CYCLE
CREATE SEQUENCE edge START 9223372036854775806 NO CYCLE NO MINVALUE NO MAXVALUE
SELECT sequencename, data_type, start_value, min_value, max_value, increment_by, cycle, cache_size, last_value FROM pg_sequences WHERE schemaname = current_schema() ORDER BY 1
SELECT sequence_name, data_type, numeric_precision, start_value, increment, cycle_option FROM information_schema.sequences WHERE sequence_schema = current_schema() ORDER BY 1
SELECT relkind, relnatts, reltype, relpersistence, relam, relhasrules FROM pg_class WHERE oid = 'plain'::regclass
CREATE SEQUENCE bad INCREMENT 0 -- fails: 22023
CREATE SEQUENCE bad AS text -- fails: 22023
CREATE SEQUENCE bad AS smallint MAXVALUE 40000 -- fails: 22023
CREATE SEQUENCE bad MINVALUE 5 MAXVALUE 5 -- fails: 22023
CREATE SEQUENCE bad START 0 -- fails: 22023
CREATE SEQUENCE bad CACHE 0 -- fails: 22023
CREATE SEQUENCE bad START 1 START 2 -- fails: 42601
CREATE SEQUENCE bad START 9223372036854775808 -- fails: 22003
-- The functions
SELECT currval('plain') -- fails: 55000
SELECT lastval() -- fails: 55000
SELECT last_value, is_called FROM plain
SELECT nextval('plain'), nextval('plain'), currval('plain'), lastval()
SELECT last_value, is_called FROM plain
SELECT nextval('plain') FROM generate_series(1, 3)
SELECT nextval('plain')::int, 'n' || nextval('plain'), lpad(nextval('plain')::text, 4, '0'), nextval('plain') % 100, nextval('plain') / 1
SELECT count(DISTINCT n), min(n), max(n) FROM (SELECT nextval('plain') AS n FROM generate_series(1, 20000)) AS many
SELECT nextval('ring') FROM generate_series(1, 5)
SELECT nextval(name::regclass) FROM (VALUES ('down'), ('down'), (NULL)) AS v (name)
SELECT nextval('edge'), nextval('edge')
SELECT nextval('edge') -- fails: 2200H
SELECT setval('plain', 50), currval('plain'), nextval('plain')
SELECT setval('plain', 7, false), currval('plain'), nextval('plain')
SELECT setval('ring', 5) -- fails: 22003
SELECT nextval('missing') -- fails: 42P01
SELECT nextval('pg_class') -- fails: 42809
SELECT nextval('plain'), g FROM generate_series(1, 4) AS g ORDER BY g DESC LIMIT 3
SELECT *, 'n' || nextval('plain') FROM (VALUES (2.5), (1.5)) AS v (n) ORDER BY n
SELECT count(*) FROM (SELECT nextval('plain') FROM generate_series(1, 5)) AS unread
SELECT nextval('plain') FROM generate_series(1, 2) ORDER BY 1 DESC
SELECT attname, atttypid, attnotnull FROM pg_attribute WHERE attrelid = 'plain'::regclass AND attnum > 0 ORDER BY attnum
SELECT has_sequence_privilege('plain', 'USAGE')
DISCARD SEQUENCES
SELECT currval('plain') -- fails: 55000
-- ALTER SEQUENCE
ALTER SEQUENCE plain INCREMENT BY 10 MAXVALUE 1000
SELECT nextval('plain'), nextval('plain')
ALTER SEQUENCE plain MAXVALUE 20 -- fails: 22023
ALTER SEQUENCE plain RESTART
SELECT currval('plain'), nextval('plain')
ALTER SEQUENCE plain RESTART WITH 2000 -- fails: 22023
ALTER SEQUENCE down AS integer
SELECT seqtypid::regtype, seqmin, seqmax FROM pg_sequence WHERE seqrelid = 'down'::regclass
ALTER SEQUENCE down SET LOGGED
ALTER SEQUENCE IF EXISTS missing RESTART
COMMENT ON SEQUENCE plain IS 'counts'
ALTER SEQUENCE plain RENAME TO renamed
SELECT nextval('renamed'), obj_description('renamed'::regclass, 'pg_class')
-- Transactions
BEGIN
SELECT nextval('renamed')
ALTER SEQUENCE renamed RESTART WITH 500
SELECT nextval('renamed')
CREATE SEQUENCE fresh
CREATE VIEW ticket AS SELECT nextval('fresh') AS number
SELECT nextval('fresh')
ROLLBACK
SELECT nextval('renamed')
BEGIN
CREATE SEQUENCE fresh
CREATE VIEW ticket AS SELECT nextval('fresh') AS number
SELECT nextval('fresh')
SAVEPOINT s
DROP SEQUENCE renamed
ROLLBACK TO s
SELECT currval('fresh'), nextval('fresh')
COMMIT
SELECT number FROM ticket
DROP VIEW ticket
DROP SEQUENCE fresh
SELECT lastval() -- fails: 55000
CREATE SEQUENCE fresh
SELECT nextval('fresh')
CREATE TEMP SEQUENCE scratch START 5
BEGIN READ ONLY
SELECT nextval('scratch'), setval('scratch', 9), nextval('scratch')
SELECT nextval('fresh') -- fails: 25006
ROLLBACK
DROP SEQUENCE scratch, fresh
-- Serial and identity columns
CREATE TABLE item (id serial, small smallserial, big bigint GENERATED ALWAYS AS IDENTITY (START WITH 100 INCREMENT BY 5), note text)
SELECT column_name, data_type, column_default, is_nullable, is_identity, identity_generation, identity_start, identity_increment FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = 'item' ORDER BY ordinal_position
SELECT objid::regclass, refobjsubid, deptype FROM pg_depend WHERE classid = 'pg_class'::regclass AND refobjid = 'item'::regclass AND deptype IN ('a', 'i') AND refobjsubid > 0 ORDER BY 2
SELECT pg_get_serial_sequence('item', 'id'), pg_get_serial_sequence('item', 'big'), pg_get_serial_sequence('item', 'note')
CREATE TABLE bad (id serial DEFAULT 1) -- fails: 42601
CREATE TABLE bad (id text GENERATED ALWAYS AS IDENTITY) -- fails: 22023
CREATE TABLE bad (id serial[]) -- fails: 0A000
CREATE TABLE bad (id serial NULL) -- fails: 42601
CREATE TABLE bad (id serial GENERATED ALWAYS AS IDENTITY) -- fails: 42601
DROP SEQUENCE item_id_seq -- fails: 2BP01
DROP SEQUENCE item_big_seq -- fails: 2BP01
DROP TABLE item_id_seq -- fails: 42809
ALTER SEQUENCE item_id_seq RENAME TO numbers
ALTER TABLE item RENAME id TO number
ALTER TABLE item RENAME TO thing
SELECT pg_get_serial_sequence('thing', 'number'), pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'thing'::regclass AND adnum = 1
ALTER TABLE thing ALTER big SET GENERATED BY DEFAULT SET INCREMENT BY 2 RESTART WITH 7
SELECT nextval('item_big_seq'), nextval('item_big_seq'), nextval('numbers')
TRUNCATE thing RESTART IDENTITY
SELECT nextval('item_big_seq'), nextval('numbers')
ALTER TABLE thing ALTER big SET DEFAULT 1 -- fails: 42601
ALTER TABLE thing ALTER big DROP NOT NULL -- fails: 42601
ALTER TABLE thing ALTER big DROP IDENTITY
ALTER TABLE thing ALTER big DROP IDENTITY -- fails: 55000
ALTER TABLE thing ALTER big DROP IDENTITY IF EXISTS
ALTER TABLE thing ALTER note ADD GENERATED ALWAYS AS IDENTITY -- fails: 22023
ALTER TABLE thing ALTER big ADD GENERATED ALWAYS AS IDENTITY (SEQUENCE NAME given START WITH 3)
ALTER TABLE thing DROP small
ALTER SEQUENCE ring OWNED BY thing.note
ALTER SEQUENCE given OWNED BY NONE -- fails: 0A000
CREATE TABLE guest (id bigint DEFAULT nextval('numbers'))
DROP TABLE thing -- fails: 2BP01
DROP TABLE thing CASCADE
SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind = 'S' ORDER BY 1
SELECT count(*) FROM pg_attrdef WHERE adrelid = 'guest'::regclass
CREATE TABLE a_table_whose_name_is_very_long_and_goes_on_and_on (a_column_whose_name_is_also_far_too_long serial)
SELECT pg_get_serial_sequence('a_table_whose_name_is_very_long_and_goes_on_and_on', 'a_column_whose_name_is_also_far_too_long')
-- Advisory locks in one session
SELECT hashtext(left('größere Schlüssel sind länger', n)), hashtextextended(left('a key of more than twelve bytes', n), 7 - n) FROM generate_series(0, 28) AS n
SELECT 1 FROM pg_advisory_lock(63)
WITH taken AS (SELECT pg_advisory_lock(64)) SELECT 'locked' FROM taken, (SELECT pg_try_advisory_lock(65)) AS tried
SELECT pg_advisory_unlock(63), pg_advisory_unlock(64), pg_advisory_unlock(65)
SELECT pg_advisory_lock(61), pg_advisory_lock(61), pg_try_advisory_lock_shared(61), pg_advisory_lock_shared(-6, 1)
SELECT classid, objid, objsubid, mode, granted FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid() ORDER BY 1, 2, 4
SELECT pg_advisory_unlock(61), pg_advisory_unlock(61), pg_advisory_unlock(61), pg_advisory_unlock(-6, 1), pg_advisory_lock(NULL)
BEGIN
SELECT pg_advisory_xact_lock(62), pg_try_advisory_xact_lock_shared(6, 2), pg_advisory_unlock(62), pg_advisory_unlock_all()
SELECT classid, objid, mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid() ORDER BY 1
COMMIT
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
