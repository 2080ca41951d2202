CREATE ROLE staff
CREATE ROLE staff
CREATE ROLE pg_mine
CREATE USER rita WITH PASSWORD 'secret' VALID UNTIL '2099-01-01' CONNECTION LIMIT 3 IN ROLE staff
CREATE ROLE "Rita" NOINHERIT CREATEROLE
CREATE ROLE twice LOGIN NOLOGIN
GRANT rita TO staff
GRANT staff TO rita
GRANT staff TO nobody
GRANT staff TO "Rita" WITH ADMIN OPTION
CREATE TABLE roster (n int)
GRANT SELECT ON roster TO staff
SET SESSION AUTHORIZATION rita
SELECT current_user, session_user, count(*), current_setting('is_superuser') FROM roster
CREATE ROLE helper
GRANT staff TO rita
ALTER ROLE rita PASSWORD 'another'
ALTER ROLE rita CREATEROLE
ALTER ROLE staff PASSWORD 'another'
SET ROLE "Rita"
SET ROLE nobody
SELECT set_config('role', 'Rita', false)
SET session_replication_role = replica
SET ROLE staff
RESET ALL
SELECT current_user, session_user, current_role, user
BEGIN; SET LOCAL ROLE NONE; SELECT current_user; COMMIT
SELECT current_user
SET SESSION AUTHORIZATION "Rita"
SELECT current_user
SELECT count(*) FROM roster
SET ROLE staff; SELECT count(*) FROM roster
RESET ROLE
CREATE ROLE helper
CREATE ROLE strong SUPERUSER
CREATE ROLE strong BYPASSRLS
GRANT staff TO helper
DROP ROLE "Rita"
DISCARD ALL
SELECT current_setting('is_superuser')
-- A role and its grants commit and roll back with their transaction.
BEGIN; CREATE USER brief PASSWORD 'p'; GRANT SELECT ON roster TO brief; SET LOCAL ROLE brief; SELECT count(*) FROM roster; ROLLBACK
SET ROLE brief
BEGIN; CREATE ROLE kept; SAVEPOINT s; CREATE ROLE undone; ROLLBACK TO s; COMMIT
DROP ROLE undone
DROP ROLE IF EXISTS undone, kept
DROP ROLE staff
ALTER ROLE staff RENAME TO crew
SET ROLE helper; SELECT count(*) FROM roster
RESET ROLE
REVOKE crew FROM helper
REVOKE crew FROM helper
SET ROLE helper; SELECT count(*) FROM roster
GRANT pg_read_all_data TO helper
SET ROLE helper; SELECT count(*) FROM roster
INSERT INTO roster VALUES (1)
RESET ROLE
CREATE SCHEMA AUTHORIZATION rita
SET ROLE rita; CREATE TABLE own (id serial, n int); INSERT INTO own (n) VALUES (1); SELECT current_schema
RESET ROLE
DROP ROLE rita
REASSIGN OWNED BY rita TO crew
SET ROLE crew; INSERT INTO rita.own (n) VALUES (2) RETURNING id
RESET ROLE
DROP USER rita
DROP OWNED BY crew
SELECT count(*) FROM rita.own
DROP ROLE crew, helper, "Rita"
