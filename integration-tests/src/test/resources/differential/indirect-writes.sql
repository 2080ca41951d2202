CREATE TABLE part (id int PRIMARY KEY, name varchar(6), qty int DEFAULT 1 CHECK (qty > 0), hidden text DEFAULT 'h')
INSERT INTO part VALUES (1, 'a', 5, 'x'), (2, 'b', 50, 'y'), (3, 'c', 7, 'z')
CREATE VIEW few AS SELECT p.qty AS n, id, name, qty * 2 AS twice FROM part p WHERE qty < 10
CREATE VIEW odd (key, amount) AS SELECT id, n FROM few WHERE id IN (SELECT id FROM part odd WHERE odd.id % 2 = 1)
CREATE VIEW summed AS SELECT sum(qty) AS qty FROM part
CREATE VIEW ranked AS SELECT id, rank() OVER (ORDER BY qty) FROM part
CREATE VIEW spread AS SELECT id, generate_series(1, 2) FROM part
INSERT INTO few VALUES (3, 4, 'd') RETURNING *
INSERT INTO few (id) SELECT 5
INSERT INTO few VALUES (3, 6, 'f', 6) -- fails: 0A000
INSERT INTO few (id, hidden) VALUES (6, 'no') -- fails: 42703
INSERT INTO few (id, n) VALUES (6, 0) -- fails: 23514
INSERT INTO few (id, n) VALUES (1, 2), (7, 2) ON CONFLICT (id) DO UPDATE SET n = few.n + excluded.twice RETURNING id, n
UPDATE few SET name = name || twice
UPDATE few f SET n = f.n + s.more FROM (VALUES (2, 1), (3, 1)) s (k, more) WHERE s.k = f.id RETURNING *
UPDATE few SET twice = 1 -- fails: 0A000
WITH w AS (UPDATE odd SET amount = amount + 1 WHERE key < 4 RETURNING odd.key, amount) SELECT * FROM w ORDER BY 1
DELETE FROM odd WHERE amount < 3
DELETE FROM few WHERE id = 2
DELETE FROM summed -- fails: 55000
DELETE FROM ranked -- fails: 55000
DELETE FROM spread -- fails: 55000
MERGE INTO few USING part ON false WHEN MATCHED THEN DELETE -- fails: 0A000
SELECT * FROM part ORDER BY id
SELECT table_name, is_updatable, is_insertable_into FROM information_schema.views WHERE table_schema = current_schema ORDER BY 1
SELECT column_name, is_updatable FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'few' ORDER BY 1
CREATE TABLE nest (id int, a int[], t varchar(2)[], j jsonb)
INSERT INTO nest VALUES (1, '{1,2,3}', '{x}', '{"a": {"b": 1}, "l": [1]}'), (2, NULL, '{}', NULL)
UPDATE nest SET a[1] = 9, t[1] = 'y'
UPDATE nest SET a[id + 4] = 5, a[2] = NULL RETURNING id, a
UPDATE nest SET a[NULL] = 1 -- fails: 22004
UPDATE nest SET t[1] = 'long' -- fails: 22001
UPDATE nest SET a = '{}', a[1] = 1 -- fails: 42601
UPDATE nest SET id[1] = 1 -- fails: 42804
UPDATE nest SET j['a']['c'] = '"new"', j['l'][2] = '3', j['m'][1]['k'] = NULL
UPDATE nest SET j['l'][-1] = 'true'
UPDATE nest SET j['l'][-9] = 'true' -- fails: 22023
UPDATE nest SET j['a']['c']['d'] = '1' -- fails: 22023
SELECT * FROM nest ORDER BY id
DROP TRIGGER IF EXISTS audit ON part
DROP TRIGGER audit ON part -- fails: 42704
DROP POLICY IF EXISTS own ON nowhere CASCADE
DROP PROCEDURE IF EXISTS tidy(int, text), other
DROP FUNCTION IF EXISTS touch() CASCADE
DROP FUNCTION touch(int) -- fails: 42883
DROP FOREIGN TABLE IF EXISTS remote
DROP EXTENSION IF EXISTS postgis CASCADE
CREATE EXTENSION IF NOT EXISTS plpgsql WITH SCHEMA pg_catalog
CREATE EXTENSION nonesuch -- fails: 0A000
CREATE EXTENSION IF NOT EXISTS "uuid-ossp"
CREATE EXTENSION IF NOT EXISTS pgcrypto
SELECT uuid_generate_v5(uuid_ns_url(), 'é'), uuid_generate_v3(uuid_ns_dns(), 'a'), uuid_nil(), uuid_ns_oid(), uuid_ns_x500()
SELECT digest('é', 'sha1'), digest('\x00'::bytea, 'SHA256'), hmac('a', 'key', 'md5'), hmac('a'::bytea, '', 'sha512')
SELECT digest('a', 'nonesuch') -- fails: 22023
CREATE TABLE token (id uuid PRIMARY KEY DEFAULT uuid_generate_v4(), n int)
INSERT INTO token (n) VALUES (1), (2)
SELECT count(DISTINCT id) FROM token
DROP TABLE token
DROP EXTENSION "uuid-ossp", pgcrypto
