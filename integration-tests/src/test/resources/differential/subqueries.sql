CREATE TABLE crate (id int, bay int, label text, tags int[], seal bytea)
INSERT INTO crate VALUES (1, 1, 'a', '{NULL}', '\xff'), (2, 1, 'b', NULL, '\x01'), (3, 2, 'c', '{2,1}', '\x02'), (4, NULL, 'd', '{}', NULL), (NULL, 1, 'e', '{1}', '\x03'), (6, 3, NULL, '{1,2,3}', '\x04'), (6, 3, 'g', '{1}', '\x05')
SELECT label, seal FROM crate WHERE tags IS DISTINCT FROM '{}' ORDER BY 1
SELECT label, seal FROM crate WHERE NOT (tags IS NOT DISTINCT FROM '{1}') ORDER BY 1
SELECT label, seal FROM crate WHERE tags IS NOT DISTINCT FROM tags[1:2] ORDER BY 1
SELECT label, seal FROM crate WHERE (tags, 1) IS DISTINCT FROM ('{1}'::int[], 1) ORDER BY 1
SELECT a.label, b.seal FROM crate a JOIN crate b ON a.tags IS NOT DISTINCT FROM b.tags ORDER BY 1, 2
CREATE VIEW steps AS WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 3) SELECT n FROM s
SELECT label FROM crate c WHERE EXISTS (SELECT 1 FROM crate WHERE c.id IN (SELECT n FROM steps)) ORDER BY 1
SELECT label, (SELECT c.id > ALL (SELECT n FROM steps)), (SELECT c.id + 1 NOT IN (SELECT nullif(n, 1) FROM steps)) FROM crate c ORDER BY 1
WITH w AS MATERIALIZED (SELECT id, bay FROM crate) SELECT label, (SELECT count(*) FROM crate d WHERE (c.id, d.bay) IN (SELECT id, bay FROM w)) FROM crate c ORDER BY 1
WITH w AS MATERIALIZED (SELECT id FROM crate) SELECT label, x FROM crate c, LATERAL (SELECT c.bay + d.id < ANY (SELECT id FROM w) AS x FROM crate d WHERE d.label = 'd') s ORDER BY 1
-- EXISTS with = and <>
SELECT label, EXISTS (SELECT 1 FROM crate b WHERE b.bay = a.bay AND b.id <> a.id), NOT EXISTS (SELECT * FROM crate b WHERE a.label <> b.label AND (a.bay = b.bay AND b.id > 1)) FROM crate a ORDER BY 1
SELECT label FROM crate a WHERE NOT EXISTS (SELECT a.id FROM crate b WHERE b.bay = a.bay AND b.id != a.id AND b.label <> a.label) ORDER BY 1
SELECT bay, id FROM crate a GROUP BY bay, id HAVING EXISTS (SELECT FROM crate b WHERE b.bay = a.bay AND b.id <> a.id) ORDER BY 1, 2
SELECT label FROM crate a WHERE EXISTS (SELECT 1 FROM steps WHERE EXISTS (SELECT 1 FROM crate b WHERE b.bay = n AND b.id <> a.id)) ORDER BY 1
SELECT a.label, n FROM crate a JOIN steps ON n = a.id AND EXISTS (SELECT 1 FROM crate b WHERE b.bay = a.bay AND b.seal <> a.seal) ORDER BY 1
SELECT label FROM crate a WHERE EXISTS (SELECT missing FROM crate b WHERE b.bay = a.bay AND b.id <> a.id) -- fails: 42703
SELECT label FROM crate a WHERE EXISTS (SELECT 1 FROM crate b WHERE b.bay = a.bay AND b.id <> a.label) -- fails: 42883
UPDATE crate a SET label = upper(label) WHERE EXISTS (SELECT 1 FROM crate b WHERE b.bay = a.bay AND b.id <> a.id)
SELECT label FROM crate ORDER BY label COLLATE "C"
