package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * ANY or ALL between a row of several fields and a query. DuckDB's own gives NULL as soon as any field is NULL, also
 * where another field decides (duckdb/duckdb#22683), and fails inside on an order of rows (duckdb/duckdb#22894).
 *
 * <p>ALL is NOT ANY with the opposite comparison, so each form looks for a row that makes {@code symbol} true.
 *
 * @param left in the forms that DuckDB compares, as the query's columns are
 */
record RowQuantifiers(List<Value> left, String symbol, boolean negated, Sql query) {
    private static final List<String> SYMBOLS = List.of("=", "<", ">", "<>", ">=", "<=");

    static RowQuantifiers of(List<Value> left, String symbol, boolean all, Sql query) {
        return new RowQuantifiers(left, all ? SYMBOLS.get((SYMBOLS.indexOf(symbol) + 3) % 6) : symbol, all, query);
    }

    /**
     * The row moves into a subquery, so it must hold no aggregate or window function. Where the query is the same for
     * every row, equal rows are found by hashing, and only those with a NULL are compared with all the others.
     */
    Value joined(boolean correlated) {
        Sql row = Sql.of("(SELECT $1) AS _left($2)", left, fields(i -> "_l" + i));
        Sql columns = Sql.join(", ", fields(i -> "_r" + i));
        Sql test = comparison(i -> "_l" + i, i -> "_r" + i);
        if (correlated || !symbol.equals("=")) {
            return result(Sql.of(
                    "(SELECT CASE WHEN bool_or($1) THEN true WHEN count(*) = count($1) THEN false END"
                            + " FROM ($2) AS _right($3), $4)",
                    test,
                    query,
                    columns,
                    row));
        }
        return result(Sql.of(
                "(WITH _right($2) AS MATERIALIZED (SELECT DISTINCT * FROM ($3)) SELECT CASE"
                        + " WHEN EXISTS (FROM _right WHERE $1) THEN true"
                        + " WHEN EXISTS (FROM _right WHERE ($5) AND $1 IS NULL) THEN NULL"
                        + " WHEN EXISTS (FROM _right WHERE ($6) AND $1 IS NULL) THEN NULL"
                        + " ELSE false END FROM $4)",
                test,
                columns,
                query,
                row,
                Sql.join(" OR ", fields(i -> "_r" + i + " IS NULL")),
                Sql.join(" OR ", fields(i -> "_l" + i + " IS NULL"))));
    }

    /** The row stays where it is, and meets a list of the query's rows. */
    Value listed() {
        Sql rows = Sql.of(
                "(SELECT coalesce(list(DISTINCT row($1)), []) FROM ($2) AS _right($1))", fields(i -> "_r" + i), query);
        Sql tests = Sql.of(
                "list_transform([row($1, $2)], lambda _left: list_transform(_left[$3], lambda _right: $4))",
                left,
                rows,
                left.size() + 1,
                comparison(i -> "_left[" + i + "]", i -> "_right[" + i + "]"));
        return result(Sql.of(
                "list_transform($1, lambda _tests: CASE WHEN list_contains(_tests, true) THEN true"
                        + " WHEN len(_tests) = list_count(_tests) THEN false END)[1]",
                tests));
    }

    private Value result(Sql any) {
        return Value.of(SqlType.BOOL, negated ? "(NOT $1)" : "$1", any);
    }

    private List<String> fields(IntFunction<String> name) {
        return IntStream.rangeClosed(1, left.size()).mapToObj(name).toList();
    }

    private Sql comparison(IntFunction<String> one, IntFunction<String> other) {
        if (left.size() == 1 || symbol.equals("=") || symbol.equals("<>")) {
            return Sql.of(
                    "($1)",
                    Sql.join(
                            symbol.equals("=") ? " AND " : " OR ",
                            fields(i -> one.apply(i) + symbol + other.apply(i))));
        }
        // The first fields that are not equal decide.
        int last = left.size();
        List<String> cases = fields(i ->
                "WHEN (%1$s = %2$s) IS NOT TRUE THEN %1$s %3$s %2$s".formatted(one.apply(i), other.apply(i), symbol));
        return Sql.of(
                "CASE $1 ELSE $2 $3 $4 END",
                Sql.join(" ", cases.subList(0, last - 1)),
                one.apply(last),
                symbol,
                other.apply(last));
    }
}
