CREATE ROLE ann; CREATE ROLE bob; CREATE ROLE cy
CREATE SCHEMA hr
CREATE TABLE hr.staff (id int PRIMARY KEY, name text, pay int CHECK (pay > 0)); INSERT INTO hr.staff VALUES (1, 'a', 10), (2, 'b', 20)
CREATE TABLE hr.notes (id serial, k int GENERATED ALWAYS AS IDENTITY, body text, amount numeric)
GRANT SELECT (id, name), UPDATE (name) ON hr.staff TO ann
GRANT SELECT ON hr.staff TO nobody
GRANT USAGE ON hr.staff TO ann
GRANT DELETE (id) ON hr.staff TO ann
GRANT SELECT (none_such) ON hr.staff TO ann
GRANT SELECT ON hr.staff TO PUBLIC WITH GRANT OPTION
SET ROLE ann
SELECT id FROM hr.staff
CREATE TABLE mine (n int)
CREATE SCHEMA mine
RESET ROLE; GRANT USAGE ON SCHEMA hr TO PUBLIC; SET ROLE ann
SELECT id, name FROM hr.staff
SELECT count(*) FROM hr.staff
SELECT * FROM hr.staff
TABLE hr.staff
SELECT s FROM hr.staff s
SELECT to_json(s.*) FROM hr.staff s
SELECT id FROM hr.staff ORDER BY pay
SELECT id FROM hr.staff WHERE pay > 10
SELECT c FROM hr.staff s(a, b, c)
SELECT a FROM hr.staff s(a, b, c)
SELECT id FROM hr.staff JOIN (VALUES (10)) v(pay) USING (pay)
SELECT id FROM hr.staff NATURAL JOIN (VALUES (10)) v(pay)
SELECT id, (SELECT s.pay) FROM hr.staff s
SELECT id, name FROM hr.staff GROUP BY id
SELECT s.id, x FROM hr.staff s, LATERAL generate_series(1, s.pay) x
SELECT ctid FROM hr.staff
WITH w AS (SELECT * FROM hr.staff) SELECT id FROM w
SELECT id FROM hr.staff FOR UPDATE
COPY hr.staff TO STDOUT
COPY hr.staff (id) TO STDOUT
EXPLAIN SELECT pay FROM hr.staff
UPDATE hr.staff SET name = 'c' WHERE id = 1 RETURNING id
UPDATE hr.staff SET name = pay::text
UPDATE hr.staff SET name = 'c' RETURNING pay
UPDATE hr.staff SET name = 'c' RETURNING staff
UPDATE hr.staff SET pay = 1
UPDATE hr.staff s SET name = o.name FROM hr.staff o WHERE o.id = s.id
UPDATE hr.staff s SET name = o.name FROM hr.staff o WHERE o.id = s.id RETURNING o.pay
DELETE FROM hr.staff
INSERT INTO hr.staff VALUES (3)
TRUNCATE hr.staff
BEGIN; LOCK hr.staff
ROLLBACK
ALTER TABLE hr.staff ADD x int
CREATE INDEX ON hr.staff (name)
COMMENT ON TABLE hr.staff IS 'x'
DROP TABLE hr.staff
DROP SCHEMA hr CASCADE
CREATE TEMP TABLE copied AS SELECT pay FROM hr.staff
CREATE TEMP TABLE alike (LIKE hr.staff)
CREATE TEMP TABLE scratch AS SELECT id FROM hr.staff; UPDATE scratch SET id = 5; SELECT * FROM scratch
CREATE TEMP VIEW pays AS SELECT pay FROM hr.staff
SELECT * FROM pays
DO $$ DECLARE p int; BEGIN SELECT max(pay) INTO p FROM hr.staff; END $$
BEGIN; DECLARE c CURSOR FOR SELECT pay FROM hr.staff
ROLLBACK
GRANT SELECT (id) ON hr.staff TO bob
GRANT SELECT ON hr.notes TO bob
-- An error tells nothing of a row that may not be read.
RESET ROLE; DROP TABLE scratch; DROP VIEW pays; GRANT UPDATE (pay), INSERT ON hr.staff TO bob; SET ROLE bob
INSERT INTO hr.staff VALUES (1, 'x', 1)
INSERT INTO hr.staff VALUES (1, 'x', 1) ON CONFLICT DO NOTHING
INSERT INTO hr.staff VALUES (1, 'x', 1) ON CONFLICT (id) DO NOTHING
INSERT INTO hr.staff VALUES (1, 'x', 1) ON CONFLICT ON CONSTRAINT staff_pkey DO UPDATE SET pay = 1
-- Sequences, and a numeric that needs its table copied.
RESET ROLE; GRANT INSERT, SELECT ON hr.notes TO bob; SET ROLE bob
INSERT INTO hr.notes (body) VALUES ('a')
INSERT INTO hr.notes (id, amount) VALUES (1, 1e-25) RETURNING k
SELECT nextval('hr.notes_id_seq')
SELECT last_value FROM hr.notes_id_seq
RESET ROLE; GRANT USAGE ON ALL SEQUENCES IN SCHEMA hr TO bob; SET ROLE bob
INSERT INTO hr.notes (body) VALUES ('a')
SELECT currval('hr.notes_id_seq'), count(*) FROM hr.notes
SELECT setval('hr.notes_id_seq', 9)
-- Grant options.
RESET ROLE; GRANT SELECT ON hr.staff TO bob WITH GRANT OPTION; SET ROLE bob
GRANT SELECT, DELETE ON hr.staff TO cy WITH GRANT OPTION
SET ROLE cy; SELECT sum(pay) FROM hr.staff
GRANT SELECT ON hr.staff TO bob WITH GRANT OPTION
RESET ROLE
REVOKE SELECT ON hr.staff FROM cy
SET ROLE cy; PREPARE total AS SELECT sum(pay) FROM hr.staff; EXECUTE total
RESET ROLE
REVOKE GRANT OPTION FOR SELECT ON hr.staff FROM bob
REVOKE GRANT OPTION FOR SELECT ON hr.staff FROM bob CASCADE
SET ROLE cy
EXECUTE total
SELECT sum(pay) FROM hr.staff
-- Grants follow their objects.
RESET ROLE; ALTER TABLE hr.staff RENAME name TO label
ALTER TABLE hr.staff RENAME TO people
ALTER TABLE hr.people ALTER id TYPE bigint
ALTER SCHEMA hr RENAME TO office
SET ROLE ann; SELECT id, label FROM office.people
RESET ROLE; ALTER TABLE office.people DROP label; ALTER TABLE office.people ADD label text
SET ROLE ann
SELECT label FROM office.people
RESET ROLE; REVOKE SELECT ON ALL TABLES IN SCHEMA office FROM ann
SET ROLE ann
SELECT id FROM office.people
-- Owners and default privileges.
RESET ROLE; GRANT CREATE ON SCHEMA office TO ann; ALTER DEFAULT PRIVILEGES FOR ROLE ann IN SCHEMA office GRANT SELECT ON TABLES TO cy
SET ROLE ann; CREATE TABLE office.plans (id int PRIMARY KEY); CREATE TYPE office.mood AS ENUM ('ok')
ALTER TABLE office.plans ADD boss bigint REFERENCES office.people
ALTER DEFAULT PRIVILEGES FOR ROLE bob GRANT SELECT ON TABLES TO ann
ALTER TABLE office.plans OWNER TO bob
REVOKE USAGE ON TYPE office.mood FROM PUBLIC
SET ROLE cy; SELECT count(*) FROM office.plans
CREATE TEMP TABLE moods (m office.mood)
ALTER TYPE office.mood ADD VALUE 'bad'
-- A foreign key's actions need no privilege.
RESET ROLE; GRANT REFERENCES (id), DELETE ON office.people TO ann, bob; SET ROLE ann
ALTER TABLE office.plans ADD boss bigint REFERENCES office.people ON DELETE CASCADE; INSERT INTO office.plans VALUES (1, 1)
INSERT INTO office.plans VALUES (2, 7)
SET ROLE bob; DELETE FROM office.people WHERE id = 1
SET ROLE ann; SELECT count(*) FROM office.plans
REVOKE ALL ON office.plans FROM ann
SELECT count(*) FROM office.plans
DROP TABLE office.plans
-- DuckDB takes names in any letter case, and must not find a closed column by one that means another range's.
RESET ROLE; CREATE TABLE office.codes (code text, id int); INSERT INTO office.codes VALUES ('secret', 1); GRANT SELECT (id), UPDATE (id) ON office.codes TO cy; SET ROLE cy
SELECT (SELECT "Code" FROM office.codes a) IS NOT DISTINCT FROM 'secret' FROM (SELECT 'x' AS "Code") a
SELECT id FROM office.codes WHERE id = 1 FOR UPDATE
-- Only a UNION recurs. Elsewhere a common table's own name is the stored table's.
SET search_path = office
WITH RECURSIVE codes(code) AS (SELECT 'secret' INTERSECT SELECT code FROM codes) SELECT * FROM codes -- closed
WITH RECURSIVE codes(code) AS (SELECT 'secret' EXCEPT SELECT code FROM codes) SELECT * FROM codes -- closed
WITH RECURSIVE codes(code) AS (SELECT 'x' AS code UNION ALL BY NAME SELECT code FROM codes WHERE false) SELECT * FROM codes -- closed
