package io.lakegate.worker.result;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.cache.ResultCache;
import io.lakegate.worker.cache.ResultCache.Answer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that have been encoded, and then the error that ended them or the rest. It is sent whole, and once. */
public final class EncodedRows implements RowSource {
    private final Answer answer;
    private final @Nullable ResultRows rest;
    private final @Nullable RuntimeException failure;
    private boolean sent;

    public EncodedRows(Answer answer) {
        this(answer, null, null);
    }

    private EncodedRows(Answer answer, @Nullable ResultRows rest, @Nullable RuntimeException failure) {
        this.answer = answer;
        this.rest = rest;
        this.failure = failure;
    }

    /** Encodes the rows until they end, fail, or are too many to keep. */
    public static EncodedRows take(ResultRows rows) {
        List<byte[]> messages = new ArrayList<>();
        WireBuffer out = new WireBuffer();
        long count = 0;
        try {
            for (long bytes = 0; bytes <= ResultCache.LARGEST_ANSWER; bytes += out.size()) {
                out.resize(0);
                int encoded = rows.encodeSome(out, Long.MAX_VALUE);
                if (encoded == 0) {
                    return new EncodedRows(new Answer(messages, count));
                }
                count += encoded;
                messages.add(Arrays.copyOf(out.array(), out.size()));
            }
            return new EncodedRows(new Answer(messages, count), rows, null);
        } catch (RuntimeException e) {
            return new EncodedRows(new Answer(messages, count), rows, e);
        } catch (OutOfMemoryError e) {
            rows.close();
            throw e;
        }
    }

    public Answer answer() {
        return answer;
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
        for (byte[] messages : answer.messages()) {
            out.putBytes(messages);
            drain.run();
        }
        if (failure != null) {
            throw failure;
        }
        return answer.rows() + (rest == null ? 0 : rest.write(out, limit, drain));
    }

    @Override
    public void close() {
        if (rest != null) {
            rest.close();
        }
    }
}
