package io.lakegate.protocol.value.input;

import static io.lakegate.protocol.value.input.IsoDateTime.OTHER_FORM;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.ValueStyle;
import java.time.ZoneId;
import java.util.Objects;

/** Reads dates, times and timestamps, into the units of {@link Datum}. */
public final class DateTimeInput {
    private DateTimeInput() {}

    public static int date(byte[] bytes, int from, int to, ValueStyle style) {
        long days = IsoDateTime.date(bytes, from, to);
        return days == OTHER_FORM ? date(new DateTimeText(Utf8.string(bytes, from, to), "date"), style) : (int) days;
    }

    private static int date(DateTimeText source, ValueStyle style) {
        DateTimeFields fields = new DateTimeFields(source, style, false);
        // The time is dropped, but one such as 13:00 PM is still refused.
        long _ = fields.time();
        return switch (fields.special()) {
            case "infinity" -> Integer.MAX_VALUE;
            case "-infinity" -> Integer.MIN_VALUE;
            case "epoch" -> -Calendar.EPOCH_DAYS_AFTER_1970;
            default -> {
                long days = fields.days();
                if (!Calendar.holdsDate(days)) {
                    throw source.error(SqlState.DATETIME_FIELD_OVERFLOW, "date out of range");
                }
                yield (int) days;
            }
        };
    }

    public static long time(byte[] bytes, int from, int to, ValueStyle style) {
        long micros = IsoDateTime.time(bytes, from, to);
        return micros == OTHER_FORM
                ? time(new DateTimeText(Utf8.string(bytes, from, to), "time"), style)
                        .micros()
                : micros;
    }

    public static Datum.TimeWithZone timeWithZone(byte[] bytes, int from, int to, ValueStyle style) {
        return time(new DateTimeText(Utf8.string(bytes, from, to), "time with time zone"), style);
    }

    private static Datum.TimeWithZone time(DateTimeText source, ValueStyle style) {
        DateTimeFields fields = new DateTimeFields(source, style, true);
        ZoneId named = fields.zone();
        boolean needsDate = named != null && !named.getRules().isFixedOffset();
        if (!fields.hasTime() || !fields.special().isEmpty() || (needsDate && !fields.hasDate())) {
            throw source.badFormat();
        }
        long days = fields.hasDate()
                ? fields.days()
                : Present.today(style.zone()).toEpochDay() - Calendar.EPOCH_DAYS_AFTER_1970;
        ZoneId zone = Objects.requireNonNullElse(named, style.zone());
        return new Datum.TimeWithZone(fields.time(), Zones.offsetAt(zone, days * Calendar.DAY + fields.time()));
    }

    /** A zone in the text is checked and then ignored, as in PostgreSQL. */
    public static long timestamp(byte[] bytes, int from, int to, ValueStyle style) {
        return timestamp(bytes, from, to, style, false);
    }

    public static long timestampWithZone(byte[] bytes, int from, int to, ValueStyle style) {
        return timestamp(bytes, from, to, style, true);
    }

    private static long timestamp(byte[] bytes, int from, int to, ValueStyle style, boolean zoned) {
        int end = IsoDateTime.offsetStart(bytes, from, to);
        long local = IsoDateTime.timestamp(bytes, from, end);
        if (local != OTHER_FORM && end == to) {
            return zoned ? local - Zones.offsetAt(style.zone(), local) * Calendar.SECOND : local;
        }
        long offset = local == OTHER_FORM ? OTHER_FORM : IsoDateTime.offset(bytes, end, to);
        if (offset != OTHER_FORM) {
            return zoned ? local - offset * Calendar.SECOND : local;
        }
        String typeName = zoned ? "timestamp with time zone" : "timestamp";
        return timestamp(new DateTimeText(Utf8.string(bytes, from, to), typeName), style, zoned);
    }

    private static long timestamp(DateTimeText source, ValueStyle style, boolean zoned) {
        DateTimeFields fields = new DateTimeFields(source, style, false);
        return switch (fields.special()) {
            case "infinity" -> Long.MAX_VALUE;
            case "-infinity" -> Long.MIN_VALUE;
            case "epoch" -> -Calendar.EPOCH_DAYS_AFTER_1970 * Calendar.DAY;
            default -> {
                long days = Math.clamp(fields.days(), -Calendar.END_OF_TIMESTAMPS, Calendar.END_OF_TIMESTAMPS + 1);
                long micros = days * Calendar.DAY + fields.time();
                if (zoned) {
                    ZoneId zone = Objects.requireNonNullElse(fields.zone(), style.zone());
                    micros -= Zones.offsetAt(zone, micros) * Calendar.SECOND;
                }
                if (!Calendar.holdsTimestamp(micros)) {
                    throw source.error(SqlState.DATETIME_FIELD_OVERFLOW, "timestamp out of range");
                }
                yield micros;
            }
        };
    }
}
