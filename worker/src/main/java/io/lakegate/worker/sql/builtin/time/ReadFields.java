package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.HOUR;
import static io.lakegate.protocol.value.input.Calendar.MINUTE;
import static io.lakegate.protocol.value.input.Calendar.SECOND;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.JulianFields;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields that a template found in a text, and the moment that they make. As in PostgreSQL, zero means not given. */
final class ReadFields {
    private static final int MAX_OFFSET_HOURS = 15;

    private final String text;
    private final Map<String, Integer> values = new HashMap<>();
    private @Nullable Boolean isoWeeks;

    ReadFields(String text) {
        this.text = text;
    }

    /** A field goes by the name of its usual pattern. HH12 and YY tell that the hour or year was of that form. */
    void set(String field, Template.Keyword source, int value) {
        if (get(field) != 0 && get(field) != value) {
            throw badFormat("conflicting values for \"%s\" field in formatting string".formatted(source.written()));
        }
        values.put(field, value);
    }

    void useIsoWeeks(boolean iso) {
        if (isoWeeks != null && isoWeeks != iso) {
            throw badFormat("invalid combination of date conventions")
                    .withHint("Do not mix Gregorian and ISO week date conventions in a formatting template.");
        }
        isoWeeks = iso;
    }

    Datum.Date date() {
        long _ = time();
        return Moments.date(day());
    }

    Datum.Timestamp timestamp(ZoneId sessionZone) {
        long local = Moments.of(day().atStartOfDay()) + time();
        ZoneId zone = sessionZone;
        if (values.containsKey("TZH") || values.containsKey("TZM")) {
            if (get("TZH") < 0 || get("TZH") > MAX_OFFSET_HOURS || get("TZM") < 0 || get("TZM") > 59) {
                throw SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE.error(
                        "time zone displacement out of range: \"%s\"", text);
            }
            zone = ZoneOffset.ofTotalSeconds(or("sign", 1) * (get("TZH") * 3600 + get("TZM") * 60));
        }
        return Moments.timestamp(TimeCasts.rounded(Moments.toUtc(local, zone), or("FF", 6)));
    }

    private long time() {
        int hour = or("HH", get("SSSS") / 3600);
        int minute = or("MI", get("SSSS") / 60 % 60);
        int second = or("SS", get("SSSS") % 60);
        if (get("HH12") != 0) {
            if (hour < 1 || hour > 12) {
                throw badFormat("hour \"%d\" is invalid for the 12-hour clock".formatted(hour))
                        .withHint("Use the 24-hour clock, or give an hour between 1 and 12.");
            }
            hour = hour % 12 + 12 * get("PM");
        }
        long micros = get("MS") * 1000L + get("US");
        if ((hour | minute | second | micros) < 0 || hour > 23 || minute > 59 || second > 59 || micros >= SECOND) {
            throw overflow();
        }
        return hour * HOUR + minute * MINUTE + second * SECOND + micros;
    }

    private LocalDate day() {
        try {
            LocalDate base = get("J") == 0
                    ? LocalDate.of(year(), 1, 1)
                    : LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, get("J"));
            boolean iso = Objects.requireNonNullElse(isoWeeks, false);
            int dayOfYear = get("DDD");
            if (get("WW") != 0 && iso) {
                // D counts from Sunday, and an ISO week from Monday.
                base = firstIsoDay(base).plusWeeks(get("WW") - 1L).plusDays((or("D", 2) + 5) % 7);
            } else if (get("WW") != 0) {
                dayOfYear = (get("WW") - 1) * 7 + 1;
            }
            int month = or("MM", base.getMonthValue());
            int day = get("W") == 0 ? or("DD", base.getDayOfMonth()) : (get("W") - 1) * 7 + 1;
            if (dayOfYear == 0 || (month > 1 && day > 1)) {
                return LocalDate.of(base.getYear(), month, day);
            }
            if (base.getYear() == 0 && get("BC") == 0) {
                throw badFormat("cannot calculate day of year without year information");
            }
            if (iso) {
                return firstIsoDay(base).plusDays(dayOfYear - 1L);
            }
            LocalDate counted = base.withDayOfYear(dayOfYear);
            int countedMonth = month > 1 ? month : counted.getMonthValue();
            return LocalDate.of(base.getYear(), countedMonth, day > 1 ? day : counted.getDayOfMonth());
        } catch (DateTimeException _) {
            throw overflow();
        }
    }

    private static LocalDate firstIsoDay(LocalDate inYear) {
        return inYear.withDayOfYear(4).with(DayOfWeek.MONDAY);
    }

    /** Year 0 is 1 BC. */
    private int year() {
        int era = get("BC") == 0 ? 1 : -1;
        int century = era * get("CC");
        if (century == 0 || (get("YYYY") != 0 && get("YY") == 0)) {
            int year = era * get("YYYY");
            return year < 0 ? year + 1 : year;
        }
        if (get("YYYY") == 0) {
            return (century > 0 ? century - 1 : century) * 100 + 1;
        }
        int inCentury = Math.floorMod(get("YYYY") - 1, 100) + 1;
        return century > 0 ? (century - 1) * 100 + inCentury : (century + 1) * 100 - inCentury + 1;
    }

    private int get(String field) {
        return values.getOrDefault(field, 0);
    }

    private int or(String field, int otherwise) {
        return get(field) == 0 ? otherwise : get(field);
    }

    private SqlException overflow() {
        return SqlState.DATETIME_FIELD_OVERFLOW.error("date/time field value out of range: \"%s\"", text);
    }

    static SqlException badFormat(String message) {
        return SqlState.INVALID_DATETIME_FORMAT.error(message);
    }
}
