package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Takes vectors of moments between UTC and a zone's clock. DuckDB's own casts set up a calendar for each row, and take many times as long.
 * The zone is the session's, unless a second argument names one.
 */
final class ZoneShifts {
    private static final long SECOND = 1_000_000;
    private static final long MARGIN_SECONDS = 2 * 86_400;
    private static final int MOST_CHANGES = 256;
    private static final SqlType ZONED = SqlType.of(BaseType.TIMESTAMPTZ);

    private static final JavaCall TO_LOCAL =
            new JavaCall("zone_local", (VectorFunction) vectors -> shift(vectors, false), false, false);
    private static final JavaCall TO_UTC =
            new JavaCall("zone_utc", (VectorFunction) vectors -> shift(vectors, true), false, false);

    private ZoneShifts() {}

    static void addTo(RuleBook rules) {
        rules.define(TO_LOCAL);
        rules.define(TO_UTC);
        rules.add("cast(timestamptz,timestamp)", call -> local(call, call.argument(0)));
        rules.add(
                "cast(timestamp,timestamptz) cast(date,timestamptz)",
                call -> utc(call, call.argument(0).castTo(Moments.TIMESTAMP)));
    }

    /** A timestamptz on the session's clock. Any other value stays. */
    static Value local(Invocation call, Value moment) {
        if (!moment.type().is(BaseType.TIMESTAMPTZ)) {
            return moment;
        }
        if (call.typing().mayBeStored()) {
            return moment.castTo(Moments.TIMESTAMP);
        }
        // Where the clock is UTC's, the way there and back changes nothing. A date takes it to date_trunc and to_char.
        return TO_UTC.argumentsIn(moment)
                .filter(arguments -> arguments.size() == 1
                        && call.typing()
                                .environment()
                                .style()
                                .zone()
                                .normalized()
                                .equals(ZoneOffset.UTC))
                .map(arguments -> Value.of(arguments.getFirst(), Moments.TIMESTAMP))
                .orElseGet(() -> TO_LOCAL.of(Moments.TIMESTAMP, moment));
    }

    static Value utc(Invocation call, Value local) {
        return call.typing().mayBeStored() ? local.castTo(ZONED) : TO_UTC.of(ZONED, local);
    }

    /** AT TIME ZONE, in either direction. */
    static Value at(Value moment, ZoneId zone) {
        Value name = Constants.text(zone.getId());
        return moment.type().is(BaseType.TIMESTAMPTZ)
                ? TO_LOCAL.of(Moments.TIMESTAMP, moment, name)
                : TO_UTC.of(ZONED, moment, name);
    }

    private static void shift(Vectors vectors, boolean fromLocal) {
        ZoneId zone = vectors.arguments().size() > 1
                ? ZoneId.of(vectors.constantText(1))
                : vectors.environment().style().zone();
        Vectors.Input input = vectors.argument(0);
        long[] micros = new long[vectors.size()];
        input.readLongs(micros);
        if (input.mayHaveNulls()) {
            for (int row = 0; row < micros.length; row++) {
                if (input.isNull(row)) {
                    micros[row] = Long.MAX_VALUE;
                    vectors.result().setNull(row);
                }
            }
        }
        try {
            shift(micros, 0, micros.length, zone.getRules(), fromLocal);
        } catch (ArithmeticException _) {
            throw Moments.outOfRange("timestamp");
        }
        vectors.result().writeLongs(micros);
    }

    /** Lists the changes of the clocks between the least value and the greatest. If they are many, it takes each half by itself. */
    private static void shift(long[] micros, int from, int to, ZoneRules rules, boolean fromLocal) {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int row = from; row < to; row++) {
            if (isFinite(micros[row])) {
                least = Math.min(least, micros[row]);
                greatest = Math.max(greatest, micros[row]);
            }
        }
        if (least > greatest) {
            return;
        }
        Instant first = Instant.ofEpochSecond(least / SECOND - MARGIN_SECONDS);
        List<ZoneOffsetTransition> changes = new ArrayList<>();
        for (ZoneOffsetTransition next = rules.nextTransition(first);
                next != null && next.toEpochSecond() <= greatest / SECOND + MARGIN_SECONDS;
                next = rules.nextTransition(next.getInstant())) {
            if (changes.size() > Math.min(MOST_CHANGES, to - from) && to - from > 1) {
                shift(micros, from, (from + to) / 2, rules, fromLocal);
                shift(micros, (from + to) / 2, to, rules, fromLocal);
                return;
            }
            changes.add(next);
        }
        long[] starts = new long[changes.size()];
        long[] offsets = new long[starts.length + 1];
        offsets[0] = rules.getOffset(first).getTotalSeconds();
        for (int i = 0; i < starts.length; i++) {
            offsets[i + 1] = changes.get(i).getOffsetAfter().getTotalSeconds();
            // A local time that occurs twice has the later offset, and one that is skipped has the earlier.
            starts[i] = changes.get(i).toEpochSecond() + (fromLocal ? offsets[i + 1] : 0);
        }
        for (int row = from; row < to; row++) {
            if (isFinite(micros[row])) {
                int place = starts.length == 0
                        ? 0
                        : Math.abs(Arrays.binarySearch(starts, Math.floorDiv(micros[row], SECOND)) + 1);
                micros[row] = Math.addExact(micros[row], offsets[place] * (fromLocal ? -SECOND : SECOND));
            }
        }
    }

    static boolean isFinite(long micros) {
        return micros != Long.MAX_VALUE && micros > -Long.MAX_VALUE;
    }
}
