package io.lakegate.worker.remedy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;

/**
 * DuckLake's {@code murmur3_32} hashes a UUID, a nested value and some others by their text, and for that it applies a
 * vector's selection twice. So it takes another row's value, or crashes. This takes its place, with the hash that it
 * means. Intervals and nested values are refused: Lakegate makes no buckets of them, but a lake may have some.
 */
public final class BucketHashes {
    private BucketHashes() {}

    public static void register(Connection connection) {
        DuckType integer = DuckType.of(DuckType.Id.INTEGER);
        var function =
                new ScalarFunctions.Definition("murmur3_32", integer, false, BucketHashes::run, BucketHashes::describe);
        ScalarFunctions.overload(connection, function, DuckType.of(DuckType.Id.ANY));
    }

    /** In the form in which every function's error reaches the client with its SQLSTATE. */
    private static String describe(Throwable failure) {
        return failure instanceof SqlException error
                ? "SQLSTATE %s: %s".formatted(error.state().code(), error.getMessage())
                : failure.toString();
    }

    private static void run(ScalarFunctions.Batch batch) {
        Vector values = batch.arguments().getFirst();
        DuckType type = batch.types().getFirst();
        for (int row = 0; row < batch.size(); row++) {
            if (values.isNull(row)) {
                batch.result().setNull(row);
            } else {
                batch.result().setInteger(row, hash(bytesOf(type, values, row)));
            }
        }
    }

    private static byte[] bytesOf(DuckType type, Vector values, int row) {
        if (type instanceof DuckType.Decimal(int digits, int scale)) {
            if (digits <= 18) {
                return bytesOf(
                        digits <= 4 ? values.getShort(row) : digits <= 9 ? values.getInt(row) : values.getLong(row));
            }
            String text = new BigDecimal(values.getHugeInteger(row), scale).toPlainString();
            return textOf(digits == scale ? text.replace("0.", ".") : text);
        }
        return switch (type.id()) {
            case BOOLEAN, TINYINT -> bytesOf(values.getByte(row));
            case SMALLINT -> bytesOf(values.getShort(row));
            case INTEGER, DATE -> bytesOf(values.getInt(row));
            case BIGINT, TIME, TIME_NS, TIME_TZ, TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS, TIMESTAMP_TZ ->
                bytesOf(values.getLong(row));
            // Adding zero turns -0 into 0.
            case FLOAT -> bytesOf(Double.doubleToRawLongBits(values.getFloat(row) + 0.0));
            case DOUBLE -> bytesOf(Double.doubleToRawLongBits(values.getDouble(row) + 0.0));
            case VARCHAR, BLOB, BIT, BIGNUM, GEOMETRY -> values.getBytes(row);
            case UTINYINT -> textOf(Byte.toUnsignedInt(values.getByte(row)));
            case USMALLINT -> textOf(Short.toUnsignedInt(values.getShort(row)));
            case UINTEGER -> textOf(Integer.toUnsignedLong(values.getInt(row)));
            case UBIGINT -> textOf(Long.toUnsignedString(values.getLong(row)));
            case HUGEINT -> textOf(values.getHugeInteger(row));
            case UHUGEINT -> textOf(values.getHugeInteger(row).mod(BigInteger.ONE.shiftLeft(128)));
            // DuckDB flips the top bit.
            case UUID -> textOf(new UUID(values.getHigh(row) ^ Long.MIN_VALUE, values.getLow(row)));
            default ->
                throw SqlState.FEATURE_NOT_SUPPORTED.error(
                        "a value of type %s cannot be put in a bucket; use ALTER TABLE ... RESET PARTITIONED BY",
                        type.id());
        };
    }

    private static byte[] bytesOf(long value) {
        return ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(value)
                .array();
    }

    private static byte[] textOf(Object value) {
        return value.toString().getBytes(US_ASCII);
    }

    /** MurmurHash3 for x86, of 32 bits and with the seed 0. */
    private static int hash(byte[] bytes) {
        ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int hash = 0;
        while (words.remaining() >= Integer.BYTES) {
            hash = Integer.rotateLeft(hash ^ scramble(words.getInt()), 13) * 5 + 0xe6546b64;
        }
        int tail = 0;
        for (int shift = 0; words.hasRemaining(); shift += Byte.SIZE) {
            tail |= Byte.toUnsignedInt(words.get()) << shift;
        }
        hash ^= scramble(tail) ^ bytes.length;
        hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
        hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
        return hash ^ (hash >>> 16);
    }

    private static int scramble(int word) {
        return Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
    }
}
