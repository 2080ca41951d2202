== probes on connecting
CREATE LOCAL TEMPORARY TABLE "#Tableau_1_Connect" ("COL" INTEGER) ON COMMIT PRESERVE ROWS;
DROP TABLE "#Tableau_1_Connect";
SELECT * INTO TEMPORARY "#Tableau_2_Connect" FROM (SELECT 1 AS COL) AS CHECKTEMP LIMIT 1;
DROP TABLE "#Tableau_2_Connect";
SELECT "SUBCOL" AS "COL" FROM (SELECT 1 AS "SUBCOL") "SUBQUERY" GROUP BY 1;
SELECT "COL" FROM (SELECT 1 AS "COL") AS "CHECKTOP" LIMIT 1;
SHOW lc_collate;

== extracts and filters
BEGIN;
DECLARE "SQL_CUR1" CURSOR WITH HOLD FOR SELECT CAST("orders"."status" AS TEXT) AS "status", "orders"."total" FROM "sales"."orders" "orders" ORDER BY "id";
FETCH 2048 IN "SQL_CUR1";
CLOSE "SQL_CUR1";
COMMIT;
CREATE LOCAL TEMPORARY TABLE "#Tableau_3_Filter" ("X_status" VARCHAR(10) COLLATE "C" NOT NULL) ON COMMIT PRESERVE ROWS;
-- with: 'paid'
INSERT INTO "#Tableau_3_Filter" ("X_status") VALUES ($1);
CREATE INDEX "_tidx_#Tableau_3_Filter" ON "#Tableau_3_Filter" ("X_status");
SELECT SUM("o"."total") AS "sum:total:ok" FROM "sales"."orders" "o" INNER JOIN "#Tableau_3_Filter" "f" ON ("o"."status" IS NOT DISTINCT FROM "f"."X_status") HAVING (COUNT(1) > 0);
SELECT "c"."name", "top"."measure" FROM sales.customers "c" INNER JOIN (SELECT customer_id, SUM(CAST(quantity AS BIGINT)) AS "measure" FROM sales.orders GROUP BY 1 ORDER BY 2 DESC NULLS LAST, 1 ASC LIMIT 2) "top" ON "c".id = "top".customer_id;

== number formulas
SELECT CAST(CEIL(weight) AS BIGINT), CAST(SIGN(total) AS SMALLINT), quantity ^ 2, CASE WHEN quantity = 0 THEN NULL ELSE id / quantity END,
    ROUND(CAST(weight AS NUMERIC), CAST(1.0 AS INTEGER)), CASE WHEN weight < 0 AND FLOOR(0.5) <> 0.5 THEN NULL ELSE POWER(weight, 0.5) END,
    LOG(CAST(2 AS NUMERIC), CAST(quantity AS NUMERIC)), CAST(CAST(weight / SQRT(3.0) AS NUMERIC(18, 0)) * SQRT(3.0) AS NUMERIC(18, 3)),
    CAST(TRUNC(CAST(total AS DOUBLE PRECISION) / 10) AS BIGINT), COALESCE(total, 0)
FROM sales.orders ORDER BY id;
SELECT AVG(CAST(quantity AS DOUBLE PRECISION)), ROUND(STDDEV_SAMP(total), 8), ROUND(CORR(weight, total)::numeric, 8), COUNT(DISTINCT status), BOOL_OR(quantity > 2) FROM sales.orders;

== text formulas
SELECT STRPOS(CAST(name AS TEXT), CAST('n' AS TEXT)) > 0, SUBSTR(RTRIM(CAST(name AS TEXT), ' '), GREATEST(1, CAST(FLOOR(2.7) AS INTEGER)), 3),
    REPEAT(' ', id) || UPPER(name), ASCII(name), CHR(CAST(FLOOR(64.0 + id) AS INTEGER)), BTRIM(name, ' '), name ~ '\d+',
    (SELECT (REGEXP_MATCHES(email, '(\w+)@(\w+)'))[2]), REGEXP_REPLACE(name, '[aeiou]', '_', 'g'), SPLIT_PART(email, '.', 2),
    CASE WHEN active THEN 1 WHEN NOT active THEN 0 ELSE NULL END
FROM sales.customers ORDER BY id;

== date formulas
SELECT CAST(TRUNC(EXTRACT(YEAR FROM placed)) AS INTEGER), DATE_TRUNC('QUARTER', CAST(placed AS TIMESTAMP)),
    CAST(FLOOR((7 + EXTRACT(DOY FROM placed) - 1 + EXTRACT(DOW FROM DATE_TRUNC('YEAR', placed))) / 7) AS INTEGER),
    CAST(DATE_TRUNC('DAY', shipped) AS DATE) + (-EXTRACT(DOW FROM shipped) * INTERVAL '1 DAY'),
    date_trunc('day', CAST('1900-01-01' AS DATE) + weight * INTERVAL '1 DAY'), shipped + quantity * INTERVAL '3 MONTH',
    CAST(shipped AS DATE) - CAST(placed AS DATE), EXTRACT(EPOCH FROM shipped - TIMESTAMP '1900-01-01') / 86400.0,
    TO_CHAR(placed, 'FMMonth'), TO_CHAR(placed, 'FMDay IYYY-IW'), TO_DATE('31.12.2024', 'DD.MM.YYYY'), TO_TIMESTAMP('2024 61', 'YYYY DDD')
FROM sales.orders WHERE placed >= (TIMESTAMP '2023-01-01 00:00:00.000') AND placed < (DATE '2025-01-01') ORDER BY id;
