package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.math.BigInteger;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * One value in DuckDB's memory and units, to bind to a parameter.
 *
 * <p>A structure of integers that has at most sixteen bytes travels in one or two integer registers, so dates, intervals
 * and UUIDs need no method handle of their own.
 */
public final class Value implements AutoCloseable {
    private static final CFunction NULL = new CFunction("duckdb_create_null_value");
    private static final CFunction INTERVAL = new CFunction("duckdb_create_interval");
    private static final CFunction UUID_VALUE = new CFunction("duckdb_create_uuid");
    private static final CFunction VARCHAR = new CFunction("duckdb_create_varchar_length");
    private static final CFunction BLOB = new CFunction("duckdb_create_blob");
    private static final CFunction LIST = new CFunction("duckdb_create_list_value");
    private static final CFunction BIND = new CFunction("duckdb_bind_value");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_value");

    /** For the types that DuckDB stores as one integer. */
    private static final Map<DuckType.Id, CFunction> OF_INTEGER = new EnumMap<>(Map.of(
            DuckType.Id.BOOLEAN, new CFunction("duckdb_create_bool"),
            DuckType.Id.SMALLINT, new CFunction("duckdb_create_int16"),
            DuckType.Id.INTEGER, new CFunction("duckdb_create_int32"),
            DuckType.Id.BIGINT, new CFunction("duckdb_create_int64"),
            DuckType.Id.DATE, new CFunction("duckdb_create_date"),
            DuckType.Id.TIME, new CFunction("duckdb_create_time"),
            DuckType.Id.TIME_TZ, new CFunction("duckdb_create_time_tz_value"),
            DuckType.Id.TIMESTAMP, new CFunction("duckdb_create_timestamp"),
            DuckType.Id.TIMESTAMP_TZ, new CFunction("duckdb_create_timestamp_tz")));

    /** Linked on first use. */
    private static final class Linked {
        /** duckdb_decimal: a byte each of width and scale, then the low and high words. */
        static final MemoryLayout LAYOUT =
                MemoryLayout.structLayout(JAVA_BYTE, JAVA_BYTE, MemoryLayout.paddingLayout(6), JAVA_LONG, JAVA_LONG);

        static final MethodHandle DECIMAL =
                CFunction.link("duckdb_create_decimal", FunctionDescriptor.of(JAVA_LONG, LAYOUT));
        static final MethodHandle FLOAT =
                CFunction.link("duckdb_create_float", FunctionDescriptor.of(JAVA_LONG, JAVA_FLOAT));
        static final MethodHandle DOUBLE =
                CFunction.link("duckdb_create_double", FunctionDescriptor.of(JAVA_LONG, JAVA_DOUBLE));
    }

    private long handle;

    private Value(long handle) {
        if (handle == 0) {
            throw new IllegalArgumentException("DuckDB refuses to make a value");
        }
        this.handle = handle;
    }

    public static Value ofNull() {
        return new Value(NULL.call(0));
    }

    /** A value of any type that DuckDB stores as one integer. */
    public static Value ofInteger(DuckType.Id type, long stored) {
        CFunction create = OF_INTEGER.get(type);
        if (create == null) {
            throw new IllegalArgumentException("no value of type %s is made from an integer".formatted(type));
        }
        return new Value(create.call(stored));
    }

    public static Value ofReal(DuckType.Id type, double value) {
        try {
            if (type == DuckType.Id.FLOAT) {
                return new Value((long) Linked.FLOAT.invokeExact((float) value));
            }
            return new Value((long) Linked.DOUBLE.invokeExact(value));
        } catch (Throwable t) {
            throw new IllegalStateException("a call into DuckDB failed", t);
        }
    }

    public static Value ofDecimal(DuckType.Decimal type, BigInteger unscaled) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment decimal = arena.allocate(Linked.LAYOUT);
            decimal.set(JAVA_BYTE, 0, (byte) type.precision());
            decimal.set(JAVA_BYTE, 1, (byte) type.scale());
            decimal.set(JAVA_LONG, 8, unscaled.longValue());
            decimal.set(JAVA_LONG, 16, unscaled.shiftRight(Long.SIZE).longValue());
            return new Value((long) Linked.DECIMAL.invokeExact(decimal));
        } catch (Throwable t) {
            throw new IllegalStateException("a call into DuckDB failed", t);
        }
    }

    public static Value ofInterval(int months, int days, long micros) {
        return new Value(INTERVAL.call((long) days << 32 | Integer.toUnsignedLong(months), micros));
    }

    public static Value ofUuid(UUID value) {
        return new Value(UUID_VALUE.call(value.getLeastSignificantBits(), value.getMostSignificantBits()));
    }

    public static Value ofText(String text) {
        return ofBytes(VARCHAR, text.getBytes(UTF_8));
    }

    public static Value ofBlob(byte[] bytes) {
        return ofBytes(BLOB, bytes);
    }

    private static Value ofBytes(CFunction create, byte[] bytes) {
        try (CallMemory memory = new CallMemory()) {
            return new Value(create.call(memory.bytes(bytes), bytes.length));
        }
    }

    /** Copies the elements, which the caller still closes. */
    public static Value ofList(DuckType elementType, List<Value> elements) {
        try (CallMemory memory = new CallMemory()) {
            long values = memory.array(
                    elements.stream().mapToLong(element -> element.handle).toArray());
            return new Value(TypeHandles.with(elementType, type -> LIST.call(type, values, elements.size())));
        }
    }

    /** The statement keeps a copy. Parameters count from one. */
    public void bindTo(Prepared prepared, int number) {
        if (!CFunction.succeeded(BIND.call(prepared.handle(), number, handle))) {
            throw new IllegalArgumentException("the statement has no parameter $" + number);
        }
    }

    @Override
    public void close() {
        DESTROY.destroy(handle);
        handle = 0;
    }
}
