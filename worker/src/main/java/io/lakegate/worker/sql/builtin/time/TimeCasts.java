package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.EPOCH_DAYS_AFTER_1970;
import static io.lakegate.protocol.value.input.Calendar.SECOND;
import static io.lakegate.worker.sql.builtin.time.TimeRules.folded;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.Present;
import io.lakegate.protocol.value.input.Zones;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.protocol.value.output.Digits;
import io.lakegate.protocol.value.output.IntervalText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.time.ZoneId;
import java.util.List;

/** Casts among dates, times and intervals, to text, and to a precision. Those not here are DuckDB's own. */
public final class TimeCasts {
    private static final int FULL_PRECISION = 6;

    private TimeCasts() {}

    static void addTo(RuleBook rules) {
        rules.add(
                "cast(timestamp,time) cast(timestamptz,time)",
                call -> call.sql(
                        "CASE WHEN isfinite($1) THEN CAST($2 AS TIME) END", ZoneShifts.local(call, call.argument(0))));
        rules.sql("cast(timestamptz,timetz)", "CASE WHEN isfinite($1) THEN CAST($1 AS TIMETZ) END");
        // In a comparison with a bare cast, DuckDB would look for the day after infinity (duckdb/duckdb#24669).
        rules.add("cast(timestamp,date) cast(timestamptz,date)", call -> {
            Value date = ZoneShifts.local(call, call.argument(0)).castTo(call.result());
            Sql sql = date.sql();
            boolean infinite =
                    sql.isShorterThan(EvaluateOnce.SPARE) && sql.text().contains("infinity");
            return infinite ? Barriers.hidden(date) : date;
        });
        rules.sql("cast(time,interval)", "to_microseconds(epoch_us($1))");
        rules.sql("cast(interval,time)", "TIME '00:00:00' + $1");
        rules.java("cast(time,timetz)", a -> {
            ZoneId zone = a.zone();
            long time = Moments.micros(a.get(0));
            return new Datum.TimeWithZone(
                    time, Zones.offsetAt(zone, Moments.of(Present.today(zone).atStartOfDay()) + time));
        });
        Rule cast = call -> call.cast(call.argument(0), call.result());
        rules.add(
                "time(interval) time(timestamp) time(timestamptz) time(timetz) timetz(time) timetz(timestamptz)", cast);
        rules.add("timestamp(date) timestamp(timestamptz) timestamptz(date) timestamptz(timestamp)", cast);
        rules.add("date(timestamp) date(timestamptz) interval(time)", cast);
        rules.sql("timestamp(date,time) timestamptz(date,time) timestamptz(date,timetz)", "$1 + $2");
        rules.sql("cast(time,text)", "$1");
        rules.sql("cast(date,text) cast(timestamp,text)", """
                CASE WHEN $1 < DATE '0001-01-01' AND isfinite($1) \
                THEN replace(CAST($1 AS VARCHAR), ' (BC)', '') || ' BC' ELSE CAST($1 AS VARCHAR) END""");
        JavaFunction text = a -> printed(a.get(0), true, false, a.style());
        rules.java("cast(timestamptz,text) cast(timetz,text) cast(interval,text)", text);
        JavaCall persist = rules.define("persist_time", a -> ParquetValues.require(a.get(0)));
        rules.add("persist(interval) persist(timetz)", call -> {
            Datum constant = call.argument(0).constant();
            return constant != null && ParquetValues.loss(constant).isEmpty() ? call.argument(0) : persist.apply(call);
        });
        rules.add("spell(timetz)", call -> call.cast(call.argument(0), SqlType.TEXT));
        // DuckDB cannot read its own text for a billion hours or more.
        rules.add("spell(interval)", call -> Value.of(SqlType.TEXT, """
                CASE WHEN abs(hour($1)) >= 1000000000 THEN concat_ws(' ', year($1), 'years', month($1), 'months', \
                day($1), 'days', hour($1), 'hours', minute($1), 'minutes', microsecond($1), 'microseconds') \
                ELSE CAST($1 AS VARCHAR) END""", call.argument(0)));
        JavaCall fit = rules.define("fit_time", a -> fit(a.get(0), a.int4(1)));
        rules.add("fit(time) fit(timetz) fit(timestamp) fit(timestamptz) fit(interval)", call -> {
            int modifier = call.result().modifier();
            List<Value> passed = List.of(call.argument(0), Constants.integer(modifier));
            return modifier == FULL_PRECISION
                    ? call.argument(0).as(call.result())
                    : folded(fit, call, passed, _ -> fit.of(call.result(), passed));
        });
    }

    /** @param forJson whether a timestamp has a T before its time, as in XML Schema */
    public static String printed(Datum value, boolean zoned, boolean forJson, ValueStyle style) {
        byte[] out = new byte[2 * Digits.ROOM];
        // A Datum counts from 2000, and the printers from 1970.
        int end = switch (value) {
            case Datum.Interval(int months, int days, long micros) ->
                IntervalText.interval(out, 0, months, days, micros, style.intervalStyle());
            case Datum.Date(int days) ->
                DateTimeText.date(out, 0, Moments.isInfinite(value) ? days : days + EPOCH_DAYS_AFTER_1970);
            case Datum.Time(long micros) -> DateTimeText.time(out, 0, micros);
            case Datum.TimeWithZone(long micros, int offset) -> DateTimeText.timetz(out, 0, micros, offset);
            default -> {
                long micros = Moments.micros(value);
                long since1970 = DateTimeText.isInfinite(micros) ? micros : micros + Moments.EPOCH_SECONDS * SECOND;
                yield zoned
                        ? DateTimeText.timestamptz(
                                out, 0, since1970, style.zone().getRules(), forJson)
                        : DateTimeText.timestamp(out, 0, since1970, forJson);
            }
        };
        return new String(out, 0, end, US_ASCII);
    }

    private static Datum fit(Datum value, int modifier) {
        int precision = Math.min(modifier & 0xffff, FULL_PRECISION);
        return switch (value) {
            case Datum.Interval span -> {
                Datum.Interval cut = Truncation.truncate(lastField(modifier >> 16), span);
                yield new Datum.Interval(cut.months(), cut.days(), rounded(cut.micros(), precision));
            }
            case Datum.Time time -> new Datum.Time(rounded(time.micros(), precision));
            case Datum.TimeWithZone(long micros, int offset) ->
                new Datum.TimeWithZone(rounded(micros, precision), offset);
            default -> new Datum.Timestamp(rounded(Moments.micros(value), precision));
        };
    }

    /** An interval keeps everything down to the least field whose bit is in its modifier. */
    private static Field lastField(int bits) {
        return switch (Integer.highestOneBit(bits)) {
            case 1 << 1 -> Field.MONTH;
            case 1 << 2 -> (bits & 1 << 1) == 0 ? Field.YEAR : Field.MONTH;
            case 1 << 3 -> Field.DAY;
            case 1 << 10 -> Field.HOUR;
            case 1 << 11 -> Field.MINUTE;
            default -> Field.MICROSECOND;
        };
    }

    /** Halves go away from zero, which for a timestamp is the year 2000. */
    static long rounded(long micros, int precision) {
        long unit = Math.powExact(10L, FULL_PRECISION - precision);
        return DateTimeText.isInfinite(micros) ? micros : (micros + Long.signum(micros) * (unit / 2)) / unit * unit;
    }
}
