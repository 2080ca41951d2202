package io.lakegate.worker.load;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Calendar;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.IntegerInput;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.DuckType.Id;
import io.lakegate.worker.sql.remedy.ParquetValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How values reach a column of a type that is not nested.
 *
 * @param clientType whose input rules apply
 * @param narrowing for a type that PostgreSQL lacks: refuses what the column cannot hold, while the line is still known
 */
record ScalarRules(
        PgType clientType, DuckType vectorType, @Nullable UnaryOperator<Datum> narrowing) {
    private static final long NANOSECOND_RANGE = Long.MAX_VALUE / 1000;
    private static final int UNBOUNDED = Integer.MAX_VALUE;

    static ScalarRules of(DuckType type) {
        return switch (type) {
            case DuckType.Decimal(int precision, int scale) ->
                new ScalarRules(PgType.numeric(precision, scale), type, null);
            case DuckType.Enumeration enumeration -> narrowed(BaseType.TEXT, label(Set.copyOf(enumeration.labels())));
            case DuckType.Scalar(Id _, String alias) when alias.equals("JSON") -> json(BaseType.JSON);
            default -> of(type.id());
        };
    }

    private static ScalarRules of(Id id) {
        return switch (id) {
            case BOOLEAN -> plain(BaseType.BOOL);
            case SMALLINT -> plain(BaseType.INT2);
            case INTEGER -> plain(BaseType.INT4);
            case BIGINT -> plain(BaseType.INT8);
            case FLOAT -> plain(BaseType.FLOAT4);
            case DOUBLE -> plain(BaseType.FLOAT8);
            case BLOB -> plain(BaseType.BYTEA);
            case UUID -> plain(BaseType.UUID);
            case DATE -> plain(BaseType.DATE);
            case TIME -> plain(BaseType.TIME);
            case TIME_NS -> new ScalarRules(PgType.of(BaseType.TIME), DuckType.of(Id.VARCHAR), ScalarRules::clock);
            case TIME_TZ -> plain(BaseType.TIMETZ);
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS -> plain(BaseType.TIMESTAMP);
            case TIMESTAMP_TZ -> plain(BaseType.TIMESTAMPTZ);
            case INTERVAL -> plain(BaseType.INTERVAL);
            case TIMESTAMP_NS -> narrowed(BaseType.TIMESTAMP, ScalarRules::inNanosecondRange);
            case TINYINT -> narrowed(BaseType.INT2, range(id, Byte.MIN_VALUE, Byte.MAX_VALUE));
            case UTINYINT -> narrowed(BaseType.INT2, range(id, 0, 0xff));
            case USMALLINT -> narrowed(BaseType.INT4, range(id, 0, 0xffff));
            case UINTEGER -> narrowed(BaseType.INT8, range(id, 0, 0xffff_ffffL));
            case UBIGINT -> wideInteger(id, false, 64);
            case HUGEINT -> wideInteger(id, true, 127);
            case UHUGEINT -> wideInteger(id, false, 128);
            case BIGNUM -> wideInteger(id, true, UNBOUNDED);
            case BIT ->
                narrowed(BaseType.VARBIT, bits -> {
                    EngineForms.checkBits(bits);
                    return bits;
                });
            case VARIANT, UNION -> json(BaseType.JSONB);
            default -> plain(BaseType.TEXT);
        };
    }

    /** Also refuses what a Parquet file would change, even if the lake would inline the row: it goes to a file later. */
    static ScalarRules forParquet(DuckType scalar) {
        ScalarRules plain = of(scalar);
        return switch (scalar.id()) {
            case INTERVAL, TIME_TZ -> new ScalarRules(plain.clientType(), scalar, ParquetValues::require);
            case HUGEINT, UHUGEINT ->
                new ScalarRules(plain.clientType(), plain.vectorType(), value -> {
                    if (value instanceof Datum.Numeric(BigDecimal number) && Math.abs(number.doubleValue()) >= 0x1p53) {
                        throw ParquetValues.inexactInteger();
                    }
                    return requireNonNull(plain.narrowing()).apply(value);
                });
            case TIME_NS -> throw ParquetValues.unwritableTime();
            default -> plain;
        };
    }

    private static ScalarRules plain(BaseType type) {
        return narrowed(type, null);
    }

    /** Cast from plain text, a variant or union would hold the document as a string. */
    private static ScalarRules json(BaseType type) {
        return new ScalarRules(PgType.of(type), new DuckType.Scalar(Id.VARCHAR, "JSON"), null);
    }

    private static ScalarRules narrowed(BaseType type, @Nullable UnaryOperator<Datum> narrowing) {
        return new ScalarRules(PgType.of(type), DuckType.of(EngineForms.typeOf(type)), narrowing);
    }

    private static UnaryOperator<Datum> range(Id id, long min, long max) {
        return value -> {
            if (value instanceof Datum.Int(long number) && (number < min || number > max)) {
                throw outOfRange(Long.toString(number), id);
            }
            return value;
        };
    }

    /** Clients see these as numeric without a fraction, which rounds. The digits go to DuckDB as text. */
    private static ScalarRules wideInteger(Id id, boolean signed, int bits) {
        return new ScalarRules(PgType.of(BaseType.NUMERIC), DuckType.of(Id.VARCHAR), value -> {
            if (!(value instanceof Datum.Numeric(BigDecimal number))) {
                throw EngineForms.nonFiniteNumeric(((Datum.Real) value).value());
            }
            BigInteger whole = number.setScale(0, RoundingMode.HALF_UP).unscaledValue();
            if (whole.bitLength() > bits || (!signed && whole.signum() < 0)) {
                throw outOfRange(whole.toString(), id);
            }
            return new Datum.Text(whole.toString());
        });
    }

    private static UnaryOperator<Datum> label(Set<String> labels) {
        return value -> {
            if (value instanceof Datum.Text(String text) && !labels.contains(text)) {
                throw CellWriter.mismatch("invalid input value for enum: \"%s\"".formatted(text));
            }
            return value;
        };
    }

    /** DuckDB casts to TIME_NS from text, but not from TIME. */
    private static Datum clock(Datum value) {
        long micros = ((Datum.Time) value).micros();
        long seconds = micros / Calendar.SECOND;
        String whole = String.format(Locale.ROOT, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
        return new Datum.Text(String.format(Locale.ROOT, "%s.%06d", whole, micros % Calendar.SECOND));
    }

    private static Datum inNanosecondRange(Datum value) {
        long distance = Math.abs(EngineForms.timestamp(((Datum.Timestamp) value).micros()));
        if (distance > NANOSECOND_RANGE - Calendar.SECOND && distance != Long.MAX_VALUE) {
            throw SqlState.DATETIME_FIELD_OVERFLOW
                    .error("timestamp out of range")
                    .withDetail("A timestamp_ns holds the years 1678 to 2261.");
        }
        return value;
    }

    private static SqlException outOfRange(String value, Id id) {
        return IntegerInput.outOfRange(value, id.name().toLowerCase(Locale.ROOT));
    }
}
