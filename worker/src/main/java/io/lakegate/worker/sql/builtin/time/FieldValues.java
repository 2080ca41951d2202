package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;
import static io.lakegate.protocol.value.input.Calendar.HOUR;
import static io.lakegate.protocol.value.input.Calendar.MINUTE;
import static io.lakegate.protocol.value.input.Calendar.SECOND;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.builtin.number.NumericMath;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.IsoFields;
import java.time.temporal.JulianFields;
import org.jspecify.annotations.Nullable;

/** Any field of any date, time or interval, with the scale that PostgreSQL gives it. */
final class FieldValues {
    private FieldValues() {}

    /** A BigDecimal, or for an infinite moment an infinite Double or null. */
    static @Nullable Number of(String word, Datum value, BaseType type, ZoneId zone) {
        Field field = Field.named(word, type);
        if (!has(type, field)) {
            throw Field.unsupported(word, type);
        }
        if (value instanceof Datum.Interval span) {
            return ofInterval(field, span);
        }
        long micros = Moments.micros(value);
        if (DateTimeText.isInfinite(micros)) {
            return field.grows() ? Double.valueOf(micros * Double.POSITIVE_INFINITY) : null;
        }
        int offset = value instanceof Datum.TimeWithZone time
                ? time.offsetSeconds()
                : type == BaseType.TIMESTAMPTZ ? Moments.offset(micros, zone) : 0;
        if (field.isOfZone()) {
            return BigDecimal.valueOf(
                    field == Field.TIMEZONE ? offset : field == Field.TIMEZONE_HOUR ? offset / 3600 : offset / 60 % 60);
        }
        if (type == BaseType.TIME || type == BaseType.TIMETZ) {
            return field == Field.EPOCH ? BigDecimal.valueOf(micros - offset * SECOND, 6) : ofClock(field, micros);
        }
        BigDecimal result = ofMoment(field, micros, micros + offset * SECOND);
        return type == BaseType.DATE ? result.setScale(0, RoundingMode.DOWN) : result;
    }

    static boolean has(BaseType type, Field field) {
        return switch (type) {
            case DATE -> !field.isOfClock() && !field.isOfZone();
            case TIMESTAMP -> !field.isOfZone();
            case TIME -> field.isOfClock() || field == Field.EPOCH;
            case TIMETZ -> field.isOfClock() || field.isOfZone() || field == Field.EPOCH;
            case INTERVAL ->
                field == Field.EPOCH || (field != Field.WEEK && field.isWithin(Field.MICROSECOND, Field.MILLENNIUM));
            default -> true;
        };
    }

    private static BigDecimal ofClock(Field field, long micros) {
        return switch (field) {
            case MICROSECOND -> BigDecimal.valueOf(micros % MINUTE);
            case MILLISECOND -> BigDecimal.valueOf(micros % MINUTE, 3);
            case SECOND -> BigDecimal.valueOf(micros % MINUTE, 6);
            case MINUTE -> BigDecimal.valueOf(micros / MINUTE % 60);
            default -> BigDecimal.valueOf(micros / HOUR);
        };
    }

    private static BigDecimal ofMoment(Field field, long utc, long local) {
        LocalDate day = Moments.local(local).toLocalDate();
        long time = Math.floorMod(local, DAY);
        return switch (field) {
            case EPOCH -> BigDecimal.valueOf(utc, 6).add(BigDecimal.valueOf(Moments.EPOCH_SECONDS));
            case JULIAN ->
                NumericMath.divide(BigDecimal.valueOf(time), BigDecimal.valueOf(DAY))
                        .add(BigDecimal.valueOf(day.getLong(JulianFields.JULIAN_DAY)));
            default -> field.isOfClock() ? ofClock(field, time) : BigDecimal.valueOf(ofDay(field, day));
        };
    }

    static int ofDay(Field field, LocalDate day) {
        int year = day.getYear();
        return switch (field) {
            case DAY -> day.getDayOfMonth();
            case WEEK -> day.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case MONTH -> day.getMonthValue();
            case QUARTER -> day.get(IsoFields.QUARTER_OF_YEAR);
            case YEAR -> Moments.withoutYearZero(year);
            case DECADE -> Math.floorDiv(year, 10);
            case CENTURY -> Moments.withoutYearZero(Math.ceilDiv(year, 100));
            case MILLENNIUM -> Moments.withoutYearZero(Math.ceilDiv(year, 1000));
            case ISOYEAR -> Moments.withoutYearZero(day.get(IsoFields.WEEK_BASED_YEAR));
            case DOW -> day.getDayOfWeek().getValue() % 7;
            case ISODOW -> day.getDayOfWeek().getValue();
            case DOY -> day.getDayOfYear();
            default -> throw new IllegalArgumentException(field + " is not a field of a day");
        };
    }

    private static BigDecimal ofInterval(Field field, Datum.Interval span) {
        long years = span.months() / 12;
        long months = span.months() % 12;
        return switch (field) {
            case DAY -> BigDecimal.valueOf(span.days());
            case MONTH -> BigDecimal.valueOf(months);
            case QUARTER -> BigDecimal.valueOf(months / 3 + 1);
            case YEAR -> BigDecimal.valueOf(years);
            case DECADE -> BigDecimal.valueOf(years / 10);
            case CENTURY -> BigDecimal.valueOf(years / 100);
            case MILLENNIUM -> BigDecimal.valueOf(years / 1000);
            // A year has 365.25 days here, and a month 30.
            case EPOCH ->
                BigDecimal.valueOf(years * 31_557_600 + (months * 30 + span.days()) * 86_400)
                        .add(BigDecimal.valueOf(span.micros(), 6));
            default -> ofClock(field, span.micros());
        };
    }
}
