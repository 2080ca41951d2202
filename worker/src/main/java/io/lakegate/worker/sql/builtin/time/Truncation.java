package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.IsoFields;
import java.util.Map;

/** date_trunc and date_bin. */
final class Truncation {
    private Truncation() {}

    static void addTo(RuleBook rules) {
        JavaCall plain = rules.define("timestamp_trunc", a -> truncate(a, BaseType.TIMESTAMP, ZoneOffset.UTC));
        JavaCall zoned = rules.define("timestamptz_trunc", a -> truncate(a, BaseType.TIMESTAMPTZ, a.zone()));
        rules.add("date_trunc(text,timestamp)", call -> truncate(call, plain));
        rules.add("date_trunc(text,timestamptz)", call -> truncate(call, zoned));
        JavaFunction inZone = a -> truncate(a, BaseType.TIMESTAMPTZ, a.parsed(2, TimeZones::named));
        rules.java("date_trunc(text,timestamptz,text)", inZone);
        rules.java("date_trunc(text,interval)", a -> truncate(unit(a.text(0), BaseType.INTERVAL), a.interval(1)));
        rules.java(
                "date_bin(interval,timestamp,timestamp) date_bin(interval,timestamptz,timestamptz)",
                Truncation::bin,
                Truncation::bin);
    }

    private static Value truncate(Invocation call, JavaCall general) {
        Field unit = call.constantText(0).flatMap(Field::find).orElse(null);
        // DuckDB starts a century in its year 0, and rounds a decade BC upwards.
        if (unit == null || !unit.isWithin(Field.MICROSECOND, Field.YEAR)) {
            return general.apply(call);
        }
        if (unit.isOfClock() && call.result().is(BaseType.TIMESTAMPTZ)) {
            // DuckDB's own would move the first of a repeated hour to the second.
            return call.sql("""
                    CASE WHEN isfinite($2) THEN make_timestamptz(epoch_us($2) \
                    - epoch_us(CAST($4 AS TIME)) % $3) ELSE $2 END""", Sql.number(unit.micros()), ZoneShifts.local(call, call.argument(1)));
        }
        // DuckDB would rewrite a comparison with it, wrongly for NULL and infinity (duckdb/duckdb#24368,
        // duckdb/duckdb#24409).
        Value local = ZoneShifts.local(call, call.argument(1));
        Value start = Value.of(
                Moments.TIMESTAMP,
                "CAST(date_trunc($1, $2) AS TIMESTAMP)",
                Sql.literal(unit.name()),
                Barriers.hidden(local));
        return call.result().is(BaseType.TIMESTAMPTZ) ? ZoneShifts.utc(call, start) : start;
    }

    private static Field unit(String word, BaseType type) {
        Field unit = Field.named(word, type);
        if (unit.isOfZone() || (unit == Field.WEEK && type == BaseType.INTERVAL)) {
            throw Field.unsupported(word, type);
        }
        if (!unit.isWithin(Field.MICROSECOND, Field.MILLENNIUM)) {
            throw Field.unrecognized(word, type);
        }
        return unit;
    }

    private static Datum truncate(Arguments a, BaseType type, ZoneId zone) {
        long utc = Moments.micros(a.get(1));
        if (DateTimeText.isInfinite(utc)) {
            return a.get(1);
        }
        Field unit = a.kept(0, Map.entry(a.text(0), type), key -> unit(key.getKey(), key.getValue()));
        long local = Moments.toLocal(utc, zone);
        if (unit.isOfClock()) {
            return Moments.timestamp(utc - Math.floorMod(local, unit.micros()));
        }
        LocalDate day = Moments.local(local).toLocalDate();
        LocalDate first = switch (unit) {
            case WEEK -> day.with(DayOfWeek.MONDAY);
            case MONTH -> day.withDayOfMonth(1);
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
            case YEAR -> day.withDayOfYear(1);
            case DECADE -> LocalDate.of(Math.floorDiv(day.getYear(), 10) * 10, 1, 1);
            case CENTURY -> LocalDate.of(Math.floorDiv(day.getYear() - 1, 100) * 100 + 1, 1, 1);
            case MILLENNIUM -> LocalDate.of(Math.floorDiv(day.getYear() - 1, 1000) * 1000 + 1, 1, 1);
            default -> day;
        };
        return Moments.timestamp(Moments.toUtc(Moments.of(first.atStartOfDay()), zone));
    }

    static Datum.Interval truncate(Field unit, Datum.Interval span) {
        if (unit.isOfClock()) {
            return new Datum.Interval(span.months(), span.days(), span.micros() - span.micros() % unit.micros());
        }
        int months = switch (unit) {
            case QUARTER -> 3;
            case YEAR -> 12;
            case DECADE -> 120;
            case CENTURY -> 1200;
            case MILLENNIUM -> 12_000;
            default -> 1;
        };
        return new Datum.Interval(span.months() - span.months() % months, unit == Field.DAY ? span.days() : 0, 0);
    }

    /** With a constant stride and origin, and numbers too small to overflow, it is plain arithmetic. */
    private static Value bin(Invocation call, JavaCall general) {
        final long safe = 1L << 58;
        if (call.argument(0).constant() instanceof Datum.Interval(int months, int days, long micros)
                && months == 0
                && days >= 0
                && days < safe / DAY
                && micros >= 0
                && micros < safe
                && days + micros > 0
                && call.argument(2).constant() instanceof Datum.Timestamp(long origin)
                && origin > -safe
                && origin < safe) {
            long width = days * DAY + micros;
            // A start of a bin that lies before every moment which is taken here.
            long start = -safe - Math.floorMod(-safe - (origin + Moments.EPOCH_SECONDS * 1_000_000), width);
            return call.sql(
                    "CASE WHEN epoch_us($2) BETWEEN -$4 AND $4 THEN $5(epoch_us($2) - (epoch_us($2) + $6) % $7) ELSE $8 END",
                    Sql.number(safe / 2),
                    Sql.word("make_" + call.result().name()),
                    Sql.number(-start),
                    Sql.number(width),
                    general.apply(call));
        }
        return general.apply(call);
    }

    private static Datum bin(Arguments a) {
        Datum.Interval stride = a.interval(0);
        long moment = Moments.micros(a.get(1));
        long origin = Moments.micros(a.get(2));
        if (DateTimeText.isInfinite(moment)) {
            return a.get(1);
        }
        if (DateTimeText.isInfinite(origin)) {
            throw Moments.outOfRange("origin");
        }
        if (stride.months() != 0) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "timestamps cannot be binned into intervals containing months or years");
        }
        return Moments.checked("interval", () -> {
            long width = Math.addExact(Math.multiplyExact(stride.days(), DAY), stride.micros());
            if (width <= 0) {
                throw SqlState.DATETIME_FIELD_OVERFLOW.error("stride must be greater than zero");
            }
            return Moments.timestamp(moment - Math.floorMod(Math.subtractExact(moment, origin), width));
        });
    }
}
