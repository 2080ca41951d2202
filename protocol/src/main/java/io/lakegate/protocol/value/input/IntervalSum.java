package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds up an interval's quantities. One that overflows its field throws ArithmeticException. */
final class IntervalSum {
    private static final int DAYS_IN_MONTH = 30;
    private static final int SIGNIFICANT_LETTERS = 10;

    enum Unit {
        MICROSECOND("us", "usec", "usecs", "usecond", "useconds", "microsecon"),
        MILLISECOND("ms", "msec", "msecs", "msecond", "mseconds", "millisecon"),
        SECOND("s", "sec", "secs", "second", "seconds"),
        MINUTE("m", "min", "mins", "minute", "minutes"),
        HOUR("h", "hr", "hrs", "hour", "hours"),
        DAY("d", "day", "days"),
        WEEK("w", "week", "weeks"),
        MONTH("mon", "mons", "month", "months"),
        YEAR("y", "yr", "yrs", "year", "years"),
        DECADE("dec", "decs", "decade", "decades"),
        CENTURY("c", "cent", "century", "centuries"),
        MILLENNIUM("mil", "mils", "millennia", "millennium");

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<String> spellings;

        Unit(String... spellings) {
            this.spellings = List.of(spellings);
        }

        static @Nullable Unit spelled(String word) {
            String start = word.substring(0, Math.min(word.length(), SIGNIFICANT_LETTERS));
            for (Unit unit : values()) {
                if (unit.spellings.contains(start)) {
                    return unit;
                }
            }
            return null;
        }
    }

    private int years;
    private int months;
    private int days;
    private long micros;

    /** A fraction spills into the smaller fields, except that of a year, which rounds to months. */
    void add(Unit unit, long whole, double fraction) {
        switch (unit) {
            case MICROSECOND -> addMicros(whole, fraction, 1);
            case MILLISECOND -> addMicros(whole, fraction, 1000);
            case SECOND -> addMicros(whole, fraction, Calendar.SECOND);
            case MINUTE -> addMicros(whole, fraction, Calendar.MINUTE);
            case HOUR -> addMicros(whole, fraction, Calendar.HOUR);
            case DAY -> addDays(whole, fraction, 1);
            case WEEK -> addDays(whole, fraction, 7);
            case MONTH -> {
                months = Math.addExact(months, Math.toIntExact(whole));
                addDays(0, fraction, DAYS_IN_MONTH);
            }
            case YEAR -> addYears(whole, fraction, 1);
            case DECADE -> addYears(whole, fraction, 10);
            case CENTURY -> addYears(whole, fraction, 100);
            case MILLENNIUM -> addYears(whole, fraction, 1000);
        }
    }

    private void addMicros(long whole, double fraction, long scale) {
        double part = fraction * (double) scale;
        long rounded = (long) Math.copySign(Math.ceil(Math.abs(part) - 0.5), part);
        micros = Math.addExact(Math.addExact(micros, Math.multiplyExact(whole, scale)), rounded);
    }

    private void addDays(long whole, double fraction, int scale) {
        double part = fraction * scale;
        days = Math.addExact(Math.addExact(days, Math.multiplyExact(Math.toIntExact(whole), scale)), (int) part);
        addMicros(0, part - (int) part, Calendar.DAY);
    }

    private void addYears(long whole, double fraction, int scale) {
        years = Math.addExact(years, Math.multiplyExact(Math.toIntExact(whole), scale));
        months = Math.addExact(months, (int) Math.rint(fraction * scale * 12));
    }

    void negate() {
        years = Math.negateExact(years);
        months = Math.negateExact(months);
        days = Math.negateExact(days);
        micros = Math.negateExact(micros);
    }

    Datum.Interval total() {
        long allMonths = years * 12L + months;
        if (allMonths != (int) allMonths) {
            throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "interval out of range");
        }
        return new Datum.Interval((int) allMonths, days, micros);
    }
}
