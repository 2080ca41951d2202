package io.lakegate.worker.explain;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** What an EXPLAIN asks for, and of which statement. */
public record ExplainOptions(
        boolean analyze,
        boolean verbose,
        boolean costs,
        boolean timing,
        boolean summary,
        Layout layout,
        Source statement) {
    public enum Layout {
        TEXT,
        JSON,
        XML
    }

    /** A lake has no buffers, log or planner settings, so three of these add nothing to a plan. */
    private static final Set<String> SWITCHES =
            Set.of("analyze", "verbose", "costs", "timing", "summary", "buffers", "wal", "settings");

    private static final Set<String> QUERIES = Set.of("select", "values", "table", "from", "with");

    public static ExplainOptions parse(Source source) {
        TokenCursor in = new TokenCursor(source);
        in.expect("explain");
        Map<String, Boolean> given = new HashMap<>();
        if (in.at("(") && !in.peek(1).is("(") && !QUERIES.contains(in.peek(1).value())) {
            in.next();
            do {
                option(in, given);
            } while (in.accept(","));
            in.expect(")");
        } else {
            given.put("analyze", in.acceptWord(Set.of("analyze", "analyse")));
            given.put("verbose", in.accept("verbose"));
        }
        if (in.atEnd()) {
            throw in.syntaxError();
        }
        boolean analyze = given.getOrDefault("analyze", false);
        if (!analyze && (given.getOrDefault("timing", false) || given.getOrDefault("wal", false))) {
            throw SqlException.invalidParameter("EXPLAIN options TIMING and WAL require ANALYZE");
        }
        return new ExplainOptions(
                analyze,
                given.getOrDefault("verbose", false),
                given.getOrDefault("costs", true),
                given.getOrDefault("timing", analyze),
                given.getOrDefault("summary", analyze),
                layout(given),
                source.slice(in.index(), source.tokens().size() - 1));
    }

    private static Layout layout(Map<String, Boolean> given) {
        if (given.getOrDefault("xml", false)) {
            return Layout.XML;
        }
        return given.getOrDefault("json", false) ? Layout.JSON : Layout.TEXT;
    }

    private static void option(TokenCursor in, Map<String, Boolean> given) {
        Token option = in.expect(Token.Kind.WORD);
        String name = option.is("analyse") ? "analyze" : option.value();
        String value = in.at(",") || in.at(")") ? "on" : Lexer.fold(in.next().value());
        if (name.equals("format")) {
            if (!Set.of("text", "json", "xml").contains(value)) {
                throw in.source()
                        .error(
                                value.equals("yaml")
                                        ? SqlState.FEATURE_NOT_SUPPORTED
                                        : SqlState.INVALID_PARAMETER_VALUE,
                                "EXPLAIN has the formats text, json and xml, not \"%s\"".formatted(value),
                                option);
            }
            given.put("json", value.equals("json"));
            given.put("xml", value.equals("xml"));
        } else if (!SWITCHES.contains(name)) {
            throw in.source()
                    .error(SqlState.SYNTAX_ERROR, "unrecognized EXPLAIN option \"%s\"".formatted(name), option);
        } else if (Set.of("true", "on", "1", "false", "off", "0").contains(value)) {
            given.put(name, Set.of("true", "on", "1").contains(value));
        } else {
            throw new SqlException(SqlState.SYNTAX_ERROR, name + " requires a Boolean value");
        }
    }

    /** The statement that makes DuckDB give what {@link PlanNode} reads. */
    public Sql around(Sql explained) {
        return Sql.of(analyze ? "EXPLAIN (ANALYZE, FORMAT json) $1" : "EXPLAIN (FORMAT json) $1", explained);
    }
}
