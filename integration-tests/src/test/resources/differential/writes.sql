CREATE TABLE item (id int PRIMARY KEY, code varchar(4) UNIQUE, qty int NOT NULL DEFAULT 1 CHECK (qty > 0), price numeric(6,2), seen boolean)
INSERT INTO item (id, code) VALUES (1, 'a')
INSERT INTO item VALUES (2, 'b', DEFAULT, 1.005, true), (3, NULL, 7, 20, NULL), (4, NULL, 2, NULL, false) RETURNING *, price * 2 AS twice
INSERT INTO item (id) VALUES (1) -- fails: 23505
INSERT INTO item (id, code) VALUES (5, 'x'), (6, 'x') -- fails: 23505
INSERT INTO item (id, qty) VALUES (5, 0) -- fails: 23514
INSERT INTO item (id, qty) VALUES (5, NULL) -- fails: 23502
INSERT INTO item (id, qty) VALUES (1, 1), (5, 0) -- fails: 23505
INSERT INTO item (id, code) VALUES (5, 'toolong') -- fails: 22001
INSERT INTO item (id, id) VALUES (5, 5) -- fails: 42701
INSERT INTO item DEFAULT VALUES -- fails: 23502
INSERT INTO item (id, code) SELECT n + 10, 'k' || n FROM generate_series(1, 3) n RETURNING id, code, qty
INSERT INTO item SELECT * FROM item -- fails: 23505
INSERT INTO item (id) SELECT id + 100 FROM item WHERE false RETURNING id
UPDATE item SET id = 2 WHERE id = 1 -- fails: 23505
UPDATE item SET code = 'same' WHERE id > 10 -- fails: 23505
UPDATE item SET qty = qty - 1 -- fails: 23514
UPDATE item SET id = id + 100 WHERE id = 13 RETURNING id, item.code
UPDATE item SET code = code, qty = DEFAULT WHERE id = 3 RETURNING *
UPDATE item SET (qty, price) = (SELECT 9, 9.999) WHERE id = 4 RETURNING qty, price, (SELECT qty FROM item WHERE id = 4) AS before
UPDATE item SET qty = 1, qty = 2 -- fails: 42601
UPDATE item i SET qty = s.n FROM (VALUES (1, 5, 'p'), (1, 5, 'p'), (99, 6, 'q')) s (id, n, tag) WHERE s.id = i.id RETURNING *
DELETE FROM item USING (VALUES (11), (11)) s (id) WHERE s.id = item.id
DELETE FROM item i USING (VALUES (12, 'why'), (12, 'why')) s (k, why) WHERE s.k = i.id RETURNING i.code, why
SELECT * FROM item ORDER BY id
INSERT INTO item (id, code) VALUES (1, 'n1'), (20, 'b'), (21, 'n2'), (21, 'n3'), (22, 'n3'), (23, 'n2') ON CONFLICT DO NOTHING RETURNING id, code
INSERT INTO item (id, code) VALUES (30, 'a') ON CONFLICT (id) DO NOTHING -- fails: 23505
INSERT INTO item (id, code) VALUES (31, NULL), (32, NULL), (33, 'a') ON CONFLICT ON CONSTRAINT item_code_key DO NOTHING RETURNING id
INSERT INTO item (id, qty) VALUES (40, 4), (1, 2), (2, 3) ON CONFLICT (id) DO UPDATE SET qty = item.qty + excluded.qty RETURNING id, qty, code
INSERT INTO item AS old (id, qty) VALUES (1, 1), (2, 50) ON CONFLICT (id) DO UPDATE SET qty = excluded.qty WHERE excluded.qty > old.qty RETURNING old.id, qty
INSERT INTO item (id) VALUES (50), (50) ON CONFLICT (id) DO UPDATE SET qty = 2 -- fails: 21000
INSERT INTO item (id) VALUES (1), (1) ON CONFLICT (id) DO UPDATE SET qty = 2 WHERE false
INSERT INTO item (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET qty = -1 -- fails: 23514
INSERT INTO item (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET code = 'b' -- fails: 23505
INSERT INTO item (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 2 -- fails: 23505
INSERT INTO item (id, price) VALUES (1, 3) ON CONFLICT (id) DO UPDATE SET (id, price) = (excluded.id, excluded.price) RETURNING *
INSERT INTO item (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET qty = qty + 1 -- fails: 42702
INSERT INTO item (id) VALUES (1) ON CONFLICT (qty) DO NOTHING -- fails: 42P10
INSERT INTO item (id) VALUES (1) ON CONFLICT DO UPDATE SET qty = 1 -- fails: 42601
INSERT INTO item (id) VALUES (1) ON CONFLICT ON CONSTRAINT nope DO NOTHING -- fails: 42704
INSERT INTO item (id) VALUES (1) ON CONFLICT ON CONSTRAINT item_qty_check DO NOTHING -- fails: 42809
MERGE INTO item t USING (VALUES (1, 0), (2, 8), (3, -1), (60, 6), (61, -1)) s (id, n) ON t.id = s.id WHEN MATCHED AND s.n = 0 THEN DELETE WHEN MATCHED AND s.n < 0 THEN DO NOTHING WHEN MATCHED THEN UPDATE SET qty = 80 / s.n WHEN NOT MATCHED AND n > 0 THEN INSERT (id, qty) VALUES (id, n)
MERGE INTO item t USING (VALUES (2), (2)) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET qty = 3 -- fails: 21000
MERGE INTO item t USING (VALUES (70), (70)) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id) -- fails: 23505
MERGE INTO item t USING (VALUES (2), (71)) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, code) VALUES (s.id, 'b')
MERGE INTO item t USING item s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN MATCHED AND s.qty > 1 THEN DO NOTHING -- fails: 42601
MERGE INTO item t USING item s ON t.id = s.id WHEN MATCHED THEN DO NOTHING
SELECT * FROM item ORDER BY id
CREATE TABLE archive (id int, code text, moved date DEFAULT '2030-01-01')
WITH gone AS (DELETE FROM item WHERE id > 30 RETURNING id, code) INSERT INTO archive SELECT * FROM gone
WITH added AS (INSERT INTO archive (id) VALUES (-1) RETURNING id), up AS (UPDATE item SET seen = true) SELECT (SELECT count(*) FROM archive) AS before, id FROM added
WITH draw AS (SELECT (random() * 1e9)::int AS r), a AS (INSERT INTO archive (id) SELECT r FROM draw RETURNING id), d AS (DELETE FROM archive WHERE id = -1) SELECT a.id = draw.r AS once FROM a, draw
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3), a (k) AS (INSERT INTO item (id) SELECT 200 + i FROM n RETURNING id) SELECT sum(k) FROM a
SELECT * FROM (WITH d AS (DELETE FROM item RETURNING id) SELECT * FROM d) q -- fails: 0A000
CREATE VIEW never AS WITH d AS (DELETE FROM item RETURNING id) SELECT * FROM d -- fails: 0A000
SELECT count(*), count(moved), count(seen) FROM archive FULL JOIN item USING (id)
CREATE TABLE person (id int GENERATED ALWAYS AS IDENTITY, mail text, live boolean DEFAULT true, tags int[] DEFAULT '{1,2}', filename text, doc jsonb)
CREATE UNIQUE INDEX person_mail ON person (lower(mail)) WHERE live
INSERT INTO person (mail, filename) VALUES ('A@x', 'f'), ('b@x', 'f') RETURNING *
INSERT INTO person (mail, live) VALUES ('a@X', false) RETURNING id
INSERT INTO person (mail) VALUES ('a@X') ON CONFLICT (lower(mail)) WHERE live DO UPDATE SET doc = '{"b": 1,"a":2}' RETURNING id, mail, doc
INSERT INTO person (mail) VALUES ('a@X') ON CONFLICT (lower(mail)) DO NOTHING -- fails: 42P10
UPDATE person SET live = true WHERE id = 3 -- fails: 23505
INSERT INTO person (id) VALUES (9) -- fails: 428C9
INSERT INTO person (id) OVERRIDING SYSTEM VALUE VALUES (90) RETURNING id
UPDATE person SET id = 1 -- fails: 428C9
DELETE FROM person WHERE id = 2 RETURNING filename
SELECT id, mail, live FROM person ORDER BY id
CREATE TABLE pair (a int, b text, UNIQUE NULLS NOT DISTINCT (a, b))
INSERT INTO pair VALUES (1, NULL), (NULL, NULL)
INSERT INTO pair VALUES (1, NULL) -- fails: 23505
INSERT INTO pair VALUES (NULL, NULL), (2, NULL), (2, NULL) ON CONFLICT (b, a) DO NOTHING
ALTER TABLE pair ADD UNIQUE NULLS NOT DISTINCT (b) -- fails: 23505
ALTER TABLE pair ADD CHECK (a < 2) -- fails: 23514
BEGIN
INSERT INTO pair VALUES (7, 'x')
INSERT INTO pair VALUES (8, 'x')
UPDATE pair SET b = 'y' WHERE a = 7 RETURNING *
SAVEPOINT s
INSERT INTO pair VALUES (9, 'x')
INSERT INTO pair VALUES (9, 'x') -- fails: 23505
ROLLBACK TO s
UPDATE pair SET b = 'z' WHERE a >= 7 RETURNING a > 0
ROLLBACK TO s
DELETE FROM pair WHERE a = 8
INSERT INTO pair VALUES (8, 'x')
COMMIT
SELECT * FROM pair ORDER BY a
CREATE TEMP TABLE scratch (k text PRIMARY KEY, n int, span interval)
INSERT INTO scratch VALUES ('a', 1, '1 microsecond'), ('b', 2, NULL) RETURNING *
INSERT INTO scratch VALUES ('a', 5), ('c', 3) ON CONFLICT (k) DO UPDATE SET n = scratch.n + excluded.n RETURNING *
INSERT INTO scratch VALUES ('b') -- fails: 23505
DELETE FROM scratch WHERE n = 2 RETURNING k
CREATE TABLE draws (id serial, u uuid DEFAULT gen_random_uuid(), r float8, whole int, label varchar(3))
INSERT INTO draws (r) SELECT random() FROM generate_series(1, 3000)
WITH u AS (UPDATE draws SET r = random(), u = DEFAULT RETURNING id, r, u) INSERT INTO archive (id, code) SELECT id + 1000, r::text || u FROM u
SELECT count(*), count(DISTINCT u), max(d.id) FROM draws d JOIN archive a ON a.id = d.id + 1000 AND a.code = d.r::text || d.u
CREATE SEQUENCE once
INSERT INTO draws (id, whole, label) VALUES (-nextval('once'), nextval('once') / 1, nextval('once')) RETURNING id, whole, label
SELECT nextval('once') BETWEEN 4 AND 4, nullif(nextval('once'), 0), CASE nextval('once') WHEN 1 THEN 'no' WHEN 6 THEN 'yes' END, nextval('once') IN (1, 2, 7)
SELECT round(nextval('once')::numeric / 3, 2), substr(nextval('once')::text, 1), (nextval('once') % 7)::float8::int, currval('once')
CREATE MATERIALIZED VIEW frozen AS SELECT 1 AS n
INSERT INTO frozen VALUES (2) -- fails: 42809
CREATE TABLE fitted (c char(5), j jsonb, i int, n numeric(8,2))
INSERT INTO fitted VALUES (nextval('once'), to_jsonb(nextval('once')), nextval('once')::float8 / 2, nextval('once') / 3.0) RETURNING *, currval('once')
SELECT sum(nextval('once') / 2), currval('once') FROM generate_series(1, 1) WHERE false
SELECT bool_and(n >= 0 AND n <= 10), count(*) FROM (SELECT round(random() * 10)::int AS n, lpad((random() * 9)::int::text, 2, '0') AS s FROM generate_series(1, 500)) q WHERE s ~ '^0\d$'
SELECT nextval('once') / (SELECT 1), CASE WHEN false THEN nextval('once') ELSE 0 END, coalesce(1, nextval('once')), avg(random() * 0) / 2
