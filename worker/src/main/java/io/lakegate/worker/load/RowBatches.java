package io.lakegate.worker.load;

import io.lakegate.worker.engine.Appender;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableChunk;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.RowBuffers;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Gathers rows into chunks, and chunks into batches of bounded size, each of which one statement inserts.
 *
 * <p>Writing Parquet costs more than reading the rows did. So two appenders take turns: a full one is flushed on another
 * thread while the next fills. Filling does not touch the connection, and only one flush runs at a time, in order.
 */
final class RowBatches implements AutoCloseable {
    /** What an appender calls the rows that have been read. */
    private static final String ROWS = "lakegate_copied_rows";

    private static final int CHUNK_BYTES = 4 << 20;
    private static final int BATCH_BYTES = 64 << 20;
    private static final int BATCH_ROWS = Appender.AUTOMATIC_FLUSH_ROWS - WritableChunk.CAPACITY;
    /** The most that a cell takes in a vector, besides its text. */
    private static final int CELL_BYTES = 16;

    private final Connection connection;
    private final int rowOverhead;
    private final WritableChunk chunk;
    private final CopyTarget target;
    private final long bufferLimit;
    private @Nullable RowBuffer buffer;
    private Appender filling;
    private Appender spare;
    private CompletableFuture<Void> flush = CompletableFuture.allOf();

    private int chunkRows;
    private long chunkBytes;
    private int batchRows;
    private long batchBytes;
    private long rows;

    RowBatches(
            Connection connection,
            CopyTarget target,
            List<DuckType.Field> columns,
            @Nullable RowBuffers buffers,
            long bufferLimit) {
        this.target = target;
        this.bufferLimit = bufferLimit;
        Sql insertion = target.insertion(Sql.of("FROM " + ROWS));
        this.connection = connection;
        rowOverhead = columns.size() * CELL_BYTES;
        filling = new Appender(connection, insertion, ROWS, columns);
        spare = new Appender(connection, insertion, ROWS, columns);
        chunk = new WritableChunk(columns.stream().map(DuckType.Field::type).toList());
        buffer = buffers == null ? null : buffers.create(columns);
    }

    /** All the rows, if none has reached the table. */
    Optional<RowBuffer> buffered() {
        return Optional.ofNullable(buffer);
    }

    WritableVector column(int index) {
        return chunk.column(index);
    }

    /** Where in the vectors the next row goes. */
    int row() {
        return chunkRows;
    }

    void checkInterrupt() {
        connection.checkInterrupt();
    }

    void endRow(int size) {
        chunkBytes += size + rowOverhead;
        if (++chunkRows < WritableChunk.CAPACITY && chunkBytes < CHUNK_BYTES) {
            return;
        }
        endChunk();
        if (batchRows >= BATCH_ROWS || batchBytes >= BATCH_BYTES) {
            awaitFlush();
            Appender full = filling;
            filling = spare;
            spare = full;
            batchRows = 0;
            batchBytes = 0;
            flush = CompletableFuture.runAsync(
                    full::flush,
                    Thread.ofPlatform().name("copy-flush").daemon().stackSize(Connection.STACK_SIZE)::start);
        }
    }

    private void endChunk() {
        checkInterrupt();
        if (buffer == null) {
            filling.append(chunk, chunkRows);
            batchRows += chunkRows;
            batchBytes += chunkBytes;
        } else {
            addTo(buffer);
        }
        rows += chunkRows;
        chunkRows = 0;
        chunkBytes = 0;
    }

    private void addTo(RowBuffer earlier) {
        chunk.drain(chunkRows, earlier::add);
        if (earlier.bytes() > bufferLimit) {
            buffer = null;
            try (earlier) {
                connection.count(target.insertion(earlier.query()));
            }
        }
    }

    private void awaitFlush() {
        try {
            flush.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    long finish() {
        endChunk();
        awaitFlush();
        filling.flush();
        return rows;
    }

    @Override
    public void close() {
        // The load has failed already if a flush is still running, so only its end matters.
        flush.exceptionally(_ -> null).join();
        filling.close();
        spare.close();
        chunk.close();
        buffered().ifPresent(RowBuffer::close);
    }
}
