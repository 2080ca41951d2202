package io.lakegate.protocol.value.input;

/**
 * Reads the forms that programs write, such as 2030-01-02 03:04:05.678+01, without allocating. Anything else, valid or
 * not, gives {@link #OTHER_FORM} and is left to the general rules.
 */
final class IsoDateTime {
    static final long OTHER_FORM = Long.MIN_VALUE;
    static final int DATE_LENGTH = 10;

    private static final int TIME_LENGTH = 8;
    private static final int FRACTION_DIGITS = 6;

    private IsoDateTime() {}

    /** YYYY-MM-DD, as days. */
    static long date(byte[] bytes, int from, int to) {
        if (to - from != DATE_LENGTH || bytes[from + 4] != '-' || bytes[from + 7] != '-') {
            return OTHER_FORM;
        }
        int century = pair(bytes, from, 99);
        int year = pair(bytes, from + 2, 99);
        int month = pair(bytes, from + 5, 12);
        int day = pair(bytes, from + 8, 31);
        if (century < 1 || year < 0 || month < 1 || day < 1) {
            return OTHER_FORM;
        }
        year += century * 100;
        return day > 28 && day > Calendar.monthLength(year, month) ? OTHER_FORM : Calendar.days(year, month, day);
    }

    /** HH:MM:SS with up to six decimals, as microseconds. */
    static long time(byte[] bytes, int from, int to) {
        if (to - from < TIME_LENGTH || bytes[from + 2] != ':' || bytes[from + 5] != ':') {
            return OTHER_FORM;
        }
        int hour = pair(bytes, from, 23);
        int minute = pair(bytes, from + 3, 59);
        int second = pair(bytes, from + 6, 59);
        int point = from + TIME_LENGTH;
        if ((hour | minute | second) < 0 || (point < to && bytes[point] != '.') || to - point > FRACTION_DIGITS + 1) {
            return OTHER_FORM;
        }
        long micros = hour * 3600L + minute * 60L + second;
        for (int at = point + 1; at <= point + FRACTION_DIGITS; at++) {
            if (at < to && !Ascii.isDigit(bytes[at])) {
                return OTHER_FORM;
            }
            micros = micros * 10 + (at < to ? bytes[at] - '0' : 0);
        }
        return micros;
    }

    /** A date, a space or T, and a time, as microseconds. */
    static long timestamp(byte[] bytes, int from, int to) {
        int gap = from + DATE_LENGTH;
        if (gap >= to || (bytes[gap] != ' ' && bytes[gap] != 'T')) {
            return OTHER_FORM;
        }
        long days = date(bytes, from, gap);
        long time = time(bytes, gap + 1, to);
        return days == OTHER_FORM || time == OTHER_FORM ? OTHER_FORM : days * Calendar.DAY + time;
    }

    /** Where a timestamp's Z or offset starts, or {@code to} if it has none. */
    static int offsetStart(byte[] bytes, int from, int to) {
        int at = Math.min(to, from + DATE_LENGTH + 1 + TIME_LENGTH);
        while (at < to && (bytes[at] == '.' || Ascii.isDigit(bytes[at]))) {
            at++;
        }
        return at;
    }

    /** Z, +HH or +HH:MM, as seconds. */
    static long offset(byte[] bytes, int from, int to) {
        int length = to - from;
        if (length == 1 && bytes[from] == 'Z') {
            return 0;
        }
        if ((length != 3 && (length != 6 || bytes[from + 3] != ':')) || (bytes[from] != '+' && bytes[from] != '-')) {
            return OTHER_FORM;
        }
        int hours = pair(bytes, from + 1, 15);
        int minutes = length == 3 ? 0 : pair(bytes, from + 4, 59);
        if ((hours | minutes) < 0) {
            return OTHER_FORM;
        }
        return (hours * 3600L + minutes * 60L) * (bytes[from] == '-' ? -1 : 1);
    }

    /** The value of two digits, or -1. */
    private static int pair(byte[] bytes, int at, int max) {
        int value = (bytes[at] - '0') * 10 + (bytes[at + 1] - '0');
        return Ascii.isDigit(bytes[at]) && Ascii.isDigit(bytes[at + 1]) && value <= max ? value : -1;
    }
}
