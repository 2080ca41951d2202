package io.lakegate.protocol.value.output;

import static io.lakegate.protocol.value.output.DateTimeText.SECOND;
import static io.lakegate.protocol.value.output.Digits.ascii;
import static io.lakegate.protocol.value.output.Digits.integer;

import io.lakegate.protocol.value.ValueStyle.IntervalStyle;

/** Intervals as text, in each IntervalStyle. Months, days and microseconds each have a sign of their own. */
public final class IntervalText {
    private static final long MINUTE = 60 * SECOND;
    private static final long HOUR = 60 * MINUTE;

    private IntervalText() {}

    public static int interval(byte[] out, int at, int months, int days, long micros, IntervalStyle style) {
        return switch (style) {
            case POSTGRES -> postgres(out, at, months, days, micros);
            case POSTGRES_VERBOSE -> verbose(out, at, months, days, micros);
            case SQL_STANDARD -> standard(out, at, months, days, micros);
            case ISO_8601 -> iso(out, at, months, days, micros);
        };
    }

    /** A positive part shows its sign when the part before it is negative. */
    private static int postgres(byte[] out, int at, int months, int days, long micros) {
        int end = counted(out, at, "", months / 12, " year");
        end = counted(out, end, end > at ? " " : "", months % 12, " mon");
        end = counted(out, end, end == at ? "" : gap(months, days), days, " day");
        if (micros == 0 && end > at) {
            return end;
        }
        end = ascii(out, end, end == at ? "" : gap(days != 0 ? days : months, micros));
        end = ascii(out, end, micros < 0 ? "-" : "");
        return DateTimeText.clock(out, end, Math.abs(micros / SECOND), fraction(micros));
    }

    private static String gap(long before, long value) {
        return before < 0 && value > 0 ? " +" : " ";
    }

    /** If the first part is negative, every sign is turned round and "ago" follows. */
    private static int verbose(byte[] out, int at, int months, int days, long micros) {
        long first = months != 0 ? months : days;
        long sign = Long.signum(first != 0 ? first : micros);
        if (sign == 0) {
            return ascii(out, at, "@ 0");
        }
        int end = counted(out, ascii(out, at, "@"), " ", sign * (months / 12), " year");
        end = counted(out, end, " ", sign * (months % 12), " mon");
        end = counted(out, end, " ", sign * days, " day");
        end = counted(out, end, " ", sign * (micros / HOUR), " hour");
        end = counted(out, end, " ", sign * (micros % HOUR / MINUTE), " min");
        long rest = sign * (micros % MINUTE);
        if (rest != 0) {
            end = seconds(out, ascii(out, end, " "), rest);
            end = ascii(out, end, Math.abs(rest) == SECOND ? " sec" : " secs");
        }
        return ascii(out, end, sign < 0 ? " ago" : "");
    }

    /** The standard has one sign, and either years and months or days and time. Other values show all their signs. */
    private static int standard(byte[] out, int at, int months, int days, long micros) {
        boolean negative = months < 0 || days < 0 || micros < 0;
        boolean positive = months > 0 || days > 0 || micros > 0;
        if (!negative && !positive) {
            return ascii(out, at, "0");
        }
        if ((negative && positive) || (months != 0 && (days != 0 || micros != 0))) {
            int end = yearsAndMonths(out, ascii(out, at, months < 0 ? "-" : "+"), months);
            end = integer(out, ascii(out, end, days < 0 ? " " : " +"), days);
            return standardClock(out, ascii(out, end, micros < 0 ? " -" : " +"), micros);
        }
        int end = ascii(out, at, negative ? "-" : "");
        if (months != 0) {
            return yearsAndMonths(out, end, months);
        }
        return standardClock(out, suffixed(out, end, Math.abs((long) days), " "), micros);
    }

    private static int yearsAndMonths(byte[] out, int at, int months) {
        return integer(out, ascii(out, integer(out, at, Math.abs(months / 12)), "-"), Math.abs(months % 12));
    }

    private static int standardClock(byte[] out, int at, long micros) {
        int end = integer(out, at, Math.abs(micros / HOUR));
        return DateTimeText.afterHours(out, end, (int) Math.abs(micros % HOUR / SECOND), fraction(micros));
    }

    private static int iso(byte[] out, int at, int months, int days, long micros) {
        if (months == 0 && days == 0 && micros == 0) {
            return ascii(out, at, "PT0S");
        }
        int end = suffixed(out, ascii(out, at, "P"), months / 12, "Y");
        end = suffixed(out, end, months % 12, "M");
        end = suffixed(out, end, days, "D");
        end = suffixed(out, ascii(out, end, micros != 0 ? "T" : ""), micros / HOUR, "H");
        end = suffixed(out, end, micros % HOUR / MINUTE, "M");
        return micros % MINUTE == 0 ? end : ascii(out, seconds(out, end, micros % MINUTE), "S");
    }

    private static int counted(byte[] out, int at, String gap, long value, String unit) {
        return value == 0 ? at : ascii(out, suffixed(out, ascii(out, at, gap), value, unit), value == 1 ? "" : "s");
    }

    private static int suffixed(byte[] out, int at, long value, String suffix) {
        return value == 0 ? at : ascii(out, integer(out, at, value), suffix);
    }

    private static int seconds(byte[] out, int at, long micros) {
        int end = integer(out, ascii(out, at, micros < 0 ? "-" : ""), Math.abs(micros / SECOND));
        return DateTimeText.fraction(out, end, fraction(micros));
    }

    private static int fraction(long micros) {
        return (int) Math.abs(micros % SECOND);
    }
}
