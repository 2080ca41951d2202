package io.lakegate.worker.sql.builtin.number;

import java.math.RoundingMode;

/**
 * Exact arithmetic on one row of short {@link Numbers}. The result takes the place of the first operand. A method that
 * returns false has changed nothing, and leaves the row to {@link NumericMath}, which also raises the errors.
 */
final class ShortArithmetic {
    /** No half of a division's last digit is as much as this many bits below the quotient. */
    private static final int QUOTIENT_BITS = 49;

    private ShortArithmetic() {}

    static boolean add(Numbers left, Numbers right, int row, boolean subtracts) {
        int scale = Math.max(left.scales[row], right.scales[row]);
        long leftLow = left.low[row];
        long leftHigh = left.high[row];
        long rightLow = right.low[row];
        long rightHigh = right.high[row];
        if (left.scales[row] != right.scales[row]) {
            Numbers coarser = left.scales[row] < scale ? left : right;
            Magnitude size = coarser.magnitude(row);
            if (!size.shiftLeft(scale - coarser.scales[row])) {
                return false;
            }
            long sign = coarser.high[row] >> 63;
            long low = (size.low ^ sign) - sign;
            long high = (size.high ^ sign) + (size.low == 0 ? -sign : 0);
            if (left.scales[row] < scale) {
                leftLow = low;
                leftHigh = high;
            } else {
                rightLow = low;
                rightHigh = high;
            }
        }
        if (subtracts) {
            rightHigh = ~rightHigh + (rightLow == 0 ? 1 : 0);
            rightLow = -rightLow;
        }
        long low = leftLow + rightLow;
        long high = leftHigh + rightHigh + (((leftLow & rightLow) | ((leftLow | rightLow) & ~low)) >>> 63);
        if (((leftHigh ^ high) & (rightHigh ^ high)) < 0 || high == Long.MIN_VALUE) {
            return false;
        }
        left.set(row, low, high, scale);
        return true;
    }

    static boolean multiply(Numbers left, Numbers right, int row) {
        int scale = left.scales[row] + right.scales[row];
        if (scale > Numbers.MAX_SCALE) {
            return false;
        }
        if (left.fitsLong(row) && right.fitsLong(row)) {
            left.set(row, left.low[row] * right.low[row], Math.multiplyHigh(left.low[row], right.low[row]), scale);
            return true;
        }
        Magnitude first = left.magnitude(row);
        Magnitude second = right.magnitude(row);
        Magnitude longer = second.fitsLong() ? first : second;
        Magnitude shorter = second.fitsLong() ? second : first;
        if (!shorter.fitsLong() || !longer.multiply(shorter.low)) {
            return false;
        }
        left.set(row, longer, left.isNegative(row) != right.isNegative(row), scale);
        return true;
    }

    static boolean withSign(Numbers numbers, int row, boolean negative) {
        numbers.set(row, numbers.magnitude(row), negative, numbers.scales[row]);
        return true;
    }

    static boolean trim(Numbers numbers, int row) {
        Magnitude size = numbers.magnitude(row);
        int scale = numbers.scales[row] - size.trim(numbers.scales[row]);
        numbers.set(row, size, numbers.isNegative(row), scale);
        return true;
    }

    /** By a divisor that is a long and not zero, once the dividend has had so many zeros appended. */
    static boolean divide(Numbers left, Numbers right, int row, int shift, int scale) {
        Magnitude dividend = left.magnitude(row);
        Magnitude divisor = right.magnitude(row);
        if (!divisor.fitsLong() || !dividend.shiftLeft(shift)) {
            return false;
        }
        long rest = dividend.divide(divisor.low);
        dividend.add(rest >= divisor.low - rest ? 1 : 0);
        left.set(row, dividend, left.isNegative(row) != right.isNegative(row), scale);
        return true;
    }

    /** The quotient without its fraction, or else the remainder. */
    static boolean divideWhole(Numbers left, Numbers right, int row, boolean remainder) {
        int scale = Math.max(left.scales[row], right.scales[row]);
        Magnitude dividend = left.magnitude(row);
        Magnitude divisor = right.magnitude(row);
        if (!dividend.shiftLeft(scale - left.scales[row])
                || !divisor.shiftLeft(scale - right.scales[row])
                || !divisor.fitsLong()
                || divisor.isZero()) {
            return false;
        }
        long rest = dividend.divide(divisor.low);
        if (remainder) {
            left.set(row, left.isNegative(row) ? -rest : rest, scale);
        } else {
            left.set(row, dividend, left.isNegative(row) != right.isNegative(row), 0);
        }
        return true;
    }

    static boolean round(Numbers numbers, int row, int digits, RoundingMode mode) {
        int dropped = numbers.scales[row] - digits;
        if (dropped == 0) {
            return true;
        }
        if (Math.abs(digits) > Numbers.MAX_SCALE) {
            return false;
        }
        boolean negative = numbers.isNegative(row);
        Magnitude size = numbers.magnitude(row);
        if (dropped > 0) {
            int last = Math.min(dropped, Magnitude.LONG_DIGITS);
            boolean inexact = size.shiftRight(dropped - last);
            long rest = size.divide(Magnitude.ten(last));
            size.add(goesUp(mode, negative, inexact || rest != 0, 2 * rest >= Magnitude.ten(last)) ? 1 : 0);
        }
        if (!size.shiftLeft(Math.max(-dropped, -digits))) {
            return false;
        }
        numbers.set(row, size, negative, Math.max(digits, 0));
        return true;
    }

    private static boolean goesUp(RoundingMode mode, boolean negative, boolean inexact, boolean halfOrMore) {
        return mode == RoundingMode.HALF_UP
                ? halfOrMore
                : inexact && mode == (negative ? RoundingMode.FLOOR : RoundingMode.CEILING);
    }

    /**
     * A quotient that is then rounded, by one division of longs. PostgreSQL rounds twice, first to at least 16 digits.
     * That comes to the same unless the quotient is very near a point where the second rounding turns, and not on it.
     */
    static boolean divideAndRound(Numbers left, Numbers right, int row, int digits, RoundingMode mode) {
        int shift = digits + right.scales[row] - left.scales[row];
        if (!left.fitsLong(row) || !right.fitsLong(row) || Math.abs(shift) > Magnitude.LONG_DIGITS) {
            return false;
        }
        long dividend = below62Bits(left.low[row], Magnitude.ten(Math.max(shift, 0)));
        long divisor = below62Bits(right.low[row], Magnitude.ten(Math.max(-shift, 0)));
        if (dividend < 0 || divisor <= 0) {
            return false;
        }
        long quotient = dividend / divisor;
        long rest = dividend - quotient * divisor;
        long distance = mode == RoundingMode.HALF_UP ? Math.abs(2 * rest - divisor) : Math.min(rest, divisor - rest);
        if (quotient >= Magnitude.ten(14) || (distance != 0 && distance <= (dividend + divisor) >> QUOTIENT_BITS)) {
            return false;
        }
        boolean negative = (left.low[row] ^ right.low[row]) < 0;
        quotient += goesUp(mode, negative, rest != 0, 2 * rest >= divisor) ? 1 : 0;
        left.set(row, negative ? -quotient : quotient, digits);
        return true;
    }

    /** The size of a product, or -1 if it has more bits. */
    private static long below62Bits(long value, long factor) {
        long size = Math.abs(value);
        long product = size * factor;
        return (Math.multiplyHigh(size, factor) | product >>> 62) == 0 ? product : -1;
    }
}
