package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;
import static io.lakegate.protocol.value.input.Calendar.SECOND;
import static io.lakegate.worker.sql.builtin.time.TimeRules.folded;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.function.UnaryOperator;

/** Scaling and justifying intervals, and the age of one moment at another. */
final class Intervals {
    private static final int MONTH_DAYS = 30;
    private static final int DAY_SECONDS = 86_400;

    private Intervals() {}

    static void addTo(RuleBook rules) {
        JavaCall negation = rules.define("interval_negate", a -> {
            Datum.Interval span = a.interval(0);
            return Moments.checked(
                    "interval", () -> of(-(long) span.months(), -(long) span.days(), Math.negateExact(span.micros())));
        });
        rules.add("-(interval)", call -> folded(negation, call, call.arguments(), _ -> call.sql("- $1")));
        JavaCall product = rules.define("interval_times", a -> scaled(a, part -> part * a.real(1)));
        rules.add("*(interval,float8)", call -> folded(product, call, call.arguments(), _ -> call.sql("$1 * $2")));
        rules.add("*(float8,interval)", call -> call.call("*", call.argument(1), call.argument(0)));
        rules.java("/(interval,float8)", a -> {
            if (a.real(1) == 0) {
                throw SqlState.DIVISION_BY_ZERO.error("division by zero");
            }
            return scaled(a, part -> part / a.real(1));
        });
        rules.java("justify_hours(interval)", a -> justified(a.interval(0), false));
        rules.java("justify_days(interval)", a -> {
            Datum.Interval span = a.interval(0);
            long days = (long) span.months() * MONTH_DAYS + span.days();
            return of(days / MONTH_DAYS, days % MONTH_DAYS, span.micros());
        });
        rules.java("justify_interval(interval)", a -> justified(a.interval(0), true));
        rules.java("age(timestamp,timestamp)", a -> age(a, ZoneOffset.UTC));
        rules.java("age(timestamptz,timestamptz)", a -> age(a, a.zone()));
        rules.add("age(timestamp) age(timestamptz)", call -> {
            Value today = call.cast(call.call("now"), Moments.DATE);
            return call.call("age", call.cast(today, call.bareType(0)), call.argument(0));
        });
    }

    static Datum.Interval of(long months, long days, long micros) {
        if (months != (int) months || days != (int) days) {
            throw Moments.outOfRange("interval");
        }
        return new Datum.Interval((int) months, (int) days, micros);
    }

    /** A fraction of a month spills into days, and one of a day into time. Nothing is carried upwards. */
    private static Datum.Interval scaled(Arguments a, UnaryOperator<Double> scale) {
        Datum.Interval span = a.interval(0);
        double months = scale.apply((double) span.months());
        double days = scale.apply((double) span.days());
        double spiltDays = toMillionths(months % 1 * MONTH_DAYS);
        double spiltSeconds = toMillionths((days % 1 + spiltDays - (int) spiltDays) * DAY_SECONDS);
        long micros = wholeMicros(scale.apply((double) span.micros()) + spiltSeconds % DAY_SECONDS * SECOND);
        return of((long) months, (long) days + (int) spiltDays + (int) (spiltSeconds / DAY_SECONDS), micros);
    }

    static long wholeMicros(double micros) {
        if (Double.isNaN(micros) || Math.abs(micros) >= 0x1p63) {
            throw Moments.outOfRange("interval");
        }
        return (long) Math.rint(micros);
    }

    private static double toMillionths(double value) {
        return Math.rint(value * 1e6) / 1e6;
    }

    /** Carries whole days out of the time, and leaves the two with one sign. */
    private static Datum.Interval justified(Datum.Interval span, boolean intoMonths) {
        long days = (intoMonths ? (long) span.months() * MONTH_DAYS : 0) + span.days() + span.micros() / DAY;
        long micros = span.micros() % DAY;
        int borrowed = Long.signum(days) * Long.signum(micros) < 0 ? Long.signum(days) : 0;
        days -= borrowed;
        micros += borrowed * DAY;
        return intoMonths ? of(days / MONTH_DAYS, days % MONTH_DAYS, micros) : of(span.months(), days, micros);
    }

    /** Subtracts field by field. A borrowed month is as long as that of the earlier moment. */
    private static Datum.Interval age(Arguments a, ZoneId zone) {
        long first = Moments.micros(a.get(0));
        long second = Moments.micros(a.get(1));
        if (DateTimeText.isInfinite(first) || DateTimeText.isInfinite(second)) {
            throw Moments.outOfRange("timestamp");
        }
        LocalDateTime late = Moments.local(Moments.toLocal(Math.max(first, second), zone));
        LocalDateTime early = Moments.local(Moments.toLocal(Math.min(first, second), zone));
        long micros = ChronoUnit.MICROS.between(early.toLocalTime(), late.toLocalTime());
        long days = late.getDayOfMonth() - early.getDayOfMonth() + Math.floorDiv(micros, DAY);
        long months = (late.getYear() - early.getYear()) * 12L + late.getMonthValue() - early.getMonthValue();
        for (; days < 0; months--) {
            days += early.toLocalDate().lengthOfMonth();
        }
        int sign = first < second ? -1 : 1;
        return of(sign * months, sign * days, sign * Math.floorMod(micros, DAY));
    }
}
