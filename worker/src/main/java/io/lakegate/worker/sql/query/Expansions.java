package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes {@code FROM t, unnest(t.list)} with the function in a select list over {@code t}. DuckDB runs a lateral join
 * by numbering, grouping and joining the rows, which is many times slower. The function's columns then belong to DuckDB's
 * {@code t}, under their own names and in their own places.
 */
final class Expansions {
    /** The rows of a function in FROM: a list, and the columns that are made from {@code _row} and {@code _number} of the function's range. */
    record Rows(Sql list, boolean numbered, List<Sql> columns) {}

    /** DuckDB's hidden columns, and those made from them, do not pass through a subquery. */
    private static final Set<String> HIDDEN =
            Set.of("rowid", "filename", "file_row_number", "file_index", "snapshot_id");

    private Expansions() {}

    /**
     * The two items as one, if that can be done.
     *
     * @param keepsLeft whether an empty list gives a NULL, as in LEFT JOIN. A whole row of several columns would not show that
     */
    static Optional<FromClauses.Item> of(
            Context context, Scope outer, FromClauses.Item left, FromClauses.Item right, boolean keepsLeft) {
        Rows rows = right.expansion();
        if (rows == null
                || (keepsLeft && !isOneColumn(right.ranges().getFirst()))
                || left.ranges().size() != 1
                || !suits(context, outer, left.ranges().getFirst(), right, rows.list())) {
            return Optional.empty();
        }
        String table = left.ranges().getFirst().name();
        RangeVariable function = right.ranges().getFirst();
        List<Output> columns = RangeVariable.references(table, Output.fields(function.columns()));
        List<Output> hidden = function.hidden().stream()
                .map(alias -> new Output(alias.name(), columns.getFirst().value()))
                .toList();
        List<Sql> named = IntStream.range(0, columns.size())
                .mapToObj(i -> Sql.of(
                        "$1 AS $2",
                        rows.columns().get(i),
                        Sql.name(columns.get(i).name())))
                .toList();
        Sql sql = Sql.of(
                "(SELECT * EXCLUDE (_row, _number), $1 FROM (SELECT *, unnest($2) AS _row, $3 AS _number FROM $4) AS $5) AS $6",
                Sql.list(named),
                keepsLeft ? Sql.of("CASE WHEN len($1) > 0 THEN $1 ELSE [NULL] END", rows.list()) : rows.list(),
                rows.numbered() ? Sql.of("generate_subscripts($1, 1)", rows.list()) : Sql.of("0"),
                left.sql(),
                Sql.name(function.name()),
                Sql.name(table));
        List<RangeVariable> ranges = List.of(
                left.ranges().getFirst(), new RangeVariable(function.name(), columns, hidden, function.knowledge()));
        return Optional.of(new FromClauses.Item(
                sql,
                ranges,
                Stream.concat(left.columns().stream(), columns.stream()).toList()));
    }

    /** Whether the function's name stands for its only column, and not for a row. */
    private static boolean isOneColumn(RangeVariable function) {
        return function.columns().size() == 1
                && (function.columns().getFirst().name().equals(function.name())
                        || !function.hidden().isEmpty());
    }

    private static boolean suits(
            Context context, Scope outer, RangeVariable table, FromClauses.Item function, Sql list) {
        Set<String> names = new HashSet<>(Set.of("_row", "_number"));
        Set<String> hidden = new HashSet<>(HIDDEN);
        hidden.addAll(Output.names(table.hidden()));
        return table.knowledge() == RangeVariable.Knowledge.EXACT
                && Correlations.reads(list, List.of(table))
                && !Correlations.reads(list, outer.visibleRanges())
                && !list.isVolatile()
                && !list.text().contains("SELECT ")
                && Stream.concat(table.columns().stream(), function.columns().stream())
                        .allMatch(column -> names.add(Lexer.fold(column.name())))
                && context.source().tokens().stream()
                        .noneMatch(token -> token.isName() && hidden.contains(Lexer.fold(token.value())));
    }
}
