package io.lakegate.protocol.value.output;

import java.time.Instant;
import java.time.LocalDate;
import java.time.zone.ZoneRules;

/**
 * Dates and times as text, in ISO style. Days and microseconds count from 1970. The largest value of each, and anything
 * from its negation down, are the infinities.
 */
public final class DateTimeText {
    /** Enough for {@link #date}. */
    public static final int DATE_ROOM = 24;

    static final long SECOND = 1_000_000;

    private static final int SECONDS_A_DAY = 86_400;
    private static final int FIRST_TABLED_DAY = -16_384;

    /** The characters YYYYMMDD for 1925 to 2104, filled on demand. Threads may race to store equal values. */
    private static final long[] DAYS = new long[65_536];

    private DateTimeText() {}

    public static int date(byte[] out, int at, int days) {
        if (isTabled(days)) {
            return tabledDay(out, at, days);
        }
        if (days == Integer.MAX_VALUE || days <= -Integer.MAX_VALUE) {
            return infinity(out, at, days);
        }
        return era(out, day(out, at, days), days);
    }

    /** Also the clock part of an interval, whose hours have no limit. */
    public static int time(byte[] out, int at, long micros) {
        return clock(out, at, micros / SECOND, (int) (micros % SECOND));
    }

    /** The offset is in seconds east of Greenwich. */
    public static int timetz(byte[] out, int at, long micros, int offset) {
        return offset(out, time(out, at, micros), offset, false);
    }

    /** In JSON, a T stands between the date and the time. */
    public static int timestamp(byte[] out, int at, long micros, boolean json) {
        if (isInfinite(micros)) {
            return infinity(out, at, micros);
        }
        long seconds = Math.floorDiv(micros, SECOND);
        int end = local(out, at, seconds, (int) Math.floorMod(micros, SECOND), json);
        return era(out, end, Math.floorDiv(seconds, SECONDS_A_DAY));
    }

    /** In JSON, a T stands between the date and the time, and the offset always has its minutes. */
    public static int timestamptz(byte[] out, int at, long micros, ZoneRules zone, boolean json) {
        if (isInfinite(micros)) {
            return infinity(out, at, micros);
        }
        long utc = Math.floorDiv(micros, SECOND);
        int offset = zone.getOffset(Instant.ofEpochSecond(utc)).getTotalSeconds();
        int end = local(out, at, utc + offset, (int) Math.floorMod(micros, SECOND), json);
        return era(out, offset(out, end, offset, json), Math.floorDiv(utc + offset, SECONDS_A_DAY));
    }

    public static boolean isInfinite(long micros) {
        return micros == Long.MAX_VALUE || micros <= -Long.MAX_VALUE;
    }

    /** The point and the digits of a second's fraction, without trailing zeros. Nothing for a whole second. */
    static int fraction(byte[] out, int at, int micros) {
        if (micros == 0) {
            return at;
        }
        long digits = Digits.eight(micros);
        Digits.word(out, at, (digits | Digits.ZEROS) >>> 16 << 8 | '.');
        return at + 7 - (Long.numberOfLeadingZeros(digits) >>> 3);
    }

    static int clock(byte[] out, int at, long seconds, int micros) {
        long hours = seconds / 3600;
        int end = hours < 100 ? Digits.pair(out, at, (int) hours) : Digits.integer(out, at, hours);
        return afterHours(out, end, (int) (seconds % 3600), micros);
    }

    static int afterHours(byte[] out, int at, int seconds, int micros) {
        out[at] = ':';
        Digits.pair(out, at + 1, seconds / 60);
        out[at + 3] = ':';
        return fraction(out, Digits.pair(out, at + 4, seconds % 60), micros);
    }

    private static int local(byte[] out, int at, long seconds, int micros, boolean json) {
        int days = (int) Math.floorDiv(seconds, SECONDS_A_DAY);
        int end = isTabled(days) ? tabledDay(out, at, days) : day(out, at, days);
        out[end] = (byte) (json ? 'T' : ' ');
        return clock(out, end + 1, Math.floorMod(seconds, SECONDS_A_DAY), micros);
    }

    private static boolean isTabled(int days) {
        return days >= FIRST_TABLED_DAY && days < FIRST_TABLED_DAY + DAYS.length;
    }

    private static int tabledDay(byte[] out, int at, int days) {
        long text = DAYS[days - FIRST_TABLED_DAY];
        if (text == 0) {
            text = fillTable(days);
        }
        long dashes = (long) '-' << 32 | (long) '-' << 56;
        Digits.word(out, at, (text & 0xFFFFFFFFL) | (text & 0xFFFF00000000L) << 8 | dashes);
        Digits.word(out, at + 8, text >>> 48);
        return at + 10;
    }

    private static long fillTable(int days) {
        LocalDate date = LocalDate.ofEpochDay(days);
        long text = Digits.eight(date.getYear() * 10_000L + date.getMonthValue() * 100L + date.getDayOfMonth());
        DAYS[days - FIRST_TABLED_DAY] = text | Digits.ZEROS;
        return text | Digits.ZEROS;
    }

    private static int day(byte[] out, int at, int days) {
        LocalDate date = LocalDate.ofEpochDay(days);
        int end = Digits.padded(out, at, date.getYear() > 0 ? date.getYear() : 1 - date.getYear(), 4);
        out[end] = '-';
        Digits.pair(out, end + 1, date.getMonthValue());
        out[end + 3] = '-';
        return Digits.pair(out, end + 4, date.getDayOfMonth());
    }

    private static int era(byte[] out, int at, long days) {
        int firstDayOfYearOne = -719_162;
        return days < firstDayOfYearOne ? Digits.ascii(out, at, " BC") : at;
    }

    private static int offset(byte[] out, int at, int offset, boolean withMinutes) {
        int seconds = Math.abs(offset);
        out[at] = (byte) (offset < 0 ? '-' : '+');
        int end = Digits.pair(out, at + 1, seconds / 3600);
        if (withMinutes || seconds % 3600 != 0) {
            out[end] = ':';
            end = Digits.pair(out, end + 1, seconds / 60 % 60);
        }
        if (seconds % 60 != 0) {
            out[end] = ':';
            end = Digits.pair(out, end + 1, seconds % 60);
        }
        return end;
    }

    private static int infinity(byte[] out, int at, long sign) {
        return Digits.ascii(out, at, sign > 0 ? "infinity" : "-infinity");
    }
}
