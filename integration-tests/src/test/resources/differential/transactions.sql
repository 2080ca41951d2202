CREATE TABLE ledger (id int NOT NULL, note text)
SAVEPOINT a -- fails: 25P01
RELEASE a -- fails: 25P01
ROLLBACK TO a -- fails: 25P01
BEGIN
SAVEPOINT a
SELECT 1 / (id - id) FROM generate_series(1, 2) id -- fails: 22012
SELECT 1 -- fails: 25P02
RELEASE a -- fails: 25P02
ROLLBACK TO nowhere -- fails: 3B001
ROLLBACK TO a
INSERT INTO ledger VALUES (1, 'one')
SAVEPOINT a
INSERT INTO ledger VALUES (2, 'two')
SAVEPOINT savepoint
UPDATE ledger SET note = upper(note)
SELECT * FROM ledger ORDER BY id
ROLLBACK WORK TO savepoint
SELECT * FROM ledger ORDER BY id
INSERT INTO ledger VALUES (NULL, 'none') -- fails: 23502
ROLLBACK TO SAVEPOINT a
SELECT * FROM ledger ORDER BY id
RELEASE SAVEPOINT a
SELECT * FROM missing -- fails: 42P01
ROLLBACK TO a
SELECT count(*) FROM ledger
INSERT INTO ledger SELECT n, 'n' || n FROM generate_series(1, 5) n
CREATE TEMP TABLE scratch AS SELECT now() AS began
CREATE TABLE made (a serial)
SELECT nextval('made_a_seq')
SET LOCAL work_mem = '8MB'
SAVEPOINT b
SET work_mem = '9MB'
SET my.value = 'x'
DROP TABLE made
DELETE FROM scratch
ALTER TABLE ledger ADD COLUMN extra int
ROLLBACK TO b
SELECT current_setting('work_mem'), current_setting('my.value'), (SELECT count(*) FROM made), began = now() FROM scratch
SELECT nextval('made_a_seq')
SELECT DISTINCT id FROM ledger FOR UPDATE -- fails: 0A000
ROLLBACK TO b
SET TRANSACTION READ ONLY
DELETE FROM ledger -- fails: 25006
ROLLBACK TO b
SELECT * FROM ledger WHERE id = 1 FOR UPDATE OF ledger NOWAIT
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE -- fails: 25001
ROLLBACK TO b
COMMIT
SELECT *, (SELECT began < now() FROM scratch) FROM ledger ORDER BY id
DECLARE c CURSOR FOR SELECT 1 -- fails: 25P01
LOCK ledger -- fails: 25P01
BEGIN
LOCK TABLE ONLY ledger, made IN SHARE ROW EXCLUSIVE MODE NOWAIT
SET CONSTRAINTS ALL DEFERRED
DECLARE c SCROLL CURSOR FOR SELECT n FROM generate_series(1, 10000) n ORDER BY n
FETCH PRIOR FROM c
FETCH 2 c
FETCH 0 c
MOVE 5000 IN c
FETCH BACKWARD 2 FROM c
FETCH ABSOLUTE -2 c
FETCH ALL c
FETCH RELATIVE -3 c
MOVE BACKWARD ALL c
FETCH RELATIVE 0 c
FETCH LAST c
FETCH -1 c
MOVE ABSOLUTE 20000 c
MOVE FORWARD ALL c
MOVE BACKWARD 3 c
FETCH FIRST c
DECLARE forward NO SCROLL CURSOR FOR SELECT id FROM ledger ORDER BY id
DECLARE held CURSOR WITH HOLD FOR SELECT id FROM ledger ORDER BY id
DELETE FROM ledger WHERE id > 3
SAVEPOINT a
DECLARE later BINARY CURSOR FOR SELECT 'a'::text
FETCH later
SELECT name, is_holdable, is_binary FROM pg_cursors WHERE name <> '' ORDER BY name
FETCH ABSOLUTE 4 FROM forward
DELETE FROM ledger
ROLLBACK TO a
FETCH forward
FETCH later -- fails: 34000
ROLLBACK TO a
FETCH PRIOR forward -- fails: 55000
ROLLBACK TO a
DECLARE c CURSOR FOR SELECT 1 -- fails: 42P03
ROLLBACK TO a
DECLARE d SCROLL NO SCROLL CURSOR FOR SELECT 1 -- fails: 42P11
ROLLBACK TO a
FETCH held
COMMIT
FETCH c -- fails: 34000
FETCH 3 held
BEGIN READ ONLY
DECLARE dropped CURSOR WITH HOLD FOR SELECT 1
SELECT * FROM ledger FOR SHARE -- fails: 25006
ROLLBACK
CLOSE dropped -- fails: 34000
FETCH ALL held
CLOSE ALL; UNLISTEN *
CLOSE held -- fails: 34000
PREPARE find (int, char(3)) AS SELECT note, $2 AS given, $3 + 1.5::float8 AS inferred FROM ledger WHERE id = $1
EXECUTE find (1 + 1, 'abcde', 2)
EXECUTE find (2.6, NULL, '1')
EXECUTE find (1) -- fails: 42601
EXECUTE find (true, '', 1) -- fails: 42804
EXECUTE find ('x', '', 1) -- fails: 22P02
EXECUTE find ((SELECT 1), '', 1) -- fails: 0A000
PREPARE find AS SELECT 1 -- fails: 42P05
PREPARE put AS INSERT INTO ledger VALUES ($1, $2)
EXECUTE put (7, 'it''s')
PREPARE arrays (int[], date, bytea, bool) AS SELECT $1, $2, $3, $4
EXECUTE arrays (ARRAY[1, NULL], '2024-02-29', '\x00ff', 1 < 2)
SELECT name, statement, parameter_types, from_sql FROM pg_prepared_statements WHERE from_sql ORDER BY name
CREATE TABLE found AS EXECUTE find (7, 'a', 0)
SELECT note, inferred FROM found
PREPARE wrong AS DROP TABLE ledger -- fails: 42601
BEGIN READ ONLY
EXECUTE put (8, 'no') -- fails: 25006
ROLLBACK
DEALLOCATE put
EXECUTE put (9, 'no') -- fails: 26000
DEALLOCATE ALL
DROP TABLE ledger, made, found, scratch
CREATE TEMP TABLE scratch_rows (id int)
BEGIN READ ONLY
INSERT INTO scratch_rows VALUES (1)
CREATE TEMP TABLE more_rows (id int) -- fails: 25006
ROLLBACK
-- Buffered rows of a table that is made again for a savepoint
BEGIN
CREATE TABLE remade (v int)
INSERT INTO remade VALUES (1)
SAVEPOINT s
UPDATE remade SET v = 2
ROLLBACK TO s
SELECT * FROM remade
COMMIT
