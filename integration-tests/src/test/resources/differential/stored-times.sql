-- Intervals and times with a zone that Parquet's own types would change
CREATE TABLE t (id int PRIMARY KEY, v interval DEFAULT '-00:00:00.000001', z timetz DEFAULT '10:00+05:30', a interval[], za timetz[], r interval(2))
INSERT INTO t (id) VALUES (0)
INSERT INTO t VALUES (1, '-1 year 2 days -03:00:00.000137', '24:00:00-15:59:59', '{-1 day,NULL,2000 hours}', '{10:00+01,NULL}', '-0.125 s'), (2, '1 mon', '10:00:00.000001+00:00:30', '{}', NULL, NULL), (3, '30 days', '10:00-00:30', NULL, '{}', '1 day')
INSERT INTO t (id, v, z) VALUES (4, '2562047788:00:54.775807', '10:00+05:00:30'), (5, '-2562047788:00:54.775807', '00:00+15:59:59'), (6, '-290000 years', NULL), (7, NULL, '04:30+00')
INSERT INTO t (id, v, z) SELECT 10 + i, timestamp '2024-01-01' - (timestamp '2024-01-01' + i * interval '1.000001 s'), time '10:00' AT TIME ZONE 'UTC' FROM generate_series(0, 2) i RETURNING id, v, z
SELECT * FROM t ORDER BY id
UPDATE t SET r = '5 min' WHERE id IN (4, 5, 6) RETURNING v, r
SELECT t::text FROM t WHERE id < 3 ORDER BY id
SELECT id FROM t ORDER BY v, id
SELECT id FROM t ORDER BY z, id
SELECT id FROM t WHERE v < interval '0' ORDER BY id
SELECT id FROM t WHERE v IN ('720 hours', '-1 us') ORDER BY id
SELECT id FROM t WHERE z = '10:00+05:30' ORDER BY id
SELECT count(*) FROM t GROUP BY v ORDER BY 1
SELECT count(DISTINCT v), count(DISTINCT z), min(v), max(v), min(z), max(z) FROM t
SELECT sum(v), avg(v) FROM t WHERE id NOT IN (4, 5, 6)
SELECT id, a[1], -a[3], za[1], cardinality(a) FROM t WHERE interval '-24 hours' = ANY (a)
SELECT x.id, y.id FROM t x JOIN t y USING (v) WHERE x.id < y.id
SELECT x.id, y.id FROM t x JOIN t y USING (z) WHERE x.id < y.id ORDER BY 1, 2
SELECT to_jsonb(t) FROM t WHERE id = 1
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum
SELECT column_default FROM information_schema.columns WHERE table_name = 't' AND table_schema = current_schema() ORDER BY ordinal_position
UPDATE t SET v = -v, a[1] = '-5 us' WHERE id = 1 RETURNING v, a
UPDATE t SET r = -r
INSERT INTO t (id, v) VALUES (2, '-1 us'), (20, '-2 us') ON CONFLICT (id) DO UPDATE SET v = t.v + excluded.v RETURNING id, v, z
MERGE INTO t USING (VALUES (3, interval '-7 us'), (21, '5000 hours')) s(id, v) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = t.v + s.v WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, s.v)
BEGIN
INSERT INTO t (id, v) VALUES (30, '-3 days')
UPDATE t SET v = v * 2 WHERE id IN (30, 20)
DELETE FROM t WHERE v = '-1.000001 s'
SELECT id, v FROM t WHERE id > 9 ORDER BY id
COMMIT
SELECT * FROM t ORDER BY id
-- Copies
CREATE TABLE c AS SELECT id, v, z, a, r, NULL::interval AS n FROM t
SELECT * FROM c ORDER BY id
CREATE TABLE l (LIKE t INCLUDING ALL)
INSERT INTO l SELECT * FROM t
SELECT * FROM l EXCEPT SELECT * FROM t
CREATE VIEW w AS SELECT id, v, z FROM t
UPDATE w SET v = v - interval '1 us' WHERE id = 0 RETURNING *
CREATE MATERIALIZED VIEW m AS SELECT id, -v AS v, z FROM w WHERE id < 4
INSERT INTO w VALUES (-1, '9 us', '01:00-07')
REFRESH MATERIALIZED VIEW m
SELECT * FROM m ORDER BY id
-- Changes of type
ALTER TABLE c ADD d interval DEFAULT '-1 day', ADD e interval DEFAULT interval '1 us' * -3, ADD f timetz DEFAULT '01:02+03'
ALTER TABLE c ALTER r TYPE interval minute, ALTER z TYPE text, ALTER v TYPE text, ALTER n TYPE interval USING id * interval '-1 us'
SELECT * FROM c ORDER BY id
DELETE FROM c WHERE id IN (5, 6)
ALTER TABLE c ALTER z TYPE timetz USING z::timetz, ALTER v TYPE interval USING v::interval
SELECT * FROM c ORDER BY id
-- Keys and rules
CREATE DOMAIN early AS interval CHECK (VALUE < '0')
CREATE TABLE k (v interval PRIMARY KEY, z timetz UNIQUE, e early, g interval GENERATED ALWAYS AS (-v) STORED, CHECK (v < '1 year'))
INSERT INTO k VALUES ('1 mon', '10:00+01', '-1 us'), ('-1 day', '09:00+00', NULL)
INSERT INTO k VALUES ('30 days') -- fails: 23505
INSERT INTO k VALUES ('1 s', '10:00+01') -- fails: 23505
INSERT INTO k VALUES ('1 s', NULL, '1 us') -- fails: 23514
INSERT INTO k VALUES ('400 days') -- fails: 23514
INSERT INTO k VALUES ('-24 hours') ON CONFLICT (v) DO UPDATE SET e = excluded.v
CREATE TABLE child (v interval REFERENCES k ON UPDATE CASCADE)
INSERT INTO child VALUES ('720 hours')
INSERT INTO child VALUES ('1 us') -- fails: 23503
UPDATE k SET v = '-5 us' WHERE v = '1 mon'
DELETE FROM k WHERE v = '-5 us' -- fails: 23503
SELECT * FROM k, child ORDER BY k.v
CREATE TABLE apart AS SELECT i, CASE WHEN i % 2 = 0 THEN interval '1 mon' ELSE interval '30 days' END AS v FROM generate_series(1, 100) i
SELECT v::text, count(*) FROM apart GROUP BY 1 ORDER BY 1
CREATE TABLE extreme AS SELECT interval '-178956970 years -8 mons -2147483648 days -2562047788:00:54.775807' - interval '1 us' AS v
INSERT INTO extreme SELECT -(v + interval '1 mon 1 day 1 us') FROM extreme RETURNING v
SELECT v FROM extreme ORDER BY v::text
CREATE TABLE clocks (id int, z timetz)
INSERT INTO clocks VALUES (1, '23:00-05'), (2, '24:00+00'), (3, '10:00+02'), (4, '08:00+00'), (5, '09:30+03'), (6, NULL)
SELECT min(z), max(z), array_agg(z ORDER BY z), array_agg(DISTINCT z), percentile_disc(0.9) WITHIN GROUP (ORDER BY z) FROM clocks
SELECT id, max(z) OVER (ORDER BY id), rank() OVER (ORDER BY z) FROM clocks ORDER BY ARRAY[z]
SELECT greatest(a.z, b.z), least(a.z, b.z), ARRAY[a.z] < ARRAY[b.z], a.z < b.z FROM clocks a, clocks b ORDER BY a.id, b.id
SELECT id, count(*) OVER (ORDER BY z RANGE '2 h' PRECEDING), count(*) OVER (ORDER BY z::time DESC RANGE BETWEEN '1 day 2 h' PRECEDING AND '9 h' FOLLOWING) FROM clocks ORDER BY id
