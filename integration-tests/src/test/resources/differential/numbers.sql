CREATE TABLE n (id int, s smallint, i int, b bigint, d numeric(10,2), w numeric, r real, f double precision)
INSERT INTO n VALUES (1, 7, 17, 5000000000, 10.25, 0.00004, 1.5, 2.5), (2, -7, -17, -3, -0.05, 12345678901234567890.5, -2.5, 1e-3), (3, 0, 0, 0, 0, 3, 0, 0), (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
SELECT * FROM n ORDER BY id
-- Integers
SELECT s + s, s * i, i - b, s + 1, -s, +i, abs(s), @ i FROM n ORDER BY id
SELECT i / 5, i % 5, b / 7, mod(b, 7), s / 2::smallint FROM n ORDER BY id
SELECT 100 / i FROM n ORDER BY id -- fails: 22012
SELECT 100 % i FROM n ORDER BY id -- fails: 22012
SELECT i / nullif(s, 0), NULL::int / 0 FROM n ORDER BY id
SELECT CASE WHEN i <> 0 THEN 100 / i END FROM n ORDER BY id
SELECT s * 10000 FROM n ORDER BY id
SELECT s * 10000::smallint FROM n ORDER BY id -- fails: 22003
SELECT i * 2147483647 FROM n ORDER BY id -- fails: 22003
SELECT b * b * b FROM n ORDER BY id -- fails: 22003
SELECT -2147483648, 2147483648, -9223372036854775808, 9223372036854775808
SELECT -2147483648 / -1 -- fails: 22003
SELECT abs(-2147483648) -- fails: 22003
SELECT i & 12, i | 12, i # 12, ~i, i << 29, i >> 1, b << 3, s << 14, i << 33 FROM n ORDER BY id
SELECT gcd(i, 34), lcm(i, 4), gcd(1.5, 0.25), lcm(1.5, 0.4), factorial(25) FROM n ORDER BY id
SELECT 1 + 2 * 3 - 4 / 2, 2 ^ 3 ^ 2, -2 ^ 2, 5 - -3, 7 % 4 * 2, 1 << 2 + 1
-- Numeric
SELECT d + 1, d - 0.005, d * 1.5, d * d, -d, abs(d), d % 3 FROM n ORDER BY id
SELECT d / 3, 1 / 3.0, 100000 / 7.0, 0.001 / 7, 22 / 7::numeric, div(d, 2) FROM n ORDER BY id
SELECT 1 / d FROM n ORDER BY id -- fails: 22012
SELECT w + 1, w * 2, w / 4, w * 0.5, w - d, w::text FROM n ORDER BY id
SELECT d / 3 * 3, (d / 7) + (d / 9), round(d / 3, 4), trunc(d / 3, 1), ceil(d / 3), floor(d / 3) FROM n ORDER BY id
SELECT round(d), round(d, 1), round(d, 4), round(d, -1), trunc(d), trunc(d, 1), ceil(d), floor(d), sign(d) FROM n ORDER BY id
SELECT round(d, id), round(i, 1), round(w, 3), trunc(w) FROM n ORDER BY id
SELECT sqrt(2.0), sqrt(1000000.5), exp(1.0), ln(2.0), ln(1.001), log(100.0), log(2, 10), 2.5 ^ 2, power(2.0, 0.5), power(1.05, -3)
SELECT scale(8.4100), min_scale(8.4100), trim_scale(8.4100), scale(d) FROM n ORDER BY id
SELECT sqrt(-1.0) -- fails: 2201F
SELECT ln(0.0) -- fails: 2201E
SELECT power(0.0, -1) -- fails: 2201F
SELECT 1e3, 1.50, .5, 5., 1e-20, 123456789012345678901234567890123456789012.5
SELECT 'NaN'::numeric, 'Infinity'::numeric
SELECT id FROM n WHERE d / 3 > 1 OR w < 0.001 ORDER BY d / 7 DESC
SELECT d / 4 AS q, count(*) FROM n GROUP BY d / 4 ORDER BY q
SELECT round(d / 4, 1), count(*) FROM n GROUP BY 1 ORDER BY 1
SELECT coalesce(d, 0), CASE WHEN id = 1 THEN d ELSE 0.5 END, greatest(d, 1.25), nullif(d, 0) FROM n ORDER BY id
SELECT width_bucket(d, 0, 20, 4), width_bucket(f, 5, -5, 10) FROM n ORDER BY id
SELECT g FROM generate_series(0.5, 2, 0.5) g
-- Floats
SELECT r + r, r * f, f - i, f / 4, r / 2::real, r * d FROM n ORDER BY id
SELECT 1 / f FROM n ORDER BY id -- fails: 22012
SELECT round(f), round(r), ceil(f), floor(f), trunc(f), sign(f), abs(r) FROM n ORDER BY id
SELECT sqrt(abs(f)), cbrt(27), exp(f), power(f, 2), |/ 25, ||/ 27, 2 ^ 0.5::float8, ln(10), log(1000), pi() FROM n ORDER BY id
SELECT sin(f), cos(f), tan(f), atan(f), atan2(f, 1), degrees(f), radians(f), sinh(f), tanh(f) FROM n ORDER BY id
SELECT sind(30), cosd(60), tand(45), cosd(90), asind(0.5), acosd(0.5), atand(1), atan2d(1, 1), sind(-150)
SELECT ln(f) FROM n ORDER BY id -- fails: 2201E
SELECT asin(2) -- fails: 22003
SELECT exp(1000) -- fails: 22003
SELECT power(-8::float8, 0.5) -- fails: 2201F
SELECT round(f, 2) FROM n -- fails: 42883
SELECT f % 2 FROM n -- fails: 42883
SELECT 'NaN'::float8 > 1e308, 'Infinity'::float8 + 1, '-inf'::real
-- Casts
SELECT d::int, d::smallint, f::int, r::bigint, i::numeric, i::real, b::float8, d::float8, w::float8 FROM n ORDER BY id
SELECT f::numeric, r::numeric, f::numeric(6,2), i::numeric(6,1), (1 / 3.0)::numeric(5,4), (0.1::float8 + 0.2)::numeric FROM n ORDER BY id
SELECT 0.5::float8::int, 1.5::float8::int, 2.5::int, -2.5::int, (7 / 2.0)::int
SELECT b::int FROM n -- fails: 22003
SELECT d::numeric(3,2) FROM n -- fails: 22003
SELECT i::text, d::text, f::text, r::varchar, (d / 3)::text, (i > 0)::text, (i > 0)::int, i::boolean FROM n ORDER BY id
SELECT t::int, t::numeric, t::float8, t::numeric(4,1) FROM (VALUES (' 12 '), ('-3'), (NULL)) v(t)
SELECT t::int FROM (VALUES ('12.5')) v(t) -- fails: 22P02
SELECT t::boolean FROM (VALUES ('yes'), ('Off'), ('t'), (NULL)) v(t)
SELECT int4(d), float8(i), numeric '1.50', real '2', double precision '1e2', 1::float(10) FROM n ORDER BY id
SELECT true + 1 -- fails: 42883
SELECT date '2030-01-01'::int -- fails: 42846
INSERT INTO n (w) VALUES (0.1234567890123456789012)
