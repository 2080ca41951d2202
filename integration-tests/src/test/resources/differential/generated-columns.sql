CREATE TABLE box (id int PRIMARY KEY, side int, area bigint GENERATED ALWAYS AS (side * side) STORED UNIQUE CHECK (area < 100))
INSERT INTO box VALUES (1, 2), (2, 3) RETURNING *
INSERT INTO box VALUES (3, 4, DEFAULT)
INSERT INTO box VALUES (4, 5, 25) -- fails: 428C9
INSERT INTO box VALUES (4, 10) -- fails: 23514
UPDATE box SET side = -2 WHERE id = 2 -- fails: 23505
UPDATE box SET area = 1 -- fails: 428C9
UPDATE box SET side = side + 3 WHERE id = 3
INSERT INTO box VALUES (1, 6) ON CONFLICT (id) DO UPDATE SET side = excluded.side + excluded.area - 36 RETURNING *
MERGE INTO box USING (VALUES (2, 1), (9, 9)) s (id, side) ON box.id = s.id WHEN MATCHED THEN UPDATE SET side = s.side WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.side)
ALTER TABLE box RENAME side TO edge
ALTER TABLE box ADD label text GENERATED ALWAYS AS ('#' || edge::text) STORED
INSERT INTO box (id, edge) SELECT 10, 8
SELECT * FROM box ORDER BY id
COPY box (area) TO STDOUT -- fails: 42P10
SELECT column_name, is_generated, generation_expression, column_default FROM information_schema.columns WHERE table_name = 'box' AND table_schema = current_schema ORDER BY ordinal_position
CREATE TABLE twin (LIKE box INCLUDING GENERATED); INSERT INTO twin VALUES (1, 5)
COPY twin TO STDOUT
TABLE twin
ALTER TABLE box ALTER edge TYPE bigint -- fails: 0A000
ALTER TABLE box ALTER area SET DEFAULT 1 -- fails: 42601
ALTER TABLE box DROP edge CASCADE
SELECT * FROM box ORDER BY id
CREATE TABLE bad (a int, b float8 GENERATED ALWAYS AS (random()) STORED) -- fails: 42P17
CREATE TABLE bad (a int GENERATED ALWAYS AS (b) STORED, b int GENERATED ALWAYS AS (1) STORED) -- fails: 42P17
CREATE TABLE bad (a text, b int GENERATED ALWAYS AS (a) STORED) -- fails: 42804
