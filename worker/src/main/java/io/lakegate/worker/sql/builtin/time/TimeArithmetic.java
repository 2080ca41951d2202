package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.LongLists;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** Sums and differences of dates, times and intervals, and series of timestamps. */
final class TimeArithmetic {
    private static final int LONGEST_SERIES = 5_000_000;

    private TimeArithmetic() {}

    static void addTo(RuleBook rules) {
        rules.sql("+(date,int4) +(date,interval) +(date,time) +(date,timetz)", "$1 + $2");
        rules.sql("-(date,int4) -(date,interval)", "$1 - $2");
        Rule swapped = call -> call.call("+", call.argument(1), call.argument(0));
        rules.add("+(int4,date) +(interval,date) +(time,date) +(timetz,date)", swapped);
        rules.sql("+(timestamp,interval) +(time,interval) +(timetz,interval) +(interval,interval)", "$1 + $2");
        rules.sql("-(timestamp,interval) -(time,interval) -(timetz,interval) -(interval,interval)", "$1 - $2");
        rules.add("+(interval,timestamp) +(interval,timestamptz) +(interval,time) +(interval,timetz)", swapped);
        rules.sql("-(time,time)", "to_microseconds(epoch_us($1) - epoch_us($2))");
        rules.add("-(date,date)", call -> difference(call, "$1 - $2", "dates"));
        // DuckDB refuses infinite ones itself.
        rules.sql("-(timestamp,timestamp)", "$1 - $2");
        // DuckDB would count the days of the session's calendar, which are not all 24 hours long.
        final String inUtc = "make_timestamp(epoch_us($1)) - make_timestamp(epoch_us($2))";
        rules.add("-(timestamptz,timestamptz)", call -> difference(call, inUtc, "timestamps"));
        JavaCall zonedSum =
                rules.define("timestamptz_plus", a -> plus(Moments.micros(a.get(0)), a.interval(1), a.zone()));
        rules.add("+(timestamptz,interval)", call -> zonedSum(call, zonedSum));
        rules.add(
                "-(timestamptz,interval)", call -> call.call("+", call.argument(0), call.call("-", call.argument(1))));
        JavaCall plain = rules.define("timestamp_series", a -> series(a, ZoneOffset.UTC));
        JavaCall zoned = rules.define("timestamptz_series", a -> series(a, a.zone()));
        rules.add("generate_series(timestamp,timestamp,interval)", call -> series(call, plain, true));
        rules.add("generate_series(timestamptz,timestamptz,interval)", call -> series(call, zoned, false));
    }

    private static Value difference(Invocation call, @CompileTimeConstant String template, String what) {
        final String infinite = "CAST(isinf($1) AS TINYINT) + CAST(isinf($2) AS TINYINT) > 0";
        Sql error = Raise.error(SqlState.DATETIME_FIELD_OVERFLOW, "cannot subtract infinite " + what);
        return call.sql("CASE WHEN " + infinite + " THEN $3 ELSE " + template + " END", error);
    }

    /** Months, days and time are added in turn. DuckDB's order, and its choice in a repeated hour, depend on the sign. */
    private static Value zonedSum(Invocation call, JavaCall general) {
        if (!(call.argument(1).constant() instanceof Datum.Interval(int months, int days, long micros))) {
            return general.apply(call);
        }
        Value sum = call.argument(0);
        sum = months == 0 ? sum : onCalendar(call, sum, Sql.of("to_months($1)", Sql.number(months)));
        sum = days == 0 ? sum : onCalendar(call, sum, Sql.of("to_days($1)", Sql.number(days)));
        if (micros == 0) {
            return sum.as(call.result());
        }
        Sql time = Sql.of("to_microseconds($1)", Sql.number(micros));
        return call.typing().mayBeStored()
                ? call.typed("($1 + $2)", sum, time)
                : ZoneShifts.at(
                        Value.of(Moments.TIMESTAMP, "($1 + $2)", ZoneShifts.at(sum, ZoneOffset.UTC), time),
                        ZoneOffset.UTC);
    }

    private static Value onCalendar(Invocation call, Value moment, Sql step) {
        return ZoneShifts.utc(call, Value.of(Moments.TIMESTAMP, "($1 + $2)", ZoneShifts.local(call, moment), step));
    }

    private static Datum.Timestamp plus(long start, Datum.Interval step, ZoneId zone) {
        if (DateTimeText.isInfinite(start)) {
            return new Datum.Timestamp(start);
        }
        return Moments.checked("timestamp", () -> {
            long sum = start;
            if (step.months() != 0) {
                LocalDateTime local = Moments.local(Moments.toLocal(sum, zone));
                sum = Moments.toUtc(Moments.of(local.plusMonths(step.months())), zone);
            }
            if (step.days() != 0) {
                sum = Moments.toUtc(
                        Math.addExact(Moments.toLocal(sum, zone), Math.multiplyExact(step.days(), DAY)), zone);
            }
            return Moments.timestamp(Math.addExact(sum, step.micros()));
        });
    }

    private static Value series(Invocation call, JavaCall general, boolean calendarAgrees) {
        boolean agrees = call.argument(2).constant() instanceof Datum.Interval(int months, int days, long micros)
                && ((months == 0 && days == 0)
                        ? micros != 0
                        : (calendarAgrees && months >= 0 && days >= 0 && micros >= 0));
        Value[] bounds = call.arguments().toArray(Value[]::new);
        Sql count = Sql.of("(epoch($2) - epoch($1)) / epoch($3)", bounds);
        Sql series = Sql.of("generate_series($1, $2, $3)", bounds);
        return agrees
                ? call.returning(LongLists.checked("a series of timestamps", count, series))
                : general.apply(call);
    }

    private static List<Datum> series(Arguments a, ZoneId zone) {
        Datum.Interval step = a.interval(2);
        int direction = (int) Math.signum((step.months() * 30.0 + step.days()) * DAY + (double) step.micros());
        if (direction == 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("step size cannot equal zero");
        }
        long end = Moments.micros(a.get(1));
        List<Datum> series = new ArrayList<>();
        for (Datum.Timestamp at = (Datum.Timestamp) a.get(0);
                Long.compare(at.micros(), end) * direction <= 0;
                at = plus(at.micros(), step, zone)) {
            if (series.size() == LONGEST_SERIES) {
                throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
                        "a series of timestamps with this step can have at most %d values", LONGEST_SERIES);
            }
            series.add(at);
        }
        return series;
    }
}
