CREATE TABLE views (
    id bigint, visitor bigint, site integer, region integer, address integer, campaign smallint, engine smallint,
    width smallint, reloaded smallint, seen timestamp, day date, device text, phrase text, title text, url text,
    referrer text);
INSERT INTO views
SELECT n * 7919, skewed * 1000003, skewed % 97 * (h % 3), skewed % 230, h % 400000, CASE WHEN h % 50 = 0 THEN h % 17 ELSE 0 END,
       h % 6, 800 + h % 9 * 140, h % 11 / 10, seen, seen::date,
       CASE WHEN h % 9 = 0 THEN 'phone ' || skewed % 40 ELSE '' END,
       CASE WHEN h % 7 = 0 THEN 'how to mend ' || substr(md5((skewed % 60000)::text), 1, 9) ELSE '' END,
       (ARRAY['Weather', 'Recipes', 'Новости', 'Maps', 'Used cars'])[1 + h % 5] || ' - page ' || skewed % 90000,
       'https://' || (ARRAY['maps', 'news', 'shop'])[1 + h % 3] || skewed % 97 || '.example/p/' || md5((skewed % 300000)::text),
       CASE WHEN h % 5 > 0 THEN 'http://' || CASE WHEN h % 2 = 0 THEN 'www.' ELSE '' END || 'from' || skewed % 500 || '.example/' || h % 70000 ELSE '' END
FROM (SELECT n, h, h % 1009 * (h % 499) AS skewed, timestamp '2024-07-01' + n * interval '1 second' AS seen
      FROM (SELECT n, n * 2654435761 % 1000000007 AS h FROM generate_series(1::bigint, {rows}) n) hashed) numbers
--------
-- Whole-table aggregates
SELECT count(*) FROM views
SELECT count(*) FROM views WHERE campaign > 0
SELECT sum(campaign), avg(width), avg(visitor), min(day), max(day) FROM views
SELECT count(DISTINCT visitor) FROM views
SELECT count(DISTINCT phrase) FROM views
SELECT sum(width + 1), sum(width + 2), sum(width + 3), sum(width + 4), sum(width + 5), sum(width + 6), sum(width + 7), sum(width + 8) FROM views
-- The largest of few groups, and of many
SELECT campaign, count(*) FROM views WHERE campaign > 0 GROUP BY 1 ORDER BY 2 DESC, 1
SELECT region, count(DISTINCT visitor), avg(width), sum(reloaded) FROM views GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT device, count(DISTINCT visitor) FROM views WHERE device <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT engine, phrase, count(*) FROM views WHERE phrase <> '' GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10
SELECT visitor, count(*) FROM views GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT visitor, extract(minute FROM seen), phrase, count(*) FROM views GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 10
SELECT id, address, count(*), sum(reloaded), avg(width) FROM views GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 10
SELECT url, count(*) FROM views GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT address, address + 1, address + 2, count(*) FROM views GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1 LIMIT 10
-- Searches
SELECT count(*), min(id) FROM views WHERE visitor = 600::bigint * 1000003
SELECT count(*) FROM views WHERE url LIKE '%maps4%'
SELECT phrase, min(url), min(title), count(DISTINCT visitor) FROM views WHERE title LIKE '%Maps%' AND url NOT LIKE '%shop%' AND phrase <> '' GROUP BY 1 ORDER BY 4 DESC, 1 LIMIT 10
SELECT * FROM views WHERE url LIKE '%news7%' ORDER BY seen LIMIT 10
SELECT phrase FROM views WHERE phrase <> '' ORDER BY seen DESC LIMIT 10
SELECT phrase FROM views WHERE phrase <> '' ORDER BY phrase LIMIT 10
-- Work on each string
SELECT site, avg(length(url)), count(*) FROM views GROUP BY 1 HAVING count(*) > 10 ORDER BY 3 DESC, 1 LIMIT 20
SELECT regexp_replace(referrer, '^https?://(?:www\.)?([^/]+)/.*$', '\1'), avg(length(referrer)), count(*) FROM views WHERE referrer <> '' GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 20
-- One site's dashboard
SELECT title, count(*) FROM views WHERE site = 0 AND day BETWEEN '2024-07-01' AND '2024-07-14' AND reloaded = 0 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
SELECT engine, CASE WHEN campaign = 0 THEN referrer ELSE '' END, url, count(*) FROM views WHERE site = 0 AND day < '2024-07-15' GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 10 OFFSET 100
SELECT width, day, count(*) FROM views WHERE site = 0 AND engine IN (0, 3) GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10
SELECT date_trunc('minute', seen)::text, count(*) FROM views WHERE site = 0 AND day <= '2024-07-02' GROUP BY date_trunc('minute', seen) ORDER BY date_trunc('minute', seen) LIMIT 10 OFFSET 5
