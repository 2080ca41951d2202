package io.lakegate.worker.sql.remedy;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import java.util.List;

/** SQL that means the same as what it encloses, but that DuckDB's optimizer cannot see through. */
public final class Barriers {
    private Barriers() {}

    /** No rewrite that looks for a column, or for some form of expression, finds it in this. */
    public static Value hidden(Value value) {
        return Value.of(value.type(), "coalesce($1, NULL)", value);
    }

    /**
     * A query that picks its rows with LIMIT, OFFSET or DISTINCT ON. A join would pass the bounds of its other side
     * down to the scan, and other rows would then be picked (duckdb/duckdb#22963).
     */
    public static Sql againstJoins(Sql query) {
        return Sql.of("SELECT coalesce(COLUMNS(*), NULL) FROM ($1)", query);
    }

    /** A query into which no filter is pushed. */
    public static Sql againstFilters(Sql query) {
        return Sql.of("SELECT * FROM ($1) OFFSET 0", query);
    }

    /**
     * The operands of an equality. A Parquet file's Bloom filter is asked for the escaped text of a blob
     * (duckdb/duckdb#23829), so it misses equal values. {@link FloatFilters} sees to floats.
     */
    public static List<Value> againstBloomFilters(List<Value> operands) {
        return misleadsBloomFilters(operands)
                ? operands.stream()
                        .map(operand -> operand.constant() == null ? hidden(operand) : operand)
                        .toList()
                : operands;
    }

    public static boolean misleadsBloomFilters(List<Value> operands) {
        return operands.stream().anyMatch(operand -> operand.type().is(BaseType.BYTEA));
    }
}
