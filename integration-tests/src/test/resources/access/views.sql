CREATE ROLE maker; CREATE ROLE viewer
CREATE SCHEMA raw; CREATE SCHEMA mart; GRANT USAGE ON SCHEMA mart TO viewer; GRANT ALL ON SCHEMA mart, raw TO maker
CREATE TABLE raw.cards (id int, holder text, digits text); INSERT INTO raw.cards VALUES (1, 'a', '1111'), (2, 'b', '2222'), (30, 'c', 'hidden')
CREATE VIEW mart.masked AS SELECT id, holder, '**' || right(digits, 2) AS digits FROM raw.cards
CREATE VIEW mart.open WITH (security_invoker = true) AS SELECT id, digits FROM raw.cards
CREATE VIEW mart.over_open AS SELECT * FROM mart.open
CREATE VIEW mart.few WITH (security_barrier) AS SELECT * FROM raw.cards WHERE id::text NOT LIKE '3%'
CREATE VIEW mart.over_few AS SELECT * FROM mart.few
CREATE MATERIALIZED VIEW mart.totals AS SELECT count(*) FROM raw.cards
GRANT SELECT ON ALL TABLES IN SCHEMA mart TO viewer; GRANT UPDATE, DELETE ON mart.few TO viewer
SET ROLE viewer
SELECT * FROM mart.masked
SELECT * FROM raw.cards
SELECT * FROM mart.open
SELECT * FROM mart.over_open
SELECT * FROM mart.totals
REFRESH MATERIALIZED VIEW mart.totals
SELECT id FROM mart.few WHERE digits::int > 0
SELECT id FROM mart.over_few WHERE digits::int > 0 AND id >= 2
UPDATE mart.few SET holder = 'z' WHERE digits::int = 1111 RETURNING id
UPDATE mart.masked SET holder = 'z'
INSERT INTO mart.few VALUES (4)
CREATE OR REPLACE VIEW mart.masked AS SELECT * FROM raw.cards
ALTER VIEW mart.open RESET (security_invoker)
-- A view has only its owner's rights, for whoever reads it.
SET ROLE maker; CREATE VIEW mart.made AS SELECT id, digits FROM raw.cards; GRANT SELECT, INSERT ON mart.made TO viewer
SELECT * FROM mart.made
CREATE MATERIALIZED VIEW mart.kept AS SELECT digits FROM raw.cards
RESET ROLE
SELECT * FROM mart.made
GRANT SELECT (id, digits) ON raw.cards TO maker; SET ROLE viewer
SELECT * FROM mart.made
INSERT INTO mart.made VALUES (5, '5555')
RESET ROLE; GRANT INSERT (id) ON raw.cards TO maker; SET ROLE viewer
INSERT INTO mart.made VALUES (5, '5555')
INSERT INTO mart.made (id) VALUES (5)
SET ROLE maker; CREATE MATERIALIZED VIEW mart.kept AS SELECT digits FROM raw.cards
CREATE OR REPLACE VIEW mart.made AS SELECT id, digits, id + 1 AS next FROM raw.cards
RESET ROLE; ALTER TABLE raw.cards RENAME TO plastic
SET ROLE viewer; SELECT * FROM mart.made
RESET ROLE; REVOKE ALL ON raw.plastic FROM maker
REFRESH MATERIALIZED VIEW mart.kept
GRANT SELECT ON raw.plastic TO viewer; SET ROLE viewer
SELECT * FROM mart.over_open
SELECT * FROM mart.made
RESET ROLE
-- CHECK OPTION.
CREATE TABLE sizes (id int PRIMARY KEY, n int)
CREATE VIEW positive AS SELECT * FROM sizes WHERE n > 0
CREATE VIEW small AS SELECT * FROM positive WHERE n < 10 WITH LOCAL CHECK OPTION
CREATE VIEW even AS SELECT * FROM positive WHERE n % 2 = 0 WITH CHECK OPTION
CREATE VIEW counted AS SELECT count(*) FROM sizes WITH CHECK OPTION
INSERT INTO small VALUES (1, -1)
INSERT INTO small VALUES (2, 10)
INSERT INTO small VALUES (2, NULL)
INSERT INTO even VALUES (2, -2)
INSERT INTO even VALUES (2, 2), (3, 4)
UPDATE even SET n = n + 1
INSERT INTO even VALUES (2, 2) ON CONFLICT (id) DO UPDATE SET n = 3
ALTER VIEW even RESET (check_option)
UPDATE even SET n = n + 1
SELECT * FROM sizes
