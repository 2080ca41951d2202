package io.lakegate.worker.sql.builtin.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Vectors;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** Arithmetic and functions of real and double precision. */
final class FloatRules {
    private FloatRules() {}

    static void addTo(RuleBook rules) {
        FloatArithmetic.addTo(rules);
        for (String name : List.of(
                "ceil", "ceiling", "floor", "trunc", "sign", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh",
                "asinh")) {
            rules.sql(name + "(float8)", "$2($1)", Sql.word(name));
        }
        rules.sql("cbrt(float8) ||/(float8)", "cbrt($1)");
        rules.sql("cot(float8)", "1 / tan($1)");
        rules.sql("atan2(float8,float8)", "atan2($1, $2)");
        rules.sql("pi()", "pi()");
        rules.sql("random()", "random()");
        // Halves go to the even neighbour. DuckDB's round takes them away from zero.
        rules.sql("round(float8)", "CASE WHEN abs($1 - trunc($1)) = 0.5 THEN round($1 / 2) * 2 ELSE round($1) END");
        guarded(rules, "sqrt(float8) |/(float8)", "sqrt", "$1 < 0", negativeRoot());
        guarded(rules, "ln(float8)", "ln", "$1 <= 0", badLogarithm());
        guarded(rules, "log(float8) log10(float8)", "log10", "$1 <= 0", badLogarithm());
        for (String name : List.of("asin", "acos")) {
            guarded(rules, name + "(float8)", name, "abs($1) > 1 AND NOT isnan($1)", outOfRange());
        }
        rules.java("atanh(float8)", a -> inverseTanh(a.real(0)));
        guarded(rules, "acosh(float8)", "acosh", "$1 < 1", outOfRange());
        onVectors(rules, "exp(float8)", (value, _) -> finite(Math.exp(value), value, value));
        onVectors(rules, "power(float8,float8) pow(float8,float8) ^(float8,float8)", FloatRules::power);
        final String bucket = "width_bucket(float8,float8,float8,int4)";
        rules.add(bucket, rules.defineVector(bucket, FloatRules::buckets)::apply);
        // These are exact at the angles whose answers are round numbers.
        rules.java("sind(float8)", a -> sine(a.real(0)));
        rules.java("cosd(float8)", a -> sine(a.real(0) + 90));
        rules.java("tand(float8)", a -> sine(a.real(0)) / sine(a.real(0) + 90) + 0.0);
        rules.java("cotd(float8)", a -> sine(a.real(0) + 90) / sine(a.real(0)) + 0.0);
        rules.java("asind(float8)", a -> angle(Math::asin, a.real(0)));
        rules.java("acosd(float8)", a -> angle(Math::acos, a.real(0)));
        rules.java("atand(float8)", a -> angle(Math::atan, a.real(0)));
        rules.java("atan2d(float8,float8)", a -> angle(y -> Math.atan2(y, a.real(1)), a.real(0)));
    }

    /** DuckDB's is positive at -1. */
    private static double inverseTanh(double value) {
        double size = Math.abs(value);
        if (size > 1) {
            throw outOfRange();
        }
        double twice = Math.log1p(size < 0.5 ? 2 * size + 2 * size * size / (1 - size) : 2 * size / (1 - size));
        return Math.copySign(twice / 2, value);
    }

    static SqlException negativeRoot() {
        return SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION.error("cannot take square root of a negative number");
    }

    static SqlException badLogarithm() {
        return SqlState.INVALID_ARGUMENT_FOR_LOGARITHM.error("cannot take logarithm of zero or a negative number");
    }

    static void checkPower(int baseSign, int exponentSign, boolean wholeExponent) {
        if (baseSign == 0 && exponentSign < 0) {
            throw SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION.error("zero raised to a negative power is undefined");
        }
        if (baseSign < 0 && !wholeExponent) {
            throw SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION.error(
                    "a negative number raised to a non-integer power yields a complex result");
        }
    }

    private static SqlException outOfRange() {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("input is out of range");
    }

    private static void guarded(
            RuleBook rules, String names, String function, @CompileTimeConstant String refused, SqlException error) {
        Sql failure = Raise.error(error.state(), error.getMessage());
        rules.sql(names, "CASE WHEN " + refused + " THEN $2 ELSE $3($1) END", failure, Sql.word(function));
    }

