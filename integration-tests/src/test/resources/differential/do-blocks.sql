CREATE TABLE items (id int PRIMARY KEY, label varchar(10), price numeric(6,2))
DO $$ BEGIN END $$
DO LANGUAGE plpgsql 'BEGIN NULL; END;'
DO $$ BEGIN IF NOT EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = 'items' AND column_name = 'note') THEN ALTER TABLE items ADD COLUMN note text; END IF; END $$ LANGUAGE plpgsql
DO $$ BEGIN ALTER TABLE items ADD COLUMN note text; EXCEPTION WHEN duplicate_column THEN NULL; END $$
DO $$ BEGIN CREATE TABLE items (id int); EXCEPTION WHEN duplicate_column THEN NULL; END $$ -- fails: 42P07
DO $$ DECLARE base CONSTANT numeric := 1.5; text_ text = 'it''s \'; BEGIN FOR i IN 1..3 LOOP INSERT INTO items (id, label, price) VALUES (i, text_ || i, base * i); END LOOP; FOR i IN REVERSE 9 .. 5 BY 4 LOOP INSERT INTO items (id) VALUES (i); END LOOP; END $$
SELECT * FROM items ORDER BY id
DO $$ DECLARE r record; n int; BEGIN FOR r IN SELECT id, price FROM items WHERE price IS NOT NULL ORDER BY id LOOP CONTINUE WHEN r.id = 2; EXECUTE format('UPDATE %I SET note = $1 WHERE id = $2', 'items') USING r.price * 2, r.id; END LOOP; DELETE FROM items WHERE price IS NULL; GET DIAGNOSTICS n = ROW_COUNT; ASSERT n = 2 AND FOUND; END $$
SELECT * FROM items ORDER BY id
DO $$ DECLARE label text := 'new'; made items.id%TYPE; BEGIN INSERT INTO items (id, label) VALUES (4, label) RETURNING id INTO made; UPDATE items SET note = made + 1 WHERE id = made; END $$
DO $$ DECLARE id int := 1; BEGIN DELETE FROM items WHERE id = id; END $$ -- fails: 42702
DO $$ BEGIN INSERT INTO items (id) VALUES (10); BEGIN INSERT INTO items (id) VALUES (11); INSERT INTO items (id) VALUES (1); EXCEPTION WHEN division_by_zero OR integrity_constraint_violation THEN INSERT INTO items (id, note) VALUES (12, SQLSTATE); END; END $$
DO $$ BEGIN INSERT INTO items (id) VALUES (20); RAISE EXCEPTION 'no % at 100%%', 'luck' USING HINT = 'Stop.'; END $$ -- fails: P0001
SELECT * FROM items ORDER BY id
DO $$ DECLARE n int := 0; x text; tags text[] := '{a,b}'; BEGIN <<outer_>> WHILE n < 9 LOOP LOOP n := n + 1; EXIT outer_ WHEN n = 3; END LOOP; END LOOP outer_; FOREACH x IN ARRAY tags LOOP INSERT INTO items (id, label) VALUES (30 + n, x || tags[1]); n = n + 1; END LOOP; IF n = 0 THEN RAISE 'a'; ELSIF n = 5 THEN RETURN; END IF; RAISE 'b'; END $$
DO $$ DECLARE a int; b text; BEGIN SELECT id, label INTO a, b FROM items WHERE id < 0; ASSERT NOT FOUND AND a IS NULL; EXECUTE 'SELECT max(id) FROM items' INTO a; PERFORM 1 FROM items WHERE id = a; ASSERT FOUND; END $$
DO $$ DECLARE a int; BEGIN SELECT id INTO STRICT a FROM items; END $$ -- fails: P0003
DO $$ DECLARE a int; BEGIN SELECT id INTO STRICT a FROM items WHERE false; END $$ -- fails: P0002
DO $$ BEGIN SELECT 1; END $$ -- fails: 42601
DO $$ BEGIN ASSERT 1 > 2, 'no'; EXCEPTION WHEN OTHERS THEN NULL; END $$ -- fails: P0004
DO $$ BEGIN PERFORM 1 / (id - id) FROM items; EXCEPTION WHEN OTHERS THEN RAISE; END $$ -- fails: 22012
DO $$ BEGIN RAISE unique_violation USING MESSAGE = 'mine'; END $$ -- fails: 23505
DO $$ DECLARE short varchar(2); BEGIN short := 'abc'; END $$ -- fails: 22001
DO $$ DECLARE n int NOT NULL := 1; BEGIN n := NULL; END $$ -- fails: 22004
DO $$ BEGIN IF true THEN NULL; END $$ -- fails: 42601
BEGIN
DO $$ BEGIN CREATE TABLE drafts (id int); INSERT INTO drafts VALUES (1); END $$
SAVEPOINT a
DO $$ BEGIN INSERT INTO drafts VALUES (2); DROP TABLE nowhere; EXCEPTION WHEN undefined_table THEN INSERT INTO drafts VALUES (3); END $$
SELECT * FROM drafts ORDER BY id
ROLLBACK TO a
COMMIT
SELECT * FROM drafts
INSERT INTO drafts VALUES (4); DO $$ BEGIN INSERT INTO drafts VALUES (5); END $$; SELECT 1 / 0 -- fails: 22012
SELECT * FROM drafts
SELECT * FROM items ORDER BY id
DO $$ BEGIN CREATE TYPE mood AS ENUM ('sad', 'fine'); EXCEPTION WHEN duplicate_object THEN NULL; END $$
DO $$ BEGIN CREATE TYPE mood AS ENUM ('sad', 'fine'); EXCEPTION WHEN duplicate_object THEN NULL; END $$
DO $$ DECLARE m mood := 'sad'; BEGIN ASSERT m < 'fine'; END $$
CREATE TABLE found_rows (n int)
DO $$ BEGIN WITH one AS (SELECT 1 AS n) INSERT INTO found_rows SELECT n FROM one; ASSERT FOUND; END $$
