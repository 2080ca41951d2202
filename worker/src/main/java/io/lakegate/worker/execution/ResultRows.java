package io.lakegate.worker.execution;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.rows.RowEncoder;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** A streaming result, encoded as the client takes it. If the connection is needed first, the rest goes to a spool. */
final class ResultRows implements RowSource {
    private final SessionEngine engine;
    private final Result result;
    private final RowEncoder encoder;
    private final Function<EngineException, RuntimeException> errors;
    private @Nullable Chunk chunk;
    private int row;
    private boolean ended;
    private @Nullable RowSpool spool;
    private @Nullable Runnable otherSpool;
    private @Nullable RuntimeException spoolFailure;

    ResultRows(
            SessionEngine engine,
            Result result,
            RowEncoder encoder,
            Function<EngineException, RuntimeException> errors) {
        this.engine = engine;
        this.result = result;
        this.encoder = encoder;
        this.errors = errors;
        engine.streaming(this);
    }

    @Override
    public long send(ClientLink client, long limit) {
        if (spoolFailure != null) {
            throw spoolFailure;
        }
        return spool != null ? spool.send(client, limit) : encode(client.out(), limit, client::flushIfFull);
    }

    RowEncoder encoder() {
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
        otherSpool = takeAll;
    }

    void spoolRest() {
        try {
            if (otherSpool != null) {
                otherSpool.run();
            } else {
                RowSpool rest = new RowSpool(engine.shared().lake().spoolDirectory());
                spool = rest;
                encode(rest.out(), Long.MAX_VALUE, rest::spillIfFull);
            }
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

    long encode(WireBuffer out, long limit, Runnable drain) {
        long count = 0;
        while (count < limit) {
            Chunk rows = rowsLeft();
            if (rows == null) {
                break;
            }
            int end = row + (int) Math.min(rows.size() - row, limit - count);
            int next = encoder.encode(rows, row, end, out, ClientLink.ENVELOPE_SIZE);
            count += next - row;
            row = next;
            drain.run();
        }
        return count;
    }

    private @Nullable Chunk rowsLeft() {
        while (!ended && (chunk == null || row == chunk.size())) {
            closeChunk();
            try {
                chunk = result.next();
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
        result.close();
        engine.streaming(null);
    }

    @Override
    public void close() {
        if (spool != null) {
            spool.close();
        }
        if (!ended) {
            end();
            engine.connection().abandonResult();
        }
    }
}
