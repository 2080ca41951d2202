package io.lakegate.worker.load;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.DuckType.Id;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;

/**
 * The values that DuckDB cannot write to a Parquet file as they are. They are refused even where the lake
 * would inline the row, because it goes to a file later.
 */
public final class ParquetLimits {
    private static final long MAX_MILLISECONDS = 0xffff_ffffL;
    private static final Set<Id> LIMITED = Set.of(Id.INTERVAL, Id.TIME_TZ, Id.TIME_NS, Id.HUGEINT, Id.UHUGEINT);

    private ParquetLimits() {}

    /** Whether the type has such values, at any depth. */
    public static boolean concern(DuckType type) {
        return switch (type) {
            case DuckType.ListOf list -> concern(list.element());
            case DuckType.MapOf map -> concern(map.key()) || concern(map.value());
            case DuckType.Struct struct -> struct.fields().stream().anyMatch(field -> concern(field.type()));
            default -> LIMITED.contains(type.id());
        };
    }

    static ScalarRules rules(DuckType scalar) {
        ScalarRules plain = ScalarRules.of(scalar);
        return switch (scalar.id()) {
            case INTERVAL, TIME_TZ -> new ScalarRules(plain.clientType(), scalar, ParquetLimits::require);
            case HUGEINT, UHUGEINT ->
                new ScalarRules(
                        plain.clientType(),
                        plain.vectorType(),
                        value -> requireNonNull(plain.narrowing()).apply(requireExact(value)));
            case TIME_NS -> throw unwritableTime();
            default -> plain;
        };
    }

    private static Datum requireExact(Datum value) {
        if (value instanceof Datum.Numeric(BigDecimal number) && Math.abs(number.doubleValue()) >= 0x1p53) {
            throw inexactInteger();
        }
        return value;
    }

    public static SqlException inexactInteger() {
        return new SqlException(
                SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
                "a hugeint column of a lake table holds only integers below 2^53: change its type to numeric(38,0)");
    }

    public static SqlException unwritableTime() {
        return new SqlException(
                SqlState.FEATURE_NOT_SUPPORTED, "a lake table cannot hold a time_ns: use time or timestamp_ns");
    }

    public static Datum require(Datum value) {
        Optional<SqlException> loss = loss(value);
        if (loss.isPresent()) {
            throw loss.get();
        }
        return value;
    }

    /** The advice is in the message, because a hint does not come through DuckDB. */
    public static Optional<SqlException> loss(Datum value) {
        return switch (value) {
            case Datum.Interval span
            when span.months() < 0 || span.days() < 0 || span.micros() < 0 ->
                interval("a negative part: store extract(epoch FROM ...) in a numeric column");
            case Datum.Interval span
            when span.micros() % 1000 != 0 -> interval("a fraction of a millisecond: cast it to interval(3)");
            case Datum.Interval span
            when span.micros() / 1000 > MAX_MILLISECONDS ->
                interval("a time part beyond 1193:02:47.295: apply justify_hours to it");
            case Datum.TimeWithZone time
            when time.offsetSeconds() != 0 ->
                Optional.of(
                        new SqlException(
                                SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
                                "a lake table cannot hold the offset of a time with time zone: apply AT TIME ZONE 'UTC' to it"));
            default -> Optional.empty();
        };
    }

    private static Optional<SqlException> interval(String problem) {
        return Optional.of(new SqlException(
                SqlState.INTERVAL_FIELD_OVERFLOW, "a lake table cannot hold an interval with " + problem));
    }
}
