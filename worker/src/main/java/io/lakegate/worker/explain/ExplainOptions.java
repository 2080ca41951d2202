package io.lakegate.worker.explain;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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
        Layout layout = Layout.TEXT;
        if (in.at("(") && !in.peek(1).is("(") && !QUERIES.contains(in.peek(1).value())) {
            in.next();
            do {
                layout = option(in, given).orElse(layout);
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
                layout,
                source.slice(in.index(), source.tokens().size() - 1));
    }

    /** Notes a switch, or gives the layout if the option is FORMAT. */
    private static Optional<Layout> option(TokenCursor in, Map<String, Boolean> given) {
        Token option = in.expect(Token.Kind.WORD);
        String name = option.is("analyse") ? "analyze" : option.value();
        String value = in.at(",") || in.at(")") ? "on" : Lexer.fold(in.next().value());
        if (name.equals("format")) {
            if (!Set.of("text", "json", "xml").contains(value)) {
                SqlState state =
                        value.equals("yaml") ? SqlState.FEATURE_NOT_SUPPORTED : SqlState.INVALID_PARAMETER_VALUE;
                String message = "EXPLAIN has the formats text, json and xml, not \"%s\"".formatted(value);
                throw in.source().error(state, message, option);
            }
            return Optional.of(Layout.valueOf(value.toUpperCase(Locale.ROOT)));
        }
        if (!SWITCHES.contains(name)) {
            throw in.source()
                    .error(SqlState.SYNTAX_ERROR, "unrecognized EXPLAIN option \"%s\"".formatted(name), option);
        }
        if (!Set.of("true", "on", "1", "false", "off", "0").contains(value)) {
            throw SqlState.SYNTAX_ERROR.error(name + " requires a Boolean value");
        }
        given.put(name, Set.of("true", "on", "1").contains(value));
        return Optional.empty();
    }

    /** The statement that makes DuckDB give what {@link PlanNode} reads. */
    public Sql around(Sql explained) {
        return Sql.of(analyze ? "EXPLAIN (ANALYZE, FORMAT json) $1" : "EXPLAIN (FORMAT json) $1", explained);
    }
}
