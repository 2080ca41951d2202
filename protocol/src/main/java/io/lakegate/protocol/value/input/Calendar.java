package io.lakegate.protocol.value.input;

import java.time.Month;
import java.time.Year;

/** PostgreSQL's calendar: Gregorian throughout, counted in days and microseconds from 2000-01-01. */
public final class Calendar {
    public static final int EPOCH_DAYS_AFTER_1970 = 10_957;
    public static final long SECOND = 1_000_000;
    public static final long MINUTE = 60 * SECOND;
    public static final long HOUR = 60 * MINUTE;
    public static final long DAY = 24 * HOUR;

    private static final long FIRST_DAY = days(-4713, 11, 24);
    private static final long END_OF_DATES = days(5_874_898, 1, 1);
    static final long END_OF_TIMESTAMPS = days(294_277, 1, 1);

    private Calendar() {}

    /** Year zero is 1 BC. */
    static long days(long year, int month, int day) {
        // Years that start in March have their leap day last.
        long years = (month > 2 ? year : year - 1) - 2000;
        int dayOfYear = (153 * (month > 2 ? month - 3 : month + 9) + 2) / 5 + day - 1;
        long leapDays = Math.floorDiv(years, 4) - Math.floorDiv(years, 100) + Math.floorDiv(years, 400);
        return years * 365 + leapDays + dayOfYear + 60;
    }

    static int monthLength(long year, int month) {
        return Month.of(month).length(Year.isLeap(year));
    }

    public static boolean holdsDate(long days) {
        return days >= FIRST_DAY && days < END_OF_DATES;
    }

    public static boolean holdsTimestamp(long micros) {
        return micros >= FIRST_DAY * DAY && micros < END_OF_TIMESTAMPS * DAY;
    }
}
