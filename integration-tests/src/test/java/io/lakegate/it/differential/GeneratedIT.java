package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Seeded random expressions over a table's columns. {@code -Dseed=n -Dexpressions=n} try others. */
class GeneratedIT {
    private static final Pattern HOLE = Pattern.compile("<([a-z]+)>");
    private static final int DEPTH = 3;

    private static final Map<String, List<String>> LEAVES = Map.of(
            "int", List.of("i", "s", "b", "3", "0", "-2", "NULL::int"),
            "numeric", List.of("d", "w", "1.5", "0.125", "-20.00"),
            "float", List.of("f", "2.5::float8"),
            "text", List.of("t", "v", "'a'::text", "''::text", "'Ab c'::text"),
            "bool", List.of("ok", "true", "NULL::bool"),
            "date", List.of("day", "date '2028-02-29'"),
            "timestamp", List.of("moment", "timestamp '2027-12-31 23:59:59.5'"),
            "interval", List.of("interval '1 month 2 days'", "interval '-90 minutes'"),
            "array", List.of("a", "ARRAY[1, NULL, 3]"));

    private static final Map<String, List<String>> FORMS = Map.of(
            "int",
                    List.of(
                            "(<int> + <int>)",
                            "(<int> - <int>)",
                            "(<int> * <int>)",
                            "(<int> / nullif(<int>, 0))",
                            "(<int> % 7)",
                            "abs(<int>)",
                            "length(<text>)",
                            "strpos(<text>, <text>)",
                            "(<numeric>)::int",
                            "(<date> - <date>)",
                            "coalesce(<int>, <int>)",
                            "greatest(<int>, <int>)",
                            "cardinality(<array>)",
                            "(<array>)[<int>]",
                            "CASE WHEN <bool> THEN <int> ELSE <int> END"),
            "numeric",
                    List.of(
                            "(<numeric> + <int>)",
                            "(<numeric> - <numeric>)",
                            "(<numeric> * <numeric>)",
                            "(<numeric> / nullif(<numeric>, 0))",
                            "round(<numeric>, 2)",
                            "trunc(<numeric>)",
                            "ceil(<numeric>)",
                            "(<int>)::numeric",
                            "extract(doy FROM <date>)",
                            "extract(second FROM <timestamp>)",
                            "coalesce(<numeric>, <int>)"),
            "float",
                    List.of(
                            "(<float> + <numeric>)",
                            "(<float> * <int>)",
                            "round(<float>)",
                            "sqrt(abs(<float>))",
                            "date_part('hour', <timestamp>)"),
            "text",
                    List.of(
                            "(<text> || <text>)",
                            "(<text> || <int>)",
                            "upper(<text>)",
                            "initcap(<text>)",
                            "left(<text>, (<int>)::int)",
                            "substr(<text>, (<int>)::int)",
                            "btrim(<text>)",
                            "replace(<text>, <text>, <text>)",
                            "(<date>)::text",
                            "(<interval>)::text",
                            "(<array>)::text",
                            "concat(<text>, <bool>, <int>)",
                            "split_part(<text>, ' ', 2)",
                            "to_char(<timestamp>, 'Dy DD Mon YYYY HH24:MI')",
                            "(jsonb_build_object('k', <text>) ->> 'k')"),
            "bool",
                    List.of(
                            "(<int> < <numeric>)",
                            "(<text> >= <text>)",
                            "(<date> = <timestamp>)",
                            "(<bool> AND <bool>)",
                            "(<bool> OR <bool>)",
                            "(NOT <bool>)",
                            "(<text> LIKE '%a%')",
                            "(<text> ~ '^[A-Z]')",
                            "(<int> = ANY (<array>))",
                            "(<int> IN (<int>, <int>))",
                            "(<int> IS DISTINCT FROM <int>)",
                            "(<interval> > <interval>)",
                            "(<array> @> <array>)"),
            "date", List.of("(<date> + (<int> % 400)::int)", "(<timestamp>)::date"),
            "timestamp",
                    List.of("(<timestamp> + <interval>)", "(<date> - <interval>)", "date_trunc('week', <timestamp>)"),
            "interval",
                    List.of(
                            "(<timestamp> - <timestamp>)",
                            "(<interval> * 1.5)",
                            "(<interval> + <interval>)",
                            "age(<timestamp>, <timestamp>)"),
            "array", List.of("(<array> || <array>)", "array_remove(<array>, 1)", "(<array>)[2:3]"));

    private final Random random = new Random(Long.getLong("seed", 1));

    @Test
    void generatedExpressionsHavePostgresValues() {
        List<String> types = FORMS.keySet().stream().sorted().toList();
        List<Comparison.Outcome> different = new ArrayList<>();
        try (Comparison servers = new Comparison("cases_generated")) {
            servers.run("""
                    CREATE TABLE g (id int, s smallint, i int, b bigint, d numeric(8,2), w numeric, f float8, t text,
                        v varchar(9), ok bool, day date, moment timestamp, a int[]);
                    INSERT INTO g VALUES
                        (1, 2, 17, 40, 10.25, 0.004, 1.5, 'one two', 'Été', true, '2027-01-31', '2027-03-14 01:59:26.5', '{1,2}'),
                        (2, -7, -4, -3, -0.05, 123456.5, -2.5, ' pad ', '', false, '1999-12-31', '1969-07-20 20:17', '{}'),
                        (3, 0, 0, 0, 0, 0, 0, 'a', 'A', true, '2000-02-29', '2000-01-01', '{NULL,0}'),
                        (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""").actual().succeeded();
            for (int i = 0; i < Integer.getInteger("expressions", 400); i++) {
                Comparison.Outcome outcome = servers.run(
                        "SELECT %s FROM g ORDER BY id".formatted(expression(types.get(i % types.size()), DEPTH)));
                if (outcome.grade() == Grade.REFUSED || outcome.grade() == Grade.WRONG) {
                    different.add(outcome);
                }
            }
        }
        assertThat(different).isEmpty();
    }

    private String expression(String type, int depth) {
        List<String> choices = (depth == 0 || (depth < DEPTH && random.nextInt(3) == 0) ? LEAVES : FORMS).get(type);
        return HOLE.matcher(choices.get(random.nextInt(choices.size())))
                .replaceAll(hole -> Matcher.quoteReplacement(expression(hole.group(1), depth - 1)));
    }
}
