package io.lakegate.worker.load;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Calendar;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.DuckType.Id;
import java.util.Set;

/** The types and units in which DuckDB takes PostgreSQL's values. */
public final class EngineForms {
    private static final long EPOCH_MICROS = Calendar.EPOCH_DAYS_AFTER_1970 * Calendar.DAY;
    private static final Set<Id> LIMITED_IN_PARQUET =
            Set.of(Id.INTERVAL, Id.TIME_TZ, Id.TIME_NS, Id.HUGEINT, Id.UHUGEINT);
    private static final int MAX_OFFSET = 16 * 3600 - 1;

    private EngineForms() {}

    static Id typeOf(BaseType type) {
        return switch (type.isReference() ? BaseType.TEXT : type.storedAs()) {
            case BOOL -> Id.BOOLEAN;
            case INT2 -> Id.SMALLINT;
            case INT4 -> Id.INTEGER;
            case INT8, OID -> Id.BIGINT;
            case FLOAT4 -> Id.FLOAT;
            case FLOAT8 -> Id.DOUBLE;
            case NUMERIC -> Id.DECIMAL;
            case BYTEA -> Id.BLOB;
            case DATE -> Id.DATE;
            case TIME -> Id.TIME;
            case TIMETZ -> Id.TIME_TZ;
            case TIMESTAMP -> Id.TIMESTAMP;
            case TIMESTAMPTZ -> Id.TIMESTAMP_TZ;
            case INTERVAL -> Id.INTERVAL;
            case UUID -> Id.UUID;
            default -> Id.VARCHAR;
        };
    }

    /** DuckDB counts from 1970, and its minus infinity is the negative of its infinity. */
    public static int date(int days) {
        return switch (days) {
            case Integer.MAX_VALUE -> Integer.MAX_VALUE;
            case Integer.MIN_VALUE -> -Integer.MAX_VALUE;
            default -> days + Calendar.EPOCH_DAYS_AFTER_1970;
        };
    }

    public static long timestamp(long micros) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            return Math.max(micros, -Long.MAX_VALUE);
        }
        if (micros >= Long.MAX_VALUE - EPOCH_MICROS) {
            throw SqlState.DATETIME_FIELD_OVERFLOW
                    .error("timestamp out of range")
                    .withDetail("The last timestamp that DuckDB holds is 294247-01-10 04:00:54.775806.");
        }
        return micros + EPOCH_MICROS;
    }

    /** Forty bits of time above twenty-four of offset, which counts down from the largest. */
    public static long timeWithZone(Datum.TimeWithZone time) {
        return time.micros() << 24 | (MAX_OFFSET - time.offsetSeconds());
    }

    public static Datum.Date readDate(int days) {
        boolean infinite = Math.abs(days) == Integer.MAX_VALUE;
        return new Datum.Date(infinite ? (days > 0 ? days : Integer.MIN_VALUE) : days - Calendar.EPOCH_DAYS_AFTER_1970);
    }

    public static Datum.Timestamp readTimestamp(long micros) {
        boolean infinite = Math.abs(micros) == Long.MAX_VALUE;
        return new Datum.Timestamp(infinite ? (micros > 0 ? micros : Long.MIN_VALUE) : micros - EPOCH_MICROS);
    }

    public static Datum.TimeWithZone readTimeWithZone(long bits) {
        return new Datum.TimeWithZone(bits >>> 24, MAX_OFFSET - (int) (bits & 0xff_ffff));
    }

    static SqlException nonFiniteNumeric(double value) {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE
                .error("numeric value %s is not supported", value)
                .withHint("DuckDB's decimals are finite. Use double precision for NaN and infinity.");
    }

    static void checkBits(Datum bits) {
        if (bits instanceof Datum.Text(String text) && text.isEmpty()) {
            throw SqlException.unsupported("an empty bit string");
        }
    }

    /** Whether the type has values that a Parquet file would change, at any depth. */
    public static boolean isLimitedInParquet(DuckType type) {
        return switch (type) {
            case DuckType.ListOf list -> isLimitedInParquet(list.element());
            case DuckType.MapOf map -> isLimitedInParquet(map.key()) || isLimitedInParquet(map.value());
            case DuckType.Struct struct -> struct.fields().stream().anyMatch(field -> isLimitedInParquet(field.type()));
            default -> LIMITED_IN_PARQUET.contains(type.id());
        };
    }
}
