package io.lakegate.worker.result;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.rows.RowEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A cursor's rows, by their number from one. They are taken from DuckDB a batch at a time, as far as they are asked for.
 * One batch is in memory, and those that may still be needed are in a file that has no name.
 *
 * <p>A batch holds its rows as text and then in binary, because each FETCH chooses its own formats.
 */
public final class CursorRows implements AutoCloseable {
    private static final int HEADER = 7;

    private record Stored(long offset, int length, int rows) {}

    private final ResultRows source;
    private final RowEncoder text;
    private final SpoolFile file;
    private final NavigableMap<Long, Stored> stored = new TreeMap<>();
    private final WireBuffer batch = new WireBuffer();
    private @Nullable RowEncoder binary;
    private @Nullable SqlException noBinary;

    private boolean keepsPassedRows;
    private int[] starts = {};
    private long first = 1;
    private int size;
    private long taken;
    private boolean ended;
    private boolean failed;

    /** @param scrolls whether rows that have been passed may be asked for again */
    public CursorRows(RowSource rows, List<PgType> types, ValueStyle style, boolean scrolls) {
        if (!(rows instanceof ResultRows result && result.isStreaming())) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("FETCH and MOVE are not supported for this portal")
                    .withHint("Read it with Execute messages, or DECLARE a cursor.");
        }
        source = result;
        file = new SpoolFile(result.spools, "a cursor");
        keepsPassedRows = scrolls;
        text = encoder(types, style, Format.TEXT);
        try {
            binary = encoder(types, style, Format.BINARY);
        } catch (SqlException e) {
            noBinary = e;
        }
        result.spoolWith(this::takeAll);
    }

    private RowEncoder encoder(List<PgType> types, ValueStyle style, Format format) {
        List<Format> formats = Collections.nCopies(types.size(), format);
        return RowEncoder.dataRows(source.storedTypes(), types, formats, style);
    }

    public boolean has(long row) {
        while (taken < row && !ended) {
            // It stays failed if this throws.
            failed = true;
            ended = !source.nextRows(this::encode);
            failed = false;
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
            keepsPassedRows = true;
            count();
        }
    }

    public boolean hasFailed() {
        return failed;
    }

    private int encode(Chunk chunk, int from) {
        store();
        batch.resize(0);
        int to = text.encode(chunk, from, chunk.size(), batch, ClientLink.ENVELOPE_SIZE);
        try {
            for (int row = from; binary != null && row < to; ) {
                row = binary.encode(chunk, row, to, batch, Integer.MAX_VALUE);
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
        ByteBuffer bytes = ByteBuffer.wrap(batch.array());
        for (int i = 0; starts[i] < batch.size(); i++) {
            starts[i + 1] = starts[i] + 1 + bytes.getInt(starts[i] + 1);
        }
    }

    private void store() {
        if (keepsPassedRows && size > 0 && !stored.containsKey(first)) {
            stored.put(first, new Stored(file.append(batch), batch.size(), size));
        }
    }

    private void load(long row) {
        source.connection.checkInterrupt();
        store();
        var entry = requireNonNull(stored.floorEntry(row));
        Stored place = entry.getValue();
        batch.resize(0);
        ByteBuffer bytes = ByteBuffer.wrap(batch.reserve(place.length()), 0, place.length());
        try {
            while (bytes.hasRemaining()) {
                if (requireNonNull(file.channel()).read(bytes, place.offset() + bytes.position()) < 0) {
                    throw new IOException("its file has been cut short");
                }
            }
        } catch (IOException e) {
            failed = true;
            throw file.failure(e);
        }
        batch.resize(place.length());
        index(entry.getKey(), place.rows());
    }

    /** Writes the DataRow of a row that it {@link #has}. */
    public void write(long row, List<Format> formats, WireBuffer out) {
        if (row < first || row >= first + size) {
            load(row);
        }
        int asText = (int) (row - first);
        if (!formats.contains(Format.BINARY)) {
            out.putBytes(batch.array(), starts[asText], starts[asText + 1] - starts[asText]);
            return;
        }
        if (noBinary != null) {
            throw noBinary;
        }
        ByteBuffer bytes = ByteBuffer.wrap(batch.array());
        int textAt = starts[asText] + HEADER;
        int binaryAt = starts[size + asText] + HEADER;
        int message = out.beginMessage('D');
        out.putShort(formats.size());
        for (Format format : formats) {
            int textLength = Integer.BYTES + Math.max(0, bytes.getInt(textAt));
            int binaryLength = Integer.BYTES + Math.max(0, bytes.getInt(binaryAt));
            boolean isText = format == Format.TEXT;
            out.putBytes(batch.array(), isText ? textAt : binaryAt, isText ? textLength : binaryLength);
            textAt += textLength;
            binaryAt += binaryLength;
        }
        out.endMessage(message);
    }

    @Override
    public void close() {
        source.close();
        file.close();
    }
}
