package io.lakegate.worker.sql.remedy;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;

/**
 * Keeps DuckDB from skipping files and row groups that hold a matching float. It does so in three ways:
 *
 * <ul>
 *   <li>Bounds leave NaN out (duckdb/ducklake#1264), and the Parquet writer says whether a file has one from its last row group alone.
 *   <li>A Bloom filter has a value's bits, so it misses the other zero and the other NaNs (duckdb/duckdb#23944).
 *   <li>DuckLake writes a constant into its query of the bounds as a decimal or a double, which may read back as the
 *       neighbouring float.
 * </ul>
 *
 * So floats are compared in a form that no scan can see through. Where NaN cannot match, a slightly wider range is added,
 * and that prunes.
 */
public final class FloatFilters {
    /** A longer expression is no column, and only a column is looked up in the bounds. */
    private static final int LONGEST_COLUMN = 400;

    private static final String ABOVE = "greatest($1 * 0.99999, $1 * 1.00001) + CAST('1e-37' AS FLOAT)";
    private static final String BELOW = "CASE WHEN isnan($1) THEN CAST('-inf' AS FLOAT)"
            + " ELSE least($1 * 0.99999, $1 * 1.00001) - CAST('1e-37' AS FLOAT) END";

    private FloatFilters() {}

    /**
     * An operand of a comparison, or a key of a join or of a sort. A bytea is hidden too, because a Bloom filter is asked
     * for its escaped text (duckdb/duckdb#23829). Any other type is left as it is.
     */
    public static Value unprunable(Value value) {
        return mayBeColumn(value) || (value.type().is(BaseType.BYTEA) && value.constant() == null)
                ? Barriers.hidden(value)
                : value;
    }

    public static Value compare(Value left, String symbol, Value right) {
        Sql test = Sql.of("$1 $2 $3", unprunable(left), Sql.word(symbol), unprunable(right));
        if (mayBeColumn(left) && isFixed(right)) {
            test = withRange(test, left, symbol, right, "<");
        } else if (isFixed(left) && mayBeColumn(right)) {
            test = withRange(test, right, symbol, left, ">");
        }
        return Value.test("($1)", test);
    }

    /** @param less the symbol which says that the column is the lesser */
    private static Sql withRange(Sql test, Value column, String symbol, Value fixed, String less) {
        if (symbol.equals("=")) {
            return Sql.of("$1 AND $2 BETWEEN $3 AND $4", test, column, Sql.of(BELOW, fixed), Sql.of(ABOVE, fixed));
        }
        return symbol.equals(less) || symbol.equals(less + "=")
                ? Sql.of("$1 AND $2 <= $3", test, column, Sql.of(ABOVE, fixed))
                : test;
    }

    public static boolean isFloat(SqlType type) {
        return type.is(BaseType.FLOAT4) || type.is(BaseType.FLOAT8);
    }

    private static boolean mayBeColumn(Value value) {
        return isFloat(value.type())
                && !isFixed(value)
                && value.sql().isShorterThan(LONGEST_COLUMN)
                && !value.sql().isVolatile();
    }

    private static boolean isFixed(Value value) {
        return isFloat(value.type()) && value.isFixed();
    }
}
