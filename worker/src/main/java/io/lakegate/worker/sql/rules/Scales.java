package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Set;

/**
 * Numerics that are to be compared. DuckDB is exact only for a plain comparison of two decimals. For arrays, and
 * between a value and a subquery, it takes a common type that gives up digits after the point.
 */
public final class Scales {
    private static final Set<String> COMPARING =
            Set.of("=", "<>", "<", "<=", ">", ">=", "@>", "<@", "&&", "array_position", "array_positions");

    private static final Set<String> SUMMING =
            Set.of("sum", "avg", "stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop");

    private static final Set<String> SHIFTING = Set.of("lag", "lead");

    private Scales() {}

    /** The numerics and arrays of numerics among them, all with the widest of their scales. */
    public static List<Value> widest(List<Value> values) {
        int scale = Value.types(values).stream().mapToInt(SqlType::scale).max().orElse(0);
        return packedAlike(values).stream().map(value -> widened(value, scale)).toList();
    }

    /** If one is packed, so are the other numerics, since only packed ones have keys. */
    public static List<Value> packedAlike(List<Value> values) {
        if (values.stream().noneMatch(value -> value.type().isPacked()) && !outgrowDecimal(values)) {
            return values;
        }
        boolean opaque = values.stream().anyMatch(value -> value.type().isOpaque());
        return values.stream()
                .map(value ->
                        opaque ? value.unpacked() : value.type().base() == BaseType.NUMERIC ? value.packed() : value)
                .toList();
    }

    /** Whether one may be a column whose point has moved so far that no decimal holds the values of them all. */
    private static boolean outgrowDecimal(List<Value> values) {
        List<SqlType> types = values.stream()
                .filter(value -> !value.isNull() && value.type().base() == BaseType.NUMERIC)
                .map(Value::type)
                .toList();
        int scale = types.stream().mapToInt(SqlType::scale).max().orElse(0);
        return scale >= SqlType.WIDE_SCALE
                && types.stream().anyMatch(type -> type.scaleVaries() && type.scale() != SqlType.WIDE_SCALE)
                && types.stream()
                        .anyMatch(type -> type.scale() < scale && type.wholeDigits() + scale > SqlType.MAX_DIGITS);
    }

    static List<Value> ofArguments(Signature function, List<Value> arguments) {
        // A column whose point has moved this far would leave its sum too few digits before the point.
        if (SUMMING.contains(function.name()) && arguments.getFirst().type().scale() > NumericForms.QUOTIENT_SCALE) {
            return List.of(arguments.getFirst().packed());
        }
        if (SHIFTING.contains(function.name()) && arguments.size() == 3) {
            List<Value> alike = packedAlike(List.of(arguments.getFirst(), arguments.getLast()));
            return List.of(alike.getFirst(), arguments.get(1), alike.getLast());
        }
        if (Value.types(arguments).stream().noneMatch(SqlType::isArray)) {
            return arguments;
        }
        if (COMPARING.contains(function.name())) {
            return widest(arguments);
        }
        return function.name().equals("unnest") || function.parameters().contains("anycompatiblearray")
                ? packedAlike(arguments.stream().map(Scales::forElements).toList())
                : arguments;
    }

    /** An array whose elements are to be taken out. A parameter's have a scale that its type does not tell. */
    public static Value forElements(Value array) {
        if (array.type().base() != BaseType.NUMERIC
                || !array.type().isArray()
                || array.parameter().isEmpty()) {
            return array;
        }
        Value packed = array.packed();
        return Value.of(packed.type(), "CAST($1 AS $2)", packed, packed.type());
    }

    /**
     * The two sides of a comparison. A decimal stays as it is where it can, so that it needs no Java: it is below a
     * packed numeric just if it is below that numeric's ceiling at the decimal's scale.
     */
    public static List<Value> compared(Value left, String symbol, Value right) {
        List<Value> sides = List.of(left, right);
        boolean isLeft = left.type().isPacked();
        Value packed = isLeft ? left : right;
        SqlType other = (isLeft ? right : left).type();
        if (!packed.type().isPacked()
                || !other.is(BaseType.NUMERIC)
                || other.isPacked()
                || symbol.equals("=")
                || symbol.equals("<>")
                || packed.constant() != null
                || other.scale() > SqlType.WIDE_SCALE
                || (isLeft ? right : left).hasOwnScale()) {
            return packedAlike(sides);
        }
        boolean down = isLeft == (symbol.equals("<") || symbol.equals(">="));
        Formula rounded = Formula.of(packed).then(down ? Formula.Step.FLOOR : Formula.Step.CEIL, other.scale());
        int whole = packed.type().wholeDigits();
        if (whole >= SqlType.MAX_DIGITS - other.scale() && other.digits() < SqlType.MAX_DIGITS) {
            // What is beyond all the values of the decimal's type compares alike with each of them.
            whole = other.wholeDigits();
            rounded = rounded.then(Formula.Step.CLAMP, whole).then(Formula.Step.ROUND, other.scale());
        }
        Value bound = rounded.value(SqlType.decimal(whole + 1, other.scale()));
        return isLeft ? List.of(bound, right) : List.of(left, bound);
    }

    private static Value widened(Value value, int scale) {
        SqlType type = value.type();
        boolean isNarrower = type.base() == BaseType.NUMERIC && !type.isPacked() && type.scale() < scale;
        return isNarrower ? value.castTo(SqlType.numeric(scale, true).withDimensions(type.dimensions())) : value;
    }
}
