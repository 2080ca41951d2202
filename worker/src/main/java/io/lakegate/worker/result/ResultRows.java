package io.lakegate.worker.result;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.WritableChunk;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.rows.RowEncoder;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** A streaming result, encoded as the client takes it. If the connection is needed first, the rest goes to a spool. */
public final class ResultRows implements RowSource {
    /** A result is fetched ahead once it has given this much, and then by about as much again. */
    private static final int READ_AHEAD_BYTES = 8 << 20;

    private static final int MOST_CHUNKS_AHEAD = 32;

    final Connection connection;
    final SpoolDirectory spools;
    private final Runnable onEnd;
    private final Result result;
    private final ReadAhead chunks;
    private final RowEncoder encoder;
    private final Function<EngineException, RuntimeException> errors;
    private @Nullable Chunk chunk;
    private int row;
    private boolean ended;
    private @Nullable RowSpool spool;
    private Runnable takeRest;
    private @Nullable RuntimeException spoolFailure;

    /** @param onEnd runs once the rows no longer need the connection */
    public ResultRows(
            Connection connection,
            SpoolDirectory spools,
            Result result,
            RowEncoder encoder,
            Function<EngineException, RuntimeException> errors,
            Runnable onEnd) {
        this.connection = connection;
        this.spools = spools;
        this.result = result;
        this.encoder = encoder;
        this.errors = errors;
        this.onEnd = onEnd;
        chunks = new ReadAhead(result);
        takeRest = () -> spool = RowSpool.of(spools, this);
    }

    @Override
    public long write(WireBuffer out, long limit, Runnable drain) {
        if (spoolFailure != null) {
            throw spoolFailure;
        }
        return spool != null ? spool.write(out, limit, drain) : encode(out, limit, drain);
    }

    public RowEncoder encoder() {
        return encoder;
    }

    List<DuckType> storedTypes() {
        return result.columns().stream().map(DuckType.Field::type).toList();
    }

    /** Whether {@link #nextRows} would give all the rows that have not been sent. */
    boolean isStreaming() {
        return spool == null && !ended;
    }

    /** Gives the reader the next chunk and its first unread row, and has it return the first that it left. */
    boolean nextRows(ToIntBiFunction<Chunk, Integer> reader) {
        Chunk rows = rowsLeft();
        if (rows != null) {
            row = reader.applyAsInt(rows, row);
        }
        return rows != null;
    }

    /** For a reader that keeps the rows itself when the connection is needed. */
    void spoolWith(Runnable takeAll) {
        takeRest = takeAll;
    }

    /** A statement that changes something must finish however few of its rows the client takes. */
    public ResultRows spoolThen(Runnable then) {
        try {
            spoolRest();
            then.run();
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public void spoolRest() {
        try {
            takeRest.run();
        } catch (RuntimeException e) {
            // The portal may outlive the error, by a savepoint, and must not then look merely short.
            spoolFailure = e;
            throw e;
        } finally {
            if (!ended) {
                end();
            }
        }
    }

    private long encode(WireBuffer out, long limit, Runnable drain) {
        long count = 0;
        long untilAhead = limit == Long.MAX_VALUE ? READ_AHEAD_BYTES : Long.MAX_VALUE;
        try {
            while (count < limit) {
                int before = out.size();
                int encoded = encodeSome(out, limit - count);
                if (encoded == 0) {
                    break;
                }
                count += encoded;
                untilAhead -= out.size() - before;
                if (untilAhead <= 0) {
                    untilAhead = Long.MAX_VALUE;
                    chunks.start((int) Math.min(count / WritableChunk.CAPACITY, MOST_CHUNKS_AHEAD));
                }
                drain.run();
            }
        } finally {
            chunks.stop();
        }
        return count;
    }

    /** Up to a chunk or an envelope of rows. It returns how many, which is zero only at the end. */
    int encodeSome(WireBuffer out, long limit) {
        Chunk rows = rowsLeft();
        if (rows == null) {
            return 0;
        }
        int first = row;
        row = encoder.encode(rows, row, row + (int) Math.min(rows.size() - row, limit), out, ClientLink.ENVELOPE_SIZE);
        return row - first;
    }

    private @Nullable Chunk rowsLeft() {
        while (!ended && (chunk == null || row == chunk.size())) {
            closeChunk();
            try {
                connection.checkInterrupt();
                chunk = chunks.next();
            } catch (EngineException e) {
                throw errors.apply(e);
            }
            row = 0;
            if (chunk == null) {
                end();
            }
        }
        return chunk;
    }

    private void closeChunk() {
        if (chunk != null) {
            chunk.close();
            chunk = null;
        }
    }

    private void end() {
        ended = true;
        closeChunk();
        chunks.close();
        onEnd.run();
    }

    @Override
    public void close() {
        if (spool != null) {
            spool.close();
        }
        if (!ended) {
            end();
            connection.abandonResult();
        }
    }
}