    /** The function is given the first and the last argument. */
    private static void onVectors(RuleBook rules, String names, DoubleBinaryOperator function) {
        JavaCall java = rules.defineVector(names.split(" ", -1)[0], vectors -> {
            Vectors.Input first = vectors.argument(0);
            Vectors.Input last = vectors.argument(vectors.arguments().size() - 1);
            long[] bits = new long[vectors.size()];
            long[] lastBits = new long[vectors.size()];
            // An argument that is always NULL may have no type.
            if (first.kind() != Vectors.Kind.OTHER && last.kind() != Vectors.Kind.OTHER) {
                first.readLongs(bits);
                last.readLongs(lastBits);
            }
            boolean hasNulls = first.mayHaveNulls() || last.mayHaveNulls();
            for (int row = 0; row < bits.length; row++) {
                if (hasNulls && (first.isNull(row) || last.isNull(row))) {
                    vectors.result().setNull(row);
                } else {
                    bits[row] = Double.doubleToRawLongBits(function.applyAsDouble(
                            Double.longBitsToDouble(bits[row]), Double.longBitsToDouble(lastBits[row])));
                }
            }
            vectors.result().writeLongs(bits);
        });
        rules.add(names, java::apply);
    }

    private static double power(double base, double exponent) {
        boolean whole = Double.isNaN(exponent) || exponent == Math.rint(exponent);
        checkPower((int) Math.signum(base), (int) Math.signum(exponent), whole);
        return base == 1 ? 1 : base == 0 ? Math.pow(base, exponent) : finite(Math.pow(base, exponent), base, exponent);
    }

    /** PostgreSQL refuses to reach infinity or zero from finite arguments. */
    private static double finite(double result, double first, double second) {
        boolean fromFinite = Double.isFinite(first) && Double.isFinite(second);
        if (fromFinite && (Double.isInfinite(result) || result == 0)) {
            throw result == 0 ? FloatArithmetic.underflow() : FloatArithmetic.overflow();
        }
        return result;
    }

    private static void buckets(Vectors vectors) {
        long[][] words = new long[4][vectors.size()];
        boolean[] nulls = new boolean[vectors.size()];
        for (int i = 0; i < words.length; i++) {
            Vectors.Input argument = vectors.argument(i);
            // An argument that is always NULL may have no type.
            if (argument.kind() != Vectors.Kind.OTHER) {
                argument.readLongs(words[i]);
            }
            boolean hasNulls = argument.mayHaveNulls();
            for (int row = 0; hasNulls && row < nulls.length; row++) {
                nulls[row] |= argument.isNull(row);
            }
        }
        for (int row = 0; row < nulls.length; row++) {
            if (nulls[row]) {
                vectors.result().setNull(row);
            } else {
                words[0][row] = bucket(
                        Double.longBitsToDouble(words[0][row]),
                        Double.longBitsToDouble(words[1][row]),
                        Double.longBitsToDouble(words[2][row]),
                        (int) words[3][row]);
            }
        }
        vectors.result().writeLongs(words[0]);
    }

    /** In floats, and with PostgreSQL's order of operations, which decides a value on the edge of a bucket. */
    private static int bucket(double value, double from, double to, int count) {
        String problem = null;
        if (count <= 0) {
            problem = "count must be greater than zero";
        } else if (Double.isNaN(value) || Double.isNaN(from) || Double.isNaN(to)) {
            problem = "operand, lower bound, and upper bound cannot be NaN";
        } else if (Double.isInfinite(from) || Double.isInfinite(to)) {
            problem = "lower and upper bounds must be finite";
        } else if (from == to) {
            problem = "lower bound cannot equal upper bound";
        }
        if (problem != null) {
            throw SqlState.INVALID_ARGUMENT_FOR_WIDTH_BUCKET_FUNCTION.error(problem);
        }
        if (from < to ? value < from : value > from) {
            return 0;
        }
        boolean beyond = from < to ? value >= to : value <= to;
        return beyond ? Math.addExact(count, 1) : (int) (count * (value - from) / (to - from) + 1);
    }

    private static double sine(double degrees) {
        if (Double.isInfinite(degrees)) {
            throw outOfRange();
        }
        double turn = Math.IEEEremainder(degrees, 360);
        double acute = Math.abs(turn) > 90 ? Math.copySign(180, turn) - turn : turn;
        return Math.abs(acute) == 30 ? Math.copySign(0.5, acute) : Math.sin(Math.toRadians(acute)) + 0.0;
    }

    private static double angle(DoubleUnaryOperator inverse, double value) {
        double degrees = Math.toDegrees(inverse.applyAsDouble(value));
        if (Double.isNaN(degrees)) {
            if (!Double.isNaN(value)) {
                throw outOfRange();
            }
            return degrees;
        }
        double rounded = BigDecimal.valueOf(degrees).round(new MathContext(15)).doubleValue();
        return rounded % 15 == 0 ? rounded : degrees;
    }
}
