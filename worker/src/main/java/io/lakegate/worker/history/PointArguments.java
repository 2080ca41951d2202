package io.lakegate.worker.history;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Points in time that come as parameters. Until they have values those are NULL, on which DuckLake fails. */
public final class PointArguments {
    private static final Set<String> TAKE_POINTS =
            Stream.concat(Stream.of("at"), ChangeFeed.FUNCTIONS.stream()).collect(Collectors.toUnmodifiableSet());

    private PointArguments() {}

    /** Makes DuckDB put off binding an AT clause until its parameters have values, by using one with no type. */
    public static String deferred(String sql) {
        Source source = Lexer.statement(sql);
        StringBuilder text = new StringBuilder(sql);
        for (int at : LakeFunctions.calls(source, Set.of("at")).reversed()) {
            TokenCursor in = new TokenCursor(source, at + 1);
            if (in.at("(", "version") || in.at("(", "timestamp")) {
                Source point = Argument.list(in).getFirst().value();
                point.tokens().stream()
                        .filter(token -> token.kind() == Token.Kind.PARAMETER)
                        .findFirst()
                        .ifPresent(token -> {
                            Sql parameter = new Sql.Parameter(Integer.parseInt(token.value()));
                            Sql test = Sql.of(" CASE WHEN $1 IS NOT NULL THEN ", parameter);
                            text.insert(point.end(), " END").insert(point.start(), test.text());
                        });
            }
        }
        return text.toString();
    }

    /** For a statement that is described with NULL for its parameters: the present stands in for such a point. */
    public static String withPresent(String sql, Metadata metadata, Connection connection) {
        Source source = Lexer.statement(sql);
        TokenCursor in = new TokenCursor(source);
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int call : LakeFunctions.calls(source, TAKE_POINTS)) {
            if (call < in.index()) {
                continue;
            }
            boolean isClause = source.tokens().get(call).is("at");
            in.moveTo(call + 1);
            List<Argument> arguments = Argument.list(in);
            List<Argument> points = arguments.subList(Math.max(0, arguments.size() - 2), arguments.size());
            if (points.stream()
                    .flatMap(point -> point.value().tokens().stream())
                    .anyMatch(token -> token.is("null"))) {
                Sql present = Sql.number(metadata.snapshotOf(connection));
                int start = isClause
                        ? source.tokens().get(call + 1).end()
                        : points.getFirst().value().start();
                text.append(sql, copied, start);
                text.append(
                        Sql.of(isClause ? "VERSION => $1" : "$1, $1", present).text());
                copied = in.previous().start();
            }
        }
        return text + sql.substring(copied);
    }
}
