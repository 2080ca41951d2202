-- Values
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy', 'it''s')
CREATE TYPE mood AS ENUM () -- fails: 42710
CREATE TYPE size AS ENUM ('small', 'large')
CREATE TABLE diary (id int, m mood NOT NULL DEFAULT 'ok', past mood[] DEFAULT '{sad}')
INSERT INTO diary VALUES (1, 'happy', '{ok,NULL}'), (2, 'sad', ARRAY['happy']::mood[]), (3, DEFAULT, DEFAULT)
INSERT INTO diary VALUES (4, 'angry') -- fails: 22P02
INSERT INTO diary VALUES (4, 'ok', '{angry}') -- fails: 22P02
INSERT INTO diary VALUES (4, 'ok'::text) -- fails: 42804
UPDATE diary SET m = ('x' || id)::mood -- fails: 22P02
SELECT id, m::text, past::text, pg_typeof(m)::text, pg_typeof(past)::text FROM diary ORDER BY m
SELECT id, m > 'sad', m = 'ok', m IN ('ok', 'sad'), m BETWEEN 'ok' AND 'happy', 'ok' = ANY (past), m < ALL (past) FROM diary ORDER BY past
SELECT min(m)::text, max(m)::text, array_agg(m ORDER BY m DESC)::text, count(DISTINCT m) FROM diary
SELECT m::text AS label, rank() OVER (ORDER BY m), greatest(m, 'ok')::text, coalesce(past[2], m)::text, m || '!', to_json(m) FROM diary GROUP BY m, past ORDER BY m
SELECT u::text AS label FROM (SELECT m AS u FROM diary UNION SELECT 'it''s' ORDER BY 1 LIMIT 2) s ORDER BY u
SELECT enum_first(NULL::mood)::text, enum_last(NULL::mood)::text, enum_range(NULL::mood)::text, enum_range('ok'::mood, NULL)::text
SELECT 1 FROM diary WHERE m = 'angry' -- fails: 22P02
SELECT 1 FROM diary WHERE m = 'small'::size -- fails: 42883
SELECT 1 FROM diary WHERE m = 'ok'::text -- fails: 42883
SELECT upper(m) FROM diary -- fails: 42883
SELECT * FROM mood -- fails: 42P01
-- The catalog
SELECT typname, typtype, typcategory, typlen, pg_type_is_visible(oid) FROM pg_type WHERE oid IN ('mood'::regtype, 'mood[]'::regtype) ORDER BY 1
SELECT enumlabel FROM pg_enum WHERE enumtypid = 'mood'::regtype ORDER BY enumsortorder
SELECT column_name, data_type, udt_name, column_default FROM information_schema.columns WHERE table_name = 'diary' AND table_schema = current_schema ORDER BY ordinal_position
COMMENT ON TYPE mood IS 'how'; SELECT obj_description('mood'::regtype, 'pg_type')
-- Changes
CREATE VIEW worst AS SELECT min(m) AS m FROM diary
ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'
ALTER TYPE mood ADD VALUE 'awful' -- fails: 42710
ALTER TYPE mood ADD VALUE IF NOT EXISTS 'awful'
ALTER TYPE mood ADD VALUE 'good' AFTER 'absent' -- fails: 22023
INSERT INTO diary VALUES (5, 'awful')
SELECT m::text, pg_typeof(m)::text FROM worst
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'
ALTER TYPE mood RENAME TO feeling
CREATE TABLE twin (LIKE diary INCLUDING ALL); INSERT INTO twin (id) VALUES (6)
SELECT id, m::text, past::text, pg_typeof(m)::text FROM (TABLE diary UNION ALL TABLE twin) s ORDER BY id
BEGIN; CREATE TYPE mood AS ENUM ('fine'); ALTER TABLE twin ALTER m DROP DEFAULT, ALTER m TYPE mood USING m::text::mood; COMMIT
ALTER TABLE twin ADD s size DEFAULT 'large'; SELECT m::text, s::text FROM twin
DROP TYPE feeling -- fails: 2BP01
DROP TYPE feeling CASCADE
SELECT *, to_regclass('worst'), to_regtype('feeling') FROM diary ORDER BY id
DROP TYPE IF EXISTS feeling
DROP TYPE feeling -- fails: 42704
