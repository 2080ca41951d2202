package io.lakegate.worker.sql.remedy;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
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
     * (duckdb/duckdb#23829) and for the very bits of a float (duckdb/duckdb#23944), so it misses equal values.
     */
    public static List<Value> againstBloomFilters(List<Value> operands) {
        return misleadsBloomFilters(operands)
                ? operands.stream()
                        .map(operand -> operand.constant() == null ? hidden(operand) : operand)
                        .toList()
                : operands;
    }

    public static boolean misleadsBloomFilters(List<Value> operands) {
        if (operands.stream().anyMatch(operand -> operand.type().is(BaseType.BYTEA))) {
            return true;
        }
        return operands.stream()
                        .anyMatch(operand -> operand.type().is(BaseType.FLOAT4)
                                || operand.type().is(BaseType.FLOAT8))
                && operands.stream().filter(operand -> !hasOneForm(operand)).count() > 1;
    }

    private static boolean hasOneForm(Value value) {
        return switch (value.constant()) {
            case Datum.Real(double number) -> number != 0 && !Double.isNaN(number);
            case Datum.Int(long number) -> number != 0;
            case null, default -> false;
        };
    }
}
