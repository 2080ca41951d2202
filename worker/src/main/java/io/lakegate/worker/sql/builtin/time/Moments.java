package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;
import static io.lakegate.protocol.value.input.Calendar.EPOCH_DAYS_AFTER_1970;
import static io.lakegate.protocol.value.input.Calendar.SECOND;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Calendar;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.Zones;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.types.SqlType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes dates and timestamps between PostgreSQL's units and Java's calendar, which is also Gregorian throughout. */
final class Moments {
    static final SqlType DATE = SqlType.of(BaseType.DATE);
    static final SqlType TIMESTAMP = SqlType.of(BaseType.TIMESTAMP);
    static final long EPOCH_SECONDS = EPOCH_DAYS_AFTER_1970 * 86_400L;

    private Moments() {}

    static boolean isInfinite(@Nullable Datum value) {
        return (value instanceof Datum.Timestamp(long micros) && DateTimeText.isInfinite(micros))
                || (value instanceof Datum.Date(int days) && (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE));
    }

    /** Those of a timestamp or time. A date counts as its midnight. */
    static long micros(Datum value) {
        return switch (value) {
            case Datum.Timestamp timestamp -> timestamp.micros();
            case Datum.Time time -> time.micros();
            case Datum.TimeWithZone time -> time.micros();
            case Datum.Date date when isInfinite(date) -> date.days() > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
            case Datum.Date date -> checked("timestamp", () -> Math.multiplyExact(date.days(), DAY));
            default -> throw new IllegalArgumentException("not a date or time");
        };
    }

    static LocalDateTime local(long micros) {
        int nanos = (int) Math.floorMod(micros, SECOND) * 1000;
        return LocalDateTime.ofEpochSecond(Math.floorDiv(micros, SECOND) + EPOCH_SECONDS, nanos, ZoneOffset.UTC);
    }

    static long of(LocalDateTime local) {
        long seconds = local.toEpochSecond(ZoneOffset.UTC) - EPOCH_SECONDS;
        int micros = local.get(ChronoField.MICRO_OF_SECOND);
        return checked("timestamp", () -> Math.addExact(Math.multiplyExact(seconds, SECOND), micros));
    }

    static Instant instant(long utc) {
        return local(utc).toInstant(ZoneOffset.UTC);
    }

    /** In seconds east of Greenwich. */
    static int offset(long utc, ZoneId zone) {
        return zone.getRules().getOffset(instant(utc)).getTotalSeconds();
    }

    static long toLocal(long utc, ZoneId zone) {
        return DateTimeText.isInfinite(utc) ? utc : utc + offset(utc, zone) * SECOND;
    }

    static long toUtc(long local, ZoneId zone) {
        return DateTimeText.isInfinite(local) ? local : local - Zones.offsetAt(zone, local) * SECOND;
    }

    static Datum.Timestamp timestamp(long micros) {
        if (!DateTimeText.isInfinite(micros) && !Calendar.holdsTimestamp(micros)) {
            throw outOfRange("timestamp");
        }
        return new Datum.Timestamp(micros);
    }

    static Datum.Date date(LocalDate day) {
        long days = day.toEpochDay() - EPOCH_DAYS_AFTER_1970;
        if (!Calendar.holdsDate(days)) {
            throw outOfRange("date");
        }
        return new Datum.Date((int) days);
    }

    /** Java's year 0 is 1 BC, which PostgreSQL calls -1. */
    static int withoutYearZero(int year) {
        return year > 0 ? year : year - 1;
    }

    static <T> T checked(String type, Supplier<T> computation) {
        try {
            return computation.get();
        } catch (ArithmeticException | DateTimeException _) {
            throw outOfRange(type);
        }
    }

    static SqlException outOfRange(String type) {
        return SqlState.DATETIME_FIELD_OVERFLOW.error(type + " out of range");
    }
}
