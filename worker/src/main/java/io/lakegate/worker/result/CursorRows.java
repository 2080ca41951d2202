package io.lakegate.worker.result;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.lake.DiskErrors;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.transaction.SessionEngine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A cursor's rows, by their number from one. They are taken from DuckDB a block at a time, as far as they are asked for.
 * One block is in memory, and those that may still be needed are in a file that has no name.
 *
 * <p>A block holds its rows as text and then in binary, because each FETCH chooses its own formats.
 */
public final class CursorRows implements AutoCloseable {
    private static final int HEADER = 7;

    private record Stored(long offset, int length, int rows) {}

    private final SessionEngine engine;
    private final ResultRows source;
    private final RowEncoder text;
    private final SpoolDirectory.Claim space;
    private final NavigableMap<Long, Stored> stored = new TreeMap<>();
    private final WireBuffer block = new WireBuffer();
    private @Nullable RowEncoder binary;
    private @Nullable SqlException noBinary;
    private @Nullable FileChannel file;
    private boolean keeps;
    private int[] starts = {};
    private long first = 1;
    private int size;
    private long taken;
    private boolean ended;
    private boolean failed;

    /** @param scrolls whether rows that have been passed may be asked for again */
    public CursorRows(SessionEngine engine, RowSource rows, List<PgType> types, boolean scrolls) {
        if (!(rows instanceof ResultRows result && result.isStreaming())) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "FETCH and MOVE are not supported for this portal")
                    .withHint("Read it with Execute messages, or DECLARE a cursor.");
        }
        this.engine = engine;
        source = result;
        space = engine.shared().lake().spoolDirectory().claim();
        keeps = scrolls;
        text = encoder(types, Format.TEXT);
        try {
            binary = encoder(types, Format.BINARY);
        } catch (SqlException e) {
            noBinary = e;
        }
        result.spoolWith(this::takeAll);
    }

    private RowEncoder encoder(List<PgType> types, Format format) {
        List<Format> formats = Collections.nCopies(types.size(), format);
        return RowEncoder.dataRows(
                source.storedTypes(), types, formats, engine.settings().style());
    }

    public boolean has(long row) {
        while (taken < row && !ended) {
            take();
        }
        return row <= taken;
    }

    public long count() {
        has(Long.MAX_VALUE);
        return taken;
    }

    /** From then on the rows need neither the connection nor the transaction. */
    public void takeAll() {
        if (!ended && !failed) {
            keeps = true;
            count();
        }
    }

    public boolean hasFailed() {
        return failed;
    }

    private void take() {
        failed = true;
        ended = !source.nextRows(this::encode);
        failed = false;
    }

    private int encode(Chunk chunk, int from) {
        store();
        block.resize(0);
        int to = text.encode(chunk, from, chunk.size(), block, ClientLink.ENVELOPE_SIZE);
        try {
            for (int row = from; binary != null && row < to; ) {
                row = binary.encode(chunk, row, to, block, Integer.MAX_VALUE);
            }
        } catch (SqlException e) {
            binary = null;
            noBinary = e;
        }
        index(taken + 1, to - from);
        taken += size;
        return to;
    }

    private void index(long firstRow, int rows) {
        first = firstRow;
        size = rows;
        starts = new int[2 * rows + 1];
        ByteBuffer bytes = ByteBuffer.wrap(block.array());
        for (int i = 0; starts[i] < block.size(); i++) {
            starts[i + 1] = starts[i] + 1 + bytes.getInt(starts[i] + 1);
        }
    }

    private void store() {
        if (!keeps || size == 0 || stored.containsKey(first)) {
            return;
        }
        try {
            if (file == null) {
                file = engine.shared().lake().spoolDirectory().open("cursor");
            }
            space.add(block.size());
            Stored place = new Stored(file.position(), block.size(), size);
            for (ByteBuffer bytes = block.view(); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
            stored.put(first, place);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void load(long row) {
        engine.connection().checkInterrupt();
        store();
        var entry = requireNonNull(stored.floorEntry(row));
        Stored place = entry.getValue();
        block.resize(0);
        ByteBuffer bytes = ByteBuffer.wrap(block.reserve(place.length()), 0, place.length());
        try {
            while (bytes.hasRemaining()) {
                if (requireNonNull(file).read(bytes, place.offset() + bytes.position()) < 0) {
                    throw new IOException("its file has been cut short");
                }
            }
        } catch (IOException e) {
            failed = true;
            throw failure(e);
        }
        block.resize(place.length());
        index(entry.getKey(), place.rows());
    }

    /** Writes the DataRow of a row that it {@link #has}. */
    public void write(long row, List<Format> formats, WireBuffer out) {
        if (row < first || row >= first + size) {
            load(row);
        }
        int asText = (int) (row - first);
        if (!formats.contains(Format.BINARY)) {
            out.putBytes(block.array(), starts[asText], starts[asText + 1] - starts[asText]);
            return;
        }
        if (noBinary != null) {
            throw noBinary;
        }
        ByteBuffer bytes = ByteBuffer.wrap(block.array());
        int textAt = starts[asText] + HEADER;
        int binaryAt = starts[size + asText] + HEADER;
        int message = out.beginMessage('D');
        out.putShort(formats.size());
        for (Format format : formats) {
            int textLength = Integer.BYTES + Math.max(0, bytes.getInt(textAt));
            int binaryLength = Integer.BYTES + Math.max(0, bytes.getInt(binaryAt));
            boolean isText = format == Format.TEXT;
            out.putBytes(block.array(), isText ? textAt : binaryAt, isText ? textLength : binaryLength);
            textAt += textLength;
            binaryAt += binaryLength;
        }
        out.endMessage(message);
    }

    @Override
    public void close() {
        source.close();
        try (space) {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static SqlException failure(IOException cause) {
        return DiskErrors.of("could not keep the rows of a cursor", cause);
    }
}
