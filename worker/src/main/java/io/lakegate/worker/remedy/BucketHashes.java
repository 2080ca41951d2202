package io.lakegate.worker.remedy;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/**
 * DuckLake's {@code murmur3_32} hashes a UUID, a nested value and some others by their text, and for that it applies a
 * vector's selection twice. So it takes another row's value, or crashes. This gives it an overload for UUIDs, with the
 * hash that it means. Lakegate makes no buckets of the other types.
 */
public final class BucketHashes {
    private BucketHashes() {}

    public static void register(Connection connection) {
        ScalarFunctions.overload(
                connection,
                new ScalarFunctions.Definition(
                        "murmur3_32", DuckType.of(DuckType.Id.INTEGER), false, BucketHashes::run, Throwable::toString),
                DuckType.of(DuckType.Id.UUID));
    }

    private static void run(ScalarFunctions.Batch batch) {
        Vector values = batch.arguments().getFirst();
        for (int row = 0; row < batch.size(); row++) {
            if (values.isNull(row)) {
                batch.result().setNull(row);
            } else {
                // DuckDB flips the top bit.
                batch.result()
                        .setInteger(row, hash(new UUID(values.getHigh(row) ^ Long.MIN_VALUE, values.getLow(row))));
            }
        }
    }

    /** MurmurHash3 for x86, of 32 bits and with the seed 0. The text is nine whole blocks. */
    private static int hash(UUID value) {
        ByteBuffer text = ByteBuffer.wrap(value.toString().getBytes(StandardCharsets.US_ASCII))
                .order(ByteOrder.LITTLE_ENDIAN);
        int hash = 0;
        while (text.hasRemaining()) {
            hash ^= Integer.rotateLeft(text.getInt() * 0xcc9e2d51, 15) * 0x1b873593;
            hash = Integer.rotateLeft(hash, 13) * 5 + 0xe6546b64;
        }
        hash ^= text.limit();
        hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
        hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
        return hash ^ (hash >>> 16);
    }
}
