package io.lakegate.worker.result;

import io.lakegate.protocol.WireBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that have been encoded, and then the error that ended them or the rest. It is sent whole, and once. */
public final class EncodedRows implements RowSource {
    private final List<byte[]> messages;
    private long count;
    private @Nullable ResultRows rest;
    private @Nullable RuntimeException failure;
    private boolean sent;

    public EncodedRows(List<byte[]> messages, long count) {
        this.messages = messages;
        this.count = count;
    }

    /** Encodes the rows until they end, fail, or take more than so many bytes. */
    public EncodedRows(ResultRows rows, long mostBytes) {
        messages = new ArrayList<>();
        rest = rows;
        WireBuffer out = new WireBuffer();
        try {
            for (long bytes = 0; bytes <= mostBytes; bytes += out.size()) {
                out.resize(0);
                int encoded = rows.encodeSome(out, Long.MAX_VALUE);
                if (encoded == 0) {
                    rest = null;
                    break;
                }
                count += encoded;
                messages.add(Arrays.copyOf(out.array(), out.size()));
            }
        } catch (RuntimeException e) {
            failure = e;
        } catch (OutOfMemoryError e) {
            rows.close();
            throw e;
        }
    }

    public List<byte[]> messages() {
        return messages;
    }

    public long count() {
        return count;
    }

    public boolean isWhole() {
        return rest == null;
    }

    public boolean hasFailed() {
        return failure != null;
    }

    @Override
    public long write(WireBuffer out, long limit, Runnable drain) {
        if (sent) {
            return 0;
        }
        sent = true;
        for (byte[] some : messages) {
            out.putBytes(some);
            drain.run();
        }
        if (failure != null) {
            throw failure;
        }
        return count + (rest == null ? 0 : rest.write(out, limit, drain));
    }

    @Override
    public void close() {
        if (rest != null) {
            rest.close();
        }
    }
}
