CREATE ROLE keeper; CREATE ROLE amy; CREATE ROLE ben; GRANT CREATE ON SCHEMA public TO keeper
SET ROLE keeper
CREATE TABLE docs (id int PRIMARY KEY, author text, team int, body text)
CREATE TABLE teams (member text, team int); INSERT INTO teams VALUES ('amy', 1), ('ben', 2)
INSERT INTO docs SELECT i, (ARRAY['amy', 'ben'])[1 + i % 2], i % 3, CASE WHEN i % 2 = 0 THEN '7' ELSE 'secret' END FROM generate_series(1, 5000) i
GRANT ALL ON docs TO amy, ben; GRANT SELECT ON teams TO PUBLIC
ALTER TABLE docs ENABLE ROW LEVEL SECURITY
SELECT count(*) FROM docs
SET ROLE amy; SELECT count(*) FROM docs
INSERT INTO docs VALUES (0, 'amy')
CREATE POLICY mine ON docs USING (true)
ALTER TABLE docs DISABLE ROW LEVEL SECURITY
SET ROLE keeper; CREATE POLICY mine ON docs USING (author = current_user)
CREATE POLICY mine ON docs USING (true)
CREATE POLICY bad ON docs FOR SELECT WITH CHECK (true)
CREATE POLICY bad ON docs USING (count(*) > 0)
CREATE POLICY bad ON docs USING (id)
CREATE POLICY bad ON docs USING (missing = 1)
SET ROLE amy; SELECT count(*), min(id) FROM docs
-- No condition or error sees a hidden row.
SELECT count(*) FROM docs WHERE body::int = 7
SELECT count(*) FROM docs WHERE 1 / (id % 2 - 1) = -1
SELECT count(*) FROM docs WHERE body ~ '^7$' AND to_date(body, 'YYYY') IS NOT NULL
SELECT count(*) FROM docs WHERE body::jsonb @> '7'
SELECT count(*) FROM docs d JOIN (VALUES (7)) v(n) ON d.body::int = v.n
SELECT sum(body::int), count(DISTINCT ctid) FROM docs
SELECT body FROM docs WHERE id IN (1, 2) AND id BETWEEN 1 AND 9
SELECT t.team, d.id FROM teams t LEFT JOIN docs d ON d.id = t.team WHERE d.id <= 2
SELECT id FROM docs WHERE id < 5 FOR UPDATE
UPDATE docs SET team = body::int WHERE body::int = 7 AND id < 5 RETURNING id
UPDATE docs SET author = 'ben' WHERE id = 2
DELETE FROM docs WHERE id IN (5, 6)
INSERT INTO docs VALUES (0, 'ben')
INSERT INTO docs VALUES (0, 'amy') RETURNING id
INSERT INTO docs VALUES (1, 'amy')
INSERT INTO docs VALUES (1, 'amy') ON CONFLICT DO NOTHING
INSERT INTO docs VALUES (1, 'amy') ON CONFLICT (id) DO UPDATE SET author = 'amy'
INSERT INTO docs VALUES (1, 'amy') ON CONFLICT (id) DO UPDATE SET author = 'amy' WHERE docs.body::int = 7 -- closed
INSERT INTO docs VALUES (2, 'amy') ON CONFLICT (id) DO UPDATE SET team = 9 RETURNING team
MERGE INTO docs d USING (VALUES (2), (3)) s(id) ON d.id = s.id WHEN MATCHED THEN UPDATE SET team = 8
BEGIN; INSERT INTO docs VALUES (-1, 'amy', 0, '7'); UPDATE docs SET team = 5 WHERE id < 3; SELECT id, team FROM docs WHERE id < 3; ROLLBACK
COPY docs FROM STDIN
CREATE TEMP TABLE taken AS SELECT * FROM docs; SELECT count(*) FROM taken
CREATE TEMP VIEW seen AS SELECT * FROM docs; SELECT count(*) FROM seen
DROP VIEW seen
SET row_security = off
SELECT count(*) FROM docs
RESET row_security
-- Restrictive policies, parameters and subqueries.
SET ROLE keeper; CREATE POLICY level ON docs AS RESTRICTIVE TO amy USING (id < current_setting('app.level')::int)
SET ROLE amy; PREPARE counted AS SELECT count(*) FROM docs
EXECUTE counted
SET app.level = 10; EXECUTE counted
SET app.level = 100; EXECUTE counted
INSERT INTO docs VALUES (9000, 'amy')
SET ROLE ben; EXECUTE counted
SET ROLE keeper; DROP POLICY level ON docs; ALTER POLICY mine ON docs RENAME TO ours
ALTER POLICY ours ON docs USING (EXISTS (SELECT 1 FROM teams WHERE member = current_user AND teams.team = docs.team)) WITH CHECK (team IN (SELECT team FROM teams WHERE member = current_user))
SET ROLE ben; EXECUTE counted
INSERT INTO docs VALUES (9001, 'x', 1)
INSERT INTO docs VALUES (9001, 'x', 2)
CREATE TEMP TABLE teams AS SELECT 'ben' AS member, 0 AS team; EXECUTE counted
DROP TABLE pg_temp.teams
SET ROLE keeper; DROP TABLE teams
ALTER TABLE teams DROP member
ALTER TABLE docs DROP team
ALTER TABLE docs ALTER team TYPE bigint
ALTER TABLE teams RENAME member TO person
ALTER TABLE docs RENAME team TO squad
ALTER TABLE teams RENAME TO squads
ALTER TABLE docs RENAME TO papers
SET ROLE ben; SELECT count(*) FROM papers
-- A view's owner decides which policies apply, and FORCE has them apply to the table's.
SET ROLE keeper; CREATE VIEW all_papers AS SELECT * FROM papers; GRANT SELECT ON all_papers TO ben
SET ROLE ben; SELECT count(*) FROM all_papers
SET ROLE keeper; ALTER TABLE papers FORCE ROW LEVEL SECURITY; SELECT count(*) FROM papers
SET ROLE ben; SELECT count(*) FROM all_papers
SET ROLE keeper; ALTER TABLE squads ENABLE ROW LEVEL SECURITY; CREATE POLICY circle ON squads USING (team IN (SELECT squad FROM papers))
SET ROLE ben; SELECT count(*) FROM papers
RESET ROLE; ALTER ROLE ben BYPASSRLS; SET ROLE ben; SELECT count(*) FROM papers
SET ROLE keeper; DROP TABLE squads CASCADE
DROP POLICY ours ON papers
DROP POLICY IF EXISTS ours ON papers
-- Whoever refreshes a materialized view, its query runs as its owner.
RESET ROLE; CREATE TABLE mail (id int, who text); INSERT INTO mail VALUES (1, 'amy'), (2, 'ben'); ALTER TABLE mail ENABLE ROW LEVEL SECURITY
CREATE POLICY own ON mail USING (who = current_user OR current_user <> 'amy'); GRANT SELECT ON mail TO amy; GRANT CREATE ON SCHEMA public TO amy
SET ROLE amy; SELECT tableoid::regclass, id FROM mail
CREATE VIEW inbox WITH (security_invoker) AS SELECT id FROM mail; CREATE MATERIALIZED VIEW kept AS SELECT id, current_user::text AS who FROM inbox
RESET ROLE; REFRESH MATERIALIZED VIEW kept; SELECT *, current_user = session_user FROM kept
SET ROLE amy; CREATE OR REPLACE VIEW inbox WITH (security_invoker) AS SELECT id FROM mail WHERE set_config('role', 'none', true) <> ''
RESET ROLE
REFRESH MATERIALIZED VIEW kept -- closed
SELECT current_user = session_user
