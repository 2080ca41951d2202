package io.lakegate.worker.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nests each rule in each of its own arguments, so that no rule multiplies them. */
class RuleGrowthTest {
    private static final int DEPTH = 8;
    private static final TablesOnly SESSION = new TablesOnly(List.of("CREATE TABLE t (s text)"));
    private static final String HOLE = "<hole>";

    /** Constants, with which a rule often takes another form than with a column. */
    private static final Map<String, String> SAMPLES =
            Map.of("text", "'a'", "int4", "1", "int8", "1", "numeric", "1.5", "float8", "2");

    private static final List<String> CONSTRUCTS = Stream.of(
                    "@::int BETWEEN 0 AND 1",
                    "1 NOT BETWEEN SYMMETRIC @::int AND 5",
                    "@::int IN (1, 2, 3)",
                    "@::int IN (1, 2, 3, 4, 5, s::int)",
                    "@::int = ANY (ARRAY[1, s::int])",
                    "1 = ANY (ARRAY[1, @::int])",
                    "@::int > ALL (s::int[])",
                    "1 > ALL (@::int[])",
                    "1 = ANY (@::int[])",
                    "(@, s) IN (('a', 'b'), ('c', 'd'))",
                    "(@, s) < ('a', 'b')",
                    "(s, s) = (SELECT @, s)",
                    "ROW(@, s) IS NULL",
                    "@::jsonb IS DISTINCT FROM '1'",
                    "CASE @ WHEN 'a' THEN 1 WHEN 'b' THEN (SELECT 2) ELSE length(s) END",
                    "CASE s WHEN 'a' THEN 'x' WHEN 'b' THEN 'y' ELSE @ END",
                    "nullif(@::numeric / 3, 1)",
                    "coalesce(@::numeric / 3, 1)",
                    "greatest(@::jsonb, '1')",
                    "(s::int[])[@::int:2]",
                    "(@::int[])[1]",
                    "@::char(4)",
                    "@::numeric(6,2)",
                    "@::timestamp(1)")
            .map(template -> template.replace("@", HOLE))
            .toList();

    @Test
    void twiceTheDepthGivesAboutTwiceTheSize() {
        List<String> nested =
                templates().stream().filter(RuleGrowthTest::translates).toList();
        assertThat(nested)
                .hasSizeGreaterThan(1500)
                .filteredOn(RuleGrowthTest::multiplies)
                .isEmpty();
        assertThat(CONSTRUCTS).allMatch(RuleGrowthTest::translates);
    }

    @Test
    void aVolatileArgumentIsWrittenOnce() {
        List<String> repeating = templates().stream()
                // PostgreSQL evaluates the operands of these twice.
                .filter(template -> !template.contains(" BETWEEN ") && translates(template))
                .filter(template -> copies(translated(template, 1, "gen_random_uuid()::text")) > 1)
                .toList();
        assertThat(repeating).isEmpty();
    }

    @Test
    void theMacrosThatRulesUseAreKnownToCopyTheirArguments() throws SQLException {
        StringBuilder all = new StringBuilder();
        templates().stream()
                .filter(RuleGrowthTest::translates)
                .forEach(template -> all.append(translated(template, 1, "s").text()));
        Set<String> used = new TreeSet<>();
        try (Connection duckDb = PlainDuckDb.open();
                ResultSet macros = duckDb.createStatement().executeQuery("""
                        SELECT function_name || '(' FROM duckdb_functions(), unnest(parameters) AS p(name)
                        WHERE function_type = 'macro' AND schema_name = 'main'
                            AND len(regexp_extract_all(macro_definition, '\\b' || name || '\\b')) > 1""")) {
            while (macros.next()) {
                if (Pattern.compile("[ (]" + Pattern.quote(macros.getString(1)))
                        .matcher(all)
                        .find()) {
                    used.add(macros.getString(1));
                }
            }
        }
        assertThat(used).contains("split_part(").isSubsetOf(Sql.COPYING);
    }

    private static boolean multiplies(String template) {
        try {
            return translated(template, 2 * DEPTH, "s").size()
                    > 3 * translated(template, DEPTH, "s").size() + 10_000;
        } catch (SqlException tooLarge) {
            return true;
        }
    }

    private static long copies(Sql sql) {
        return switch (sql) {
            case Sql.Located located -> copies(located.inner());
            case Sql.Copied copied -> copied.times() * copies(copied.inner());
            case Sql.Sequence sequence ->
                sequence.parts().stream().mapToLong(RuleGrowthTest::copies).sum();
            case Sql.Parameter _ -> 0;
            default -> sql.text().contains("gen_random_uuid(") ? 1 : 0;
        };
    }

    /** Some signatures have no rule, or want a constant here. */
    private static boolean translates(String template) {
        try {
            return translated(template, 2, "s").size() > 0;
        } catch (SqlException e) {
            assertThat(e.state()).as(template).isNotEqualTo(SqlState.STATEMENT_TOO_COMPLEX);
            return false;
        }
    }

    private static Sql translated(String template, int depth, String innermost) {
        String expression = innermost;
        for (int i = 0; i < depth; i++) {
            expression = "(" + template.replace(HOLE, expression) + ")::text";
        }
        return new Translator(
                        Lexer.statements("SELECT " + expression + " FROM t").getFirst(), Map.of(), SESSION)
                .translate(Translator.Destination.CLIENT)
                .sql();
    }

    private static List<String> templates() {
        Set<String> templates = new TreeSet<>(CONSTRUCTS);
        for (String rule : BuiltInRules.RULES.names()) {
            String name = rule.replaceFirst("[(\\[].*", "");
            if (name.equals("cast")) {
                String[] types =
                        rule.substring("cast(".length(), rule.length() - 1).split(",", -1);
                templates.add(HOLE + "::" + concrete(types[0]) + "::" + concrete(types[1]));
            }
            Signature.named(name).forEach(signature -> templates.addAll(calls(signature)));
        }
        return List.copyOf(templates);
    }

    private static List<String> calls(Signature signature) {
        List<String> calls = new ArrayList<>();
        List<String> types = signature.parameters();
        for (int hole = 0; hole < types.size(); hole++) {
            for (boolean constants : List.of(false, true)) {
                int at = hole;
                calls.add(call(
                        signature,
                        IntStream.range(0, types.size())
                                .mapToObj(i ->
                                        (i == at ? HOLE : constants ? SAMPLES.getOrDefault(types.get(i), "s") : "s")
                                                + "::" + concrete(types.get(i)))
                                .toList()));
            }
        }
        return calls;
    }

    private static String call(Signature signature, List<String> arguments) {
        String call = signature.name() + "(" + String.join(", ", arguments) + ")";
        return switch (signature.kind()) {
            case OPERATOR ->
                (arguments.size() == 2 ? arguments.getFirst() : "") + " " + signature.name() + " "
                        + arguments.getLast();
            case FUNCTION -> signature.returnsSet() ? "SELECT " + call + " LIMIT 1" : call;
            case AGGREGATE -> "SELECT " + call + " FROM t";
            case WINDOW -> "SELECT " + call + " OVER () FROM t";
        };
    }

    private static String concrete(String type) {
        return SqlType.named(type)
                .map(_ -> type.startsWith("_") ? '"' + type.substring(1) + "\"[]" : '"' + type + '"')
                .orElse(type.contains("array") ? "int4[]" : "int4");
    }
}
