package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;
import static io.lakegate.protocol.value.input.Calendar.HOUR;
import static io.lakegate.protocol.value.input.Calendar.MINUTE;
import static io.lakegate.protocol.value.input.Calendar.SECOND;
import static io.lakegate.worker.sql.builtin.time.TimeRules.folded;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;

/** Dates, times and intervals from numbers. */
final class Constructors {
    private Constructors() {}

    static void addTo(RuleBook rules) {
        JavaCall date = rules.define("make_date", a -> Moments.date(day(a)));
        rules.add(
                "make_date(*)",
                call -> folded(
                        date,
                        call,
                        call.arguments(),
                        _ -> call.sql(
                                "CASE WHEN $1 BETWEEN 1 AND 9999 AND $2 BETWEEN 1 AND 12 AND $3 BETWEEN 1 AND 28 THEN make_date($1, $2, $3) ELSE $4 END",
                                date.apply(call))));
        rules.java("make_time(*)", a -> new Datum.Time(time(a, 0)));
        rules.java("make_timestamp(*)", a -> Moments.timestamp(local(a)));
        rules.java(
                "make_timestamptz(*)",
                a -> Moments.timestamp(
                        Moments.toUtc(local(a), a.count() > 6 ? a.parsed(6, Constructors::zone) : a.zone())));
        JavaCall interval = rules.define("make_interval", Constructors::interval);
        rules.add("make_interval(*)", call -> folded(interval, call, call.arguments(), interval::apply));
        // DuckDB's own to_timestamp refuses infinity. PostgreSQL rounds after it has moved to its own epoch.
        Sql tooFar = Raise.error(SqlState.DATETIME_FIELD_OVERFLOW, "timestamp out of range");
        rules.sql("to_timestamp(float8)", """
                CASE WHEN $1 >= -210866803200 AND $1 < 9223372036854 \
                THEN make_timestamptz(CAST(($1 - $2) * 1e6 AS BIGINT) + CAST($2 AS BIGINT) * 1000000) \
                WHEN isinf($1) THEN CAST(if($1 > 0, 'infinity', '-infinity') AS TIMESTAMPTZ) \
                WHEN $1 IS NOT NULL THEN $3 END""", Sql.number(Moments.EPOCH_SECONDS), tooFar);
    }

    private static LocalDate day(Arguments a) {
        int year = a.int4(0);
        try {
            // There is no year 0, and -1 is 1 BC.
            return LocalDate.of(year < 0 ? year + 1 : year, year == 0 ? 0 : a.int4(1), a.int4(2));
        } catch (DateTimeException _) {
            throw SqlState.DATETIME_FIELD_OVERFLOW.error(
                    "date field value out of range: %d-%02d-%02d", year, a.int4(1), a.int4(2));
        }
    }

    private static long time(Arguments a, int first) {
        long hour = a.integer(first);
        long minute = a.integer(first + 1);
        double second = a.real(first + 2);
        long micros = hour * HOUR + minute * MINUTE + (long) Math.rint(second * SECOND);
        boolean sound = hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
        if (!sound || micros > DAY) {
            throw SqlState.DATETIME_FIELD_OVERFLOW.error(
                    "time field value out of range: %d:%02d:%s", hour, minute, second);
        }
        return micros;
    }

    private static long local(Arguments a) {
        return Moments.of(day(a).atStartOfDay()) + time(a, 3);
    }

    /** Here, unlike in AT TIME ZONE, a bare offset is east of Greenwich when it is positive. */
    private static ZoneId zone(String name) {
        if (!name.isEmpty() && Character.isDigit(name.charAt(0))) {
            throw SqlState.INVALID_PARAMETER_VALUE
                    .error("invalid input syntax for type numeric time zone: \"%s\"", name)
                    .withHint("Numeric time zones must have \"-\" or \"+\" as first character.");
        }
        boolean east = name.startsWith("+");
        if (!east && !name.startsWith("-")) {
            return TimeZones.named(name);
        }
        return TimeZones.named((east ? "-" : "+") + name.substring(1).replaceFirst("^(\\d\\d?)(\\d\\d)$", "$1:$2"));
    }

    private static Datum.Interval interval(Arguments a) {
        long micros = Intervals.wholeMicros(a.real(6) * SECOND);
        long months = a.integer(0) * 12 + a.integer(1);
        long days = a.integer(2) * 7 + a.integer(3);
        long clock = a.integer(4) * HOUR + a.integer(5) * MINUTE;
        return Moments.checked("interval", () -> Intervals.of(months, days, Math.addExact(clock, micros)));
    }
}
