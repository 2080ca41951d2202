package io.lakegate.worker.sql.query;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import java.util.ArrayList;
import java.util.List;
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
        Sql row = Sql.of("(SELECT $1) AS _left($2)", Sql.list(left), Sql.list(fields("_l$1")));
        Sql rows = Sql.of("(SELECT DISTINCT * FROM ($1)) AS _right($2)", query, Sql.list(fields("_r$1")));

        Sql pairs = correlated || !symbol.equals("=") ? Sql.of("$1, $2", row, rows) : hashed(row, rows);
        Sql test = comparison(fields("_l$1"), fields("_r$1"));
        return result(Sql.of(
                "(SELECT CASE WHEN bool_or($1) THEN true WHEN count(*) = count($1) THEN false END FROM $2)",
                test,
                pairs));
    }

    /** Rows meet in one of three ways: 0 by their values, 1 if the right one has a NULL, and 2 if the left one has. */
    private Sql hashed(Sql row, Sql rows) {
        List<Sql> same =
                fields("CASE WHEN _lway = 0 THEN _l$1 END IS NOT DISTINCT FROM CASE WHEN _rway = 0 THEN _r$1 END");
        Sql leftLacks = Sql.join(" OR ", fields("_l$1 IS NULL"));
        Sql rightLacks = Sql.join(" OR ", fields("_r$1 IS NULL"));
        Sql one = Sql.of("SELECT *, unnest([CASE WHEN $2 THEN 2 ELSE 0 END, 1]) AS _lway FROM $1", row, leftLacks);
        Sql other = Sql.of("SELECT *, unnest([CASE WHEN $2 THEN 1 ELSE 0 END, 2]) AS _rway FROM $1", rows, rightLacks);
        return Sql.of("($1) JOIN ($2) ON _lway = _rway AND $3", one, other, Sql.join(" AND ", same));
    }

    /** The row stays where it is, and meets a list of the query's rows. */
    Value listed() {
        Sql names = Sql.list(fields("_r$1"));
        Sql rows = Sql.of("(SELECT coalesce(list(DISTINCT row($1)), []) FROM ($2) AS _right($1))", names, query);
        Sql tests = Sql.of(
                "list_transform([row($1, $2)], lambda _left: list_transform(_left[$3], lambda _right: $4))",
                Sql.list(left),
                rows,
                Sql.number(left.size() + 1),
                comparison(fields("_left[$1]"), fields("_right[$1]")));
        Sql any = Sql.of(
                "CASE WHEN list_contains(_tests, true) THEN true WHEN len(_tests) = list_count(_tests) THEN false END");
        return result(Sql.of("list_transform($1, lambda _tests: $2)[1]", tests, any));
    }

    private Value result(Sql any) {
        return Value.test(negated ? "(NOT $1)" : "$1", any);
    }

    /** The template for each field, with the field's number as $1. */
    private List<Sql> fields(@CompileTimeConstant String template) {
        return IntStream.rangeClosed(1, left.size())
                .mapToObj(i -> Sql.of(template, Sql.number(i)))
                .toList();
    }

    private Sql comparison(List<Sql> one, List<Sql> other) {
        List<Sql> tests = new ArrayList<>();
        List<Sql> cases = new ArrayList<>();
        for (int i = 0; i < one.size(); i++) {
            tests.add(Sql.of("$1 $2 $3", one.get(i), Sql.word(symbol), other.get(i)));
            cases.add(Sql.of("WHEN ($1 = $2) IS NOT TRUE THEN $3", one.get(i), other.get(i), tests.getLast()));
        }
        if (one.size() == 1 || symbol.equals("=") || symbol.equals("<>")) {
            return Sql.of("($1)", Sql.join(symbol.equals("=") ? " AND " : " OR ", tests));
        }
        // The first fields that are not equal decide.
        return Sql.of("CASE $1 ELSE $2 END", Sql.join(" ", cases.subList(0, one.size() - 1)), tests.getLast());
    }
}
