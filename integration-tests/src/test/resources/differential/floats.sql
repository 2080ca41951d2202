-- Overflow and underflow of floats, in a query and in a view
CREATE TABLE f (id int, big float8, small float8, rbig real, rsmall real, inf float8, nan float8, zero float8, nothing float8)
INSERT INTO f SELECT i, 1e308, 1e-308, 3e38, 1e-38, 'Infinity', 'NaN', 0, NULL FROM generate_series(1, 3) i
SELECT big * 10 FROM f -- fails: 22003
SELECT big + big FROM f -- fails: 22003
SELECT -big - big FROM f -- fails: 22003
SELECT big / small FROM f -- fails: 22003
SELECT small * small FROM f -- fails: 22003
SELECT small / big FROM f -- fails: 22003
SELECT 1 / (big * big) FROM f -- fails: 22003
SELECT rbig + rbig FROM f -- fails: 22003
SELECT rsmall * rsmall FROM f -- fails: 22003
SELECT small::real FROM f -- fails: 22003
SELECT big::real FROM f -- fails: 22003
SELECT degrees(big) FROM f -- fails: 22003
SELECT big / zero FROM f -- fails: 22012
SELECT inf / zero FROM f -- fails: 22012
SELECT inf * 2, inf + big, inf - inf, big / inf, inf / small, zero * small, zero / big, nan / zero, nothing / zero, big * nothing, big - big, big + 1, rbig * 10, rbig / 7::real, small / 1e10, degrees(id), radians(id) FROM f ORDER BY id
CREATE VIEW product AS SELECT big * big AS v FROM f
SELECT * FROM product -- fails: 22003
CREATE VIEW vanishing AS SELECT rsmall / rbig AS v FROM f
SELECT * FROM vanishing -- fails: 22003
CREATE VIEW undefined AS SELECT big / zero AS v FROM f
SELECT * FROM undefined -- fails: 22012
CREATE VIEW allowed AS SELECT inf * 2 a, inf + big b, big / inf c, zero * small d, nan / zero e, nothing / zero g, big - big h, rbig / 7::real i FROM f
SELECT * FROM allowed
SELECT sum(big) FROM f -- fails: 22003
SELECT sum(rbig) FROM f -- fails: 22003
SELECT avg(big) FROM f -- fails: 22003
SELECT sum(big) OVER (ORDER BY id) FROM f -- fails: 22003
SELECT sum(big + 0 * random()) FROM f -- fails: 22003
SELECT var_pop(big / id) FROM f -- fails: 22003
SELECT covar_pop(big / id, big / id) FROM f -- fails: 22003
SELECT regr_sxx(id, big / id) FROM f -- fails: 22003
SELECT corr(big / id, big / id) FROM f -- fails: 22003
SELECT regr_slope(big / id, big / id) FROM f -- fails: 22003
SELECT sum(inf), avg(inf), sum(nan), sum(nothing), sum(DISTINCT big), sum(big) FILTER (WHERE id = 1), sum(CASE id WHEN 1 THEN inf ELSE -inf END), covar_pop(inf, id), sum(id::float8 ORDER BY id) FROM f
