package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Set;

/**
 * Numerics that are to be compared. DuckDB is exact only for a plain comparison of two. For arrays, and between a value
 * and a subquery, it takes a common type that gives up digits after the point.
 */
public final class Scales {
    private static final Set<String> COMPARING =
            Set.of("=", "<>", "<", "<=", ">", ">=", "@>", "<@", "&&", "array_position", "array_positions");

    private Scales() {}

    /** The numerics and arrays of numerics among them, all with the widest of their scales. */
    public static List<Value> widest(List<Value> values) {
        int scale = Value.types(values).stream().mapToInt(SqlType::scale).max().orElse(0);
        return values.stream().map(value -> widened(value, scale)).toList();
    }

    static List<Value> ofArguments(String function, List<Value> arguments) {
        boolean compares = COMPARING.contains(function);
        return compares && Value.types(arguments).stream().anyMatch(SqlType::isArray) ? widest(arguments) : arguments;
    }

    private static Value widened(Value value, int scale) {
        SqlType type = value.type();
        boolean isNarrower = type.base() == BaseType.NUMERIC && type.scale() < scale;
        return isNarrower ? value.castTo(SqlType.numeric(scale, true).withDimensions(type.dimensions())) : value;
    }
}
