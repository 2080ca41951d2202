package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Numeric arithmetic on a million seeded values, digit for digit. {@code -Dseed=n} tries others. */
class NumericDigitsIT {
    private static final int ROWS = 12_000;

    /**
     * Each column has values of every length that its type allows. Those of p and q have any scale, and those of near
     * are close to one, where a logarithm has the most digits.
     */
    private static final String TABLE = """
            CREATE TABLE v (id int, g int, i int, a numeric(12,2), b numeric(18,6), c numeric(38,10), w numeric,
                near numeric(14,12), small numeric(6,4), f float8, r real, pt text, qt text);
            INSERT INTO v SELECT id, id / 8, nullif(h1 %% (10 ^ (1 + id %% 9))::bigint, 0),
                h2 %% (10 ^ (1 + id %% 11))::bigint * 0.01,
                nullif(h3 %% (10 ^ (1 + id %% 17))::bigint, 0) * 0.000001,
                (h4 %% (10 ^ (id %% 19))::bigint)::numeric * (h1 %% (10 ^ (1 + id %% 13))::bigint) * 0.0000000001,
                trim_scale(h2 %% (10 ^ (1 + id %% 7))::bigint * 0.0001),
                1 + h3 %% (10 ^ (1 + id %% 12))::bigint * 0.000000000001,
                h4 %% 200000 * 0.0001,
                (h1 %% (10 ^ (1 + id %% 17))::bigint || 'e' || h2 %% 14 - 8)::float8,
                (h3 %% 100000000 || 'e' || h4 %% 9 - 4)::real,
                h1 %% (10 ^ (id %% 18))::bigint || 'e' || h3 %% 20 - 8,
                1 + abs(h2 %% (10 ^ (1 + id %% 16))::bigint) || repeat('75', id %% 23 / 2) || 'e' || h4 %% 16 - 14
            FROM (SELECT id, hashtextextended('a' || id, %1$d) AS h1, hashtextextended('b' || id, %1$d) AS h2,
                    hashtextextended('c' || id, %1$d) AS h3, hashtextextended('d' || id, %1$d) AS h4
                FROM generate_series(1, %2$d) id) hashes
            """;

    private static final List<String> EXPRESSIONS =
            """
            a / i; a / b; c / b; b / nullif(c, 0); p / q; w / 7; i / 3.0; 1 / q; a / b / q
            p + q; p - q; p * q; a * b; a * b * small; c * small; c + b; w * a; w + w; a / b * i + small; -p; abs(p)
            p % q; a % b; div(p, q); div(a, b); sign(p); scale(p / q); trim_scale(p); min_scale(c)
            round(a / i, 2); round(100.0 * i / 8, 1); floor(a / b); ceil(a / small); trunc(c / b, 3); trunc(p, id % 30 - 5); round(a * b, 3)
            round(p, 20); round(p, -2); round(c, 4); floor(c); ceil(p / q * 0.000000000000000000001); round(p, id % 30 - 5)
            (a / b)::numeric(30,5); (a / i)::bigint; (p / q)::float8; c::float8; w::float8
            f::numeric; r::numeric; round((f / 1e9)::numeric, 2)
            sqrt(abs(a)); sqrt(q); ln(abs(b)); ln(q); ln(near); log(q); log(2, abs(b)); exp(small); exp(near - 1)
            power(a, 2); power(near, id % 40 - 10); power(abs(b), 0.5); power(near, small); power(abs(small), near)
            round(ln(q), 4); floor(sqrt(abs(i))); ceil(log(abs(a) + 1)); trunc(exp(small), 5); round(power(1 + abs(near), small), 8)
            p < q; a / i >= a; small < a / i; p / q = p / q * 1.0; greatest(p, a, -q); least(b, p)
            width_bucket(a / i, -5, 20.5, 7); width_bucket(round(small, 1)::float8, 7.7, -3.3, 110)
            rank() OVER (ORDER BY p); rank() OVER (ORDER BY p * q DESC); count(*) OVER (PARTITION BY round(small, id % 3))
            avg(a) OVER (ORDER BY id ROWS 6 PRECEDING); avg(c) OVER (PARTITION BY g); sum(a / b) OVER (PARTITION BY g)
            sum(p * q) OVER (PARTITION BY g); max(p / q + id) OVER (PARTITION BY g); stddev(a) OVER (PARTITION BY g)
            var_pop(c) OVER (PARTITION BY g); stddev_pop(a / i) OVER (PARTITION BY g)
            """.lines().flatMap(line -> Stream.of(line.split("; "))).toList();

    @Test
    void everyDigitIsPostgres() {
        assertThat(ROWS * EXPRESSIONS.size()).isGreaterThan(1_000_000);
        List<String> different = new ArrayList<>();
        try (Comparison servers = new Comparison("cases_digits")) {
            Comparison.Outcome made = servers.run(TABLE.formatted(Long.getLong("seed", 1), ROWS));
            made.expected().succeeded();
            made.actual().succeeded();
            for (String expression : EXPRESSIONS) {
                Comparison.Outcome outcome = servers.run("""
                        SELECT string_agg(id || '=' || coalesce(x::text, ''), ' ' ORDER BY id) FROM (SELECT id, %s AS x
                        FROM (SELECT *, pt::numeric AS p, qt::numeric AS q FROM v WHERE small <> 0) v) results""".formatted(expression));
                outcome.expected().succeeded();
                if (outcome.grade() != Grade.EXACT) {
                    different.add(expression + ": " + firstDifference(outcome));
                }
            }
        }
        assertThat(different).isEmpty();
    }

    private static String firstDifference(Comparison.Outcome outcome) {
        if (Grade.failed(outcome.actual())) {
            return outcome.actual().error().message();
        }
        String[] expected = String.join(" ", Grade.lines(outcome.expected())).split(" ");
        String[] actual = String.join(" ", Grade.lines(outcome.actual())).split(" ");
        int row = Arrays.mismatch(expected, actual);
        return "PostgreSQL has %s, and Lakegate %s".formatted(expected[row], actual[row]);
    }
}
