package io.lakegate.worker.load;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import java.util.Optional;

/**
 * The intervals and times that DuckDB cannot write to a Parquet file as they are. They are refused even where the lake
 * would inline the row, because it goes to a file later.
 */
public final class ParquetLimits {
    private static final long MAX_MILLISECONDS = 0xffff_ffffL;

    private ParquetLimits() {}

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
