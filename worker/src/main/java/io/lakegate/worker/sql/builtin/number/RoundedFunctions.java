package io.lakegate.worker.sql.builtin.number;

import io.lakegate.worker.sql.rules.Formula.Step;
import java.math.RoundingMode;

/**
 * An operation whose result is then rounded to a few digits, on one row of short {@link Numbers}. A double decides
 * those, unless it is near a point where the rounding turns. Then nothing is changed.
 */
final class RoundedFunctions {
    /** Far above the errors of the doubles, and above PostgreSQL's own rounding to 16 digits. */
    private static final double ERROR = 2e-13;

    private static final int MOST_DIGITS = 12;

    private RoundedFunctions() {}

    static boolean has(Step step) {
        return switch (step) {
            case DIVIDE, SQRT, LN, EXP, POWER, LOG -> true;
            default -> false;
        };
    }

    /** A step of one operand is given that as both. */
    static boolean apply(Step step, Numbers left, Numbers right, int row, int digits, RoundingMode mode) {
        if (digits < 0 || digits > MOST_DIGITS) {
            return false;
        }
        if (step == Step.DIVIDE && ShortArithmetic.divideAndRound(left, right, row, digits, mode)) {
            return true;
        }
        double first = approximate(left, row);
        double second = approximate(right, row);
        double value = switch (step) {
            case DIVIDE -> first / second;
            case SQRT -> Math.sqrt(first);
            case LN -> Math.log(first);
            case EXP -> Math.abs(first) < 50 ? Math.exp(first) : Double.NaN;
            case POWER -> first > 0 && Math.abs(second) < 50 ? Math.pow(first, second) : Double.NaN;
            case LOG -> first >= 2 ? Math.log(second) / Math.log(first) : Double.NaN;
            default -> Double.NaN;
        };
        double unit = Magnitude.ten(digits);
        double size = Math.abs(value) * unit + (mode == RoundingMode.HALF_UP ? 0.5 : 0);
        // Written so that NaN and infinity fail too.
        if (!(Math.abs(size - Math.rint(size)) > (size + unit) * ERROR)) {
            return false;
        }
        long rounded = (long) size + (mode == (value < 0 ? RoundingMode.FLOOR : RoundingMode.CEILING) ? 1 : 0);
        left.set(row, value < 0 ? -rounded : rounded, digits);
        return true;
    }

    private static double approximate(Numbers numbers, int row) {
        double unscaled = numbers.fitsLong(row)
                ? (double) numbers.low[row]
                : numbers.unscaled(row).high();
        return unscaled / DoubleDouble.ten(numbers.scales[row]).high();
    }
}
