package io.lakegate.it.bench;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;

/** Reads a query's result by hopping from one message header to the next, so that the client costs next to nothing. */
final class RowScanner {
    private static final int HEADER = 5;

    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 20).flip();
    private final WireClient client;
    private final double bytesPerSecond;
    private long start;
    private long received;

    record Size(long rows, long bytes) {
        Size times(int factor) {
            return new Size(rows * factor, bytes * factor);
        }
    }

    /** The checksum is the same for the same rows in any order. */
    record Scan(Size size, long checksum, double firstRowSeconds, double seconds) {}

    private RowScanner(WireClient client, double bytesPerSecond) {
        this.client = client;
        this.bytesPerSecond = bytesPerSecond;
    }

    static Scan scan(Server server, String query) throws IOException {
        return run(server, query, Double.POSITIVE_INFINITY, false);
    }

    static Scan scanSlowly(Server server, String query, double bytesPerSecond) throws IOException {
        return run(server, query, bytesPerSecond, false);
    }

    /** Also reads every byte of every row, so it is not for timing. */
    static Scan checksum(Server server, String query) throws IOException {
        return run(server, query, Double.POSITIVE_INFINITY, true);
    }

    /** For any request that ends in ReadyForQuery, and gives its rows as DataRow or CopyData. */
    static Scan send(Server server, boolean summed, byte[]... request) throws IOException {
        return run(server, Double.POSITIVE_INFINITY, summed, request);
    }

    private static Scan run(Server server, String query, double bytesPerSecond, boolean summed) throws IOException {
        return run(server, bytesPerSecond, summed, Frontend.query(query));
    }

    private static Scan run(Server server, double bytesPerSecond, boolean summed, byte[]... request)
            throws IOException {
        try (WireClient client = server.connect()) {
            return new RowScanner(client, bytesPerSecond).read(request, summed);
        }
    }

    private Scan read(byte[][] request, boolean summed) throws IOException {
        var crc = new CRC32C();
        long rows = 0;
        long bytes = 0;
        long checksum = 0;
        double firstRowSeconds = 0;
        start = System.nanoTime();
        client.send(request);
        while (true) {
            require(HEADER);
            char type = (char) buffer.get();
            int length = buffer.getInt() - 4;
            require(length);
            int body = buffer.position();
            buffer.position(body + length);
            if (type == 'D' || type == 'd') {
                if (rows++ == 0) {
                    firstRowSeconds = elapsed();
                }
                bytes += HEADER + length;
                if (summed) {
                    crc.reset();
                    crc.update(buffer.array(), body, length);
                    checksum += crc.getValue();
                }
            } else if (type == 'E') {
                throw new AssertionError(Backend.decode(type, Arrays.copyOfRange(buffer.array(), body, body + length)));
            } else if (type == 'Z') {
                return new Scan(new Size(rows, bytes), checksum, firstRowSeconds, elapsed());
            }
        }
    }

    private void require(int count) throws IOException {
        if (count > buffer.capacity()) {
            throw new IOException("a message of %d bytes is too large for this scanner".formatted(count));
        }
        while (buffer.remaining() < count) {
            buffer.compact();
            LockSupport.parkNanos((long) ((received / bytesPerSecond - elapsed()) * 1e9));
            int read = client.input().read(buffer.array(), buffer.position(), buffer.remaining());
            if (read < 0) {
                throw new EOFException("the server closed the connection in the middle of a result");
            }
            received += read;
            buffer.position(buffer.position() + read).flip();
        }
    }

    private double elapsed() {
        return (System.nanoTime() - start) / 1e9;
    }
}
