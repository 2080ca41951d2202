package io.lakegate.worker.history;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Puts a query in the place of each call of DuckLake's change feed, which reports what happened to files rather than to
 * rows. The query leaves out:
 *
 * <ul>
 *   <li>the second report of a row whose transaction went on to empty its file (duckdb/ducklake#1387);
 *   <li>a row that one transaction both wrote and deleted;
 *   <li>the rows that a rewrite of files has only moved.
 * </ul>
 *
 * <p>It also keeps filters from the scan of deletions, which would test the wrong snapshot (duckdb/ducklake#1369),
 * and asks {@link DeletionTimes} for the right one.
 */
public record ChangeFeed(Source source, String alias, Connection connection) {
    private static final String PREFIX = "ducklake_";
    public static final Set<String> FUNCTIONS = Stream.of("table_changes", "table_insertions", "table_deletions")
            .flatMap(name -> Stream.of(name, PREFIX + name))
            .collect(Collectors.toUnmodifiableSet());
    private static final List<String> PARAMETERS =
            List.of("catalog", "schema_name", "table_name", "start_snapshot", "end_snapshot");

    /** An inlined row has no place of its own: its next version has the same. */
    private static final String ROWS = """
            (WITH "#moves" AS MATERIALIZED (
                SELECT snapshot_id FROM system.main.ducklake_snapshots($2) WHERE map_contains(changes, 'rewrite_delete')),
            "#written" AS MATERIALIZED (FROM (
                SELECT snapshot_id AS "#snapshot", rowid AS "#row", filename::VARCHAR AS "#file", file_row_number AS "#place", *
                FROM system.main.ducklake_table_insertions($1)) WHERE "#snapshot" NOT IN (FROM "#moves")),
            "#reported" AS MATERIALIZED (
                SELECT snapshot_id AS "#snapshot", rowid AS "#row",
                    CASE WHEN NOT starts_with(filename::VARCHAR, 'ducklake_inlined_data_') THEN filename::VARCHAR END AS "#file",
                    file_row_number AS "#place", *
                FROM system.main.ducklake_table_deletions($1) OFFSET 0),
            "#erased" AS MATERIALIZED (FROM (
                SELECT * REPLACE (system.main.$3("#file", "#place"::BIGINT, "#snapshot"::BIGINT) AS "#snapshot")
                FROM "#reported" OFFSET 0) WHERE "#snapshot" NOT IN (FROM "#moves")),
            "#insertions" AS MATERIALIZED (FROM "#written" EXCEPT FROM "#erased"),
            "#deletions" AS MATERIALIZED (FROM "#erased" EXCEPT FROM "#written")
            $4)""";

    private static final Sql VALUES = Sql.of("* EXCLUDE (\"#snapshot\", \"#row\", \"#file\", \"#place\")");
    private static final String SIDE = """
            SELECT "#snapshot" AS snapshot_id, "#row" AS rowid,
                CASE WHEN ("#snapshot", "#row") IN (SELECT ("#snapshot", "#row") FROM $1) THEN $2 ELSE $3 END AS change_type,
                $4 FROM $5""";
    private static final Sql CHANGES = Sql.of(
            "$1 UNION ALL $2",
            side("#insertions", "#deletions", "update_postimage", "insert"),
            side("#deletions", "#insertions", "update_preimage", "delete"));

    /** A row that is also on the other side, in the same snapshot, was updated. */
    private static Sql side(String own, String other, String updated, String otherwise) {
        return Sql.of(SIDE, Sql.name(other), Sql.literal(updated), Sql.literal(otherwise), VALUES, Sql.name(own));
    }

    public static String expand(String sql, String alias, Connection connection) {
        Source source = Lexer.statement(sql);
        StringBuilder text = new StringBuilder(sql);
        ChangeFeed feed = new ChangeFeed(source, alias, connection);
        LakeFunctions.calls(source, FUNCTIONS).reversed().forEach(call -> feed.replace(call, text));
        return text.toString();
    }

    private void replace(int call, StringBuilder text) {
        List<Token> tokens = source.tokens();
        int first = call;
        while (first > 1 && tokens.get(first - 1).is(".")) {
            first -= 2;
        }
        if (first == 0
                || Stream.of("call", "from", "join", "using", "lateral", ",", "(")
                        .noneMatch(tokens.get(first - 1)::is)) {
            return;
        }
        Token before = tokens.get(first - 1);
        Token name = tokens.get(call);
        String function = Lexer.fold(name.value());
        TokenCursor in = new TokenCursor(source, call + 1);
        List<Sql> arguments = new ArrayList<>();
        if (!function.startsWith(PREFIX)) {
            arguments.addAll(List.of(Sql.literal(alias), Sql.literal(schemaOf(tokens.subList(first, call)))));
        }
        Argument.list(in).stream()
                .sorted(Comparator.comparingInt(argument -> PARAMETERS.indexOf(argument.name())))
                .forEach(argument -> arguments.add(Sql.verbatim(argument.text())));
        int start = before.is("call") ? before.start() : tokens.get(first).start();
        Sql label =
                !in.at("as") && isFollowedBy(function, ".") ? Sql.of(" AS $1", Sql.name(name.value())) : Sql.empty();
        selection(function).filter(_ -> arguments.size() == PARAMETERS.size()).ifPresent(selection -> {
            Sql query =
                    Sql.of(ROWS, Sql.list(arguments), arguments.getFirst(), Sql.of(DeletionTimes.FUNCTION), selection);
            Sql replacement = Sql.of(before.is("call") ? "FROM $1$2" : "$1$2", query, label);
            text.replace(start, in.previous().end(), replacement.text());
        });
    }

    /** Each schema of the lake has the macros, and they read its tables. */
    private String schemaOf(List<Token> qualifiers) {
        boolean named = qualifiers.size() > 2
                || (!qualifiers.isEmpty() && !qualifiers.getFirst().value().equalsIgnoreCase(alias));
        return named
                ? qualifiers.get(qualifiers.size() - 2).value()
                : connection.query("SELECT system.main.current_schema()").text().orElseThrow();
    }

    /** Empty if the statement may use both a star and the columns that DuckLake hides from it, as no query can. */
    private Optional<Sql> selection(String function) {
        String side = function.substring(function.lastIndexOf('_') + 1);
        if (side.equals("changes")) {
            return Optional.of(CHANGES);
        }
        boolean usesHidden = function.startsWith(PREFIX) && mentions("snapshot_id", "rowid");
        boolean usesStar = Stream.of("select", ",", ".").anyMatch(word -> isFollowedBy(word, "*"));
        if ((usesHidden && usesStar) || mentions("file_row_number", "file_index")) {
            return Optional.empty();
        }
        Sql hidden = Sql.of(usesHidden ? "\"#snapshot\" AS snapshot_id, \"#row\" AS rowid, " : "");
        return Optional.of(Sql.of("SELECT $1$2 FROM $3", hidden, VALUES, Sql.name("#" + side)));
    }

    private boolean mentions(String... names) {
        return source.tokens().stream().anyMatch(token -> Stream.of(names).anyMatch(token::is));
    }

    private boolean isFollowedBy(String word, String symbol) {
        List<Token> tokens = source.tokens();
        return IntStream.range(1, tokens.size())
                .anyMatch(i ->
                        tokens.get(i).is(symbol) && tokens.get(i - 1).value().equalsIgnoreCase(word));
    }
}
