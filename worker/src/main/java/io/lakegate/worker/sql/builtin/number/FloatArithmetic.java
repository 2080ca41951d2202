package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Locale;

/**
 * The operators of real and double precision. DuckDB's give infinity or zero where PostgreSQL reports an overflow or an
 * underflow. A test in SQL computes its operands again, and so doubles the work at each level of an expression. It is
 * therefore used only where a plain DuckDB may read the SQL.
 */
public final class FloatArithmetic {

    private static final List<String> TYPES = List.of("float4", "float8");

    /** Added to the largest real or double, anything less is rounded away. */
    private static final double HARMLESS_TERM = 1e30;

    private enum Operator {
        ADD("+"),
        SUBTRACT("-"),
        MULTIPLY("*"),
        DIVIDE("/");

        private final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }

        boolean isAdditive() {
            return this == ADD || this == SUBTRACT;
        }

        double apply(double left, double right) {
            return switch (this) {
                case ADD -> left + right;
                case SUBTRACT -> left - right;
                case MULTIPLY -> left * right;
                case DIVIDE -> left / right;
            };
        }
    }

    private FloatArithmetic() {}

    static void addTo(RuleBook rules) {
        for (Operator operator : Operator.values()) {
            String name = operator.name().toLowerCase(Locale.ROOT);
            JavaCall single = rules.defineVector("float4_" + name, vectors -> compute(operator, true, vectors));
            JavaCall wide = rules.defineVector("float8_" + name, vectors -> compute(operator, false, vectors));
            for (String left : TYPES) {
                for (String right : TYPES) {
                    rules.add(
                            "%s(%s,%s)".formatted(operator.symbol, left, right),
                            call -> translate(operator, call, call.result().is(BaseType.FLOAT4) ? single : wide));
                }
            }
        }
        TYPES.forEach(type -> IntegerRules.addSigns(rules, type));
        // DuckDB reports an overflow of this cast itself.
        rules.sql(
                "cast(float8,float4)",
                "CASE WHEN CAST($1 AS FLOAT) = 0 AND $1 <> 0 THEN $2 ELSE $1 END",
                raise(underflow()));
        rules.add("degrees(float8)", call -> call.call("/", call.argument(0), radiansPerDegree()));
        rules.add("radians(float8)", call -> call.call("*", call.argument(0), radiansPerDegree()));
    }

    private static Value radiansPerDegree() {
        return Constants.of(new Datum.Real(Math.PI / 180), SqlType.of(BaseType.FLOAT8));
    }

    private static Value translate(Operator operator, Invocation call, JavaCall java) {
        Value left = call.cast(call.argument(0), call.result());
        Value right = call.cast(call.argument(1), call.result());
        Value plain = call.typed("($1 $2 $3)", left, Sql.word(operator.symbol), right);
        if (operator.isAdditive() && (isHarmless(left) || isHarmless(right))) {
            return plain;
        }
        if (!call.typing().mayBeStored()) {
            SqlType wide = SqlType.of(BaseType.FLOAT8);
            return java.of(call.result(), left.castTo(wide), right.castTo(wide));
        }
        Sql byZero = operator == Operator.DIVIDE
                ? Sql.of(" WHEN $2 = 0 AND NOT isnan($1) THEN $3", left, right, raise(divisionByZero()))
                : Sql.empty();
        Sql vanished = operator.isAdditive()
                ? Sql.empty()
                : Sql.of(
                        " WHEN $1 = 0 AND $2 <> 0 AND $3 <> 0 AND isfinite($3) THEN $4",
                        plain,
                        left,
                        right,
                        raise(underflow()));
        return call.typed(
                "CASE$1 WHEN isinf($2) AND isfinite($3) AND isfinite($4) THEN $5$6 ELSE $2 END",
                byZero,
                plain,
                left,
                right,
                raise(overflow()),
                vanished);
    }

    private static boolean isHarmless(Value term) {
        return term.constant() instanceof Datum.Real(double value) && Math.abs(value) < HARMLESS_TERM;
    }

    /** A double has so many more digits than a real that rounding twice gives the real's own result. */
    private static void compute(Operator operator, boolean single, Vectors vectors) {
        Vectors.Input first = vectors.argument(0);
        Vectors.Input second = vectors.argument(1);
        if (first.kind() != Vectors.Kind.DOUBLE || second.kind() != Vectors.Kind.DOUBLE) {
            throw Vectors.mismatch();
        }
        int size = vectors.size();
        long[] lefts = new long[size];
        long[] rights = new long[size];
        first.readLongs(lefts);
        second.readLongs(rights);
        for (int row = 0; row < size; row++) {
            double left = Double.longBitsToDouble(lefts[row]);
            double right = Double.longBitsToDouble(rights[row]);
            double result = single ? (float) operator.apply(left, right) : operator.apply(left, right);
            if ((result == 0 || !Double.isFinite(result)) && !first.isNull(row) && !second.isNull(row)) {
                check(operator, left, right, result);
            }
            lefts[row] = Double.doubleToRawLongBits(result);
        }
        vectors.result().writeLongs(lefts);
        if (first.mayHaveNulls() || second.mayHaveNulls()) {
            for (int row = 0; row < size; row++) {
                if (first.isNull(row) || second.isNull(row)) {
                    vectors.result().setNull(row);
                }
            }
        }
    }

    private static void check(Operator operator, double left, double right, double result) {
        if (operator == Operator.DIVIDE && right == 0 && !Double.isNaN(left)) {
            throw divisionByZero();
        }
        if (Double.isFinite(left) && Double.isFinite(right)) {
            if (Double.isInfinite(result)) {
                throw overflow();
            }
            if (result == 0 && !operator.isAdditive() && left != 0 && right != 0) {
                throw underflow();
            }
        }
    }

    /** DuckDB's aggregate of the same name, which fails if it is not finite although all its arguments are. */
    public static Value aggregate(Invocation call) {
        Sql result = call.aggregation().call(call.name(), call.arguments());
        // Zero times a number is NaN unless the number is finite, and summing costs less than any other test.
        Sql zeros = Sql.join(" + ", call.arguments(), argument -> Sql.of("$1 * 0", argument));
        if (zeros.isVolatile() || zeros.text().contains("SELECT ")) {
            // The argument cannot be looked at twice, so an infinite one counts as an overflow too.
            return call.returning(
                    "list_transform([$1], lambda _sum: CASE WHEN isinf(_sum) THEN $2 ELSE _sum END)[1]",
                    result,
                    raise(overflow()));
        }
        return call.returning(
                "CASE WHEN NOT isfinite($1) AND $2 = 0 THEN $3 ELSE $1 END",
                result,
                call.aggregate("sum", zeros),
                raise(overflow()));
    }

    private static Sql raise(SqlException error) {
        return Raise.error(error.state(), error.getMessage());
    }

    static SqlException overflow() {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("value out of range: overflow");
    }

    static SqlException underflow() {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("value out of range: underflow");
    }

    private static SqlException divisionByZero() {
        return SqlState.DIVISION_BY_ZERO.error("division by zero");
    }
}
