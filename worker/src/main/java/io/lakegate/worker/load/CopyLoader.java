package io.lakegate.worker.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.copy.RowReader;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Utf8;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.RowBuffers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the data of one COPY FROM into a table, in batches. The caller has a transaction open, and rolls back if
 * anything is thrown. One thread opens, feeds and closes it, and leaves the connection alone until it has closed.
 */
public final class CopyLoader implements AutoCloseable {
    /** The last column of staged rows: the number of the line on which the row ends. */
    public static final String LINE = "lakegate line";

    private static final long SMALL_BYTES = 8 << 20;
    private static final int SHOWN_BYTES = 100;
    private static final int KEPT_LINES = 10_000;
    private static final int NO_FIELD = -1;

    private final CopyTarget target;
    private final boolean binary;
    private final RowReader reader;
    private final Connection connection;
    private final ValueStyle style;
    private final @Nullable RowBuffers buffers;
    private CellWriter[] writers;
    private WritableVector[] vectors;

    /** For each required column, its field in the data. */
    private final int[] requiredFields;

    private RowBatches batches;
    private boolean staged;

    /**
     * The rows before the first plain numeric that did not fit its column. From there on such values are staged as text,
     * because the data cannot be read again once the column's point has moved.
     */
    private @Nullable RowBatches narrow;

    private long narrowRows;

    /** For the context of an error that is found after the whole input has been read. */
    private final Map<Long, String> firstLines = new HashMap<>();

    private int field = NO_FIELD;

    /**
     * @param buffers if given, the rows of a small COPY stay in a buffer for the caller to insert. Plain numerics need them
     * @param staged whether they stay there however many they are, each with its {@link #LINE}
     */
    public CopyLoader(
            Connection connection,
            CopyTarget target,
            CopyOptions options,
            ValueStyle style,
            @Nullable RowBuffers buffers,
            boolean staged) {
        this.target = target;
        binary = options.format() == CopyOptions.DataFormat.BINARY;
        reader = RowReader.of(options, target.names());
        requiredFields =
                target.required().stream().mapToInt(target.names()::indexOf).toArray();
        this.connection = connection;
        this.style = style;
        this.buffers = buffers;
        this.staged = staged;
        open(target.loaded());
    }

    private void open(List<CopyTarget.Column> columns) {
        writers = columns.stream().map(column -> CellWriter.of(column, style)).toArray(CellWriter[]::new);
        List<DuckType.Field> fields = new ArrayList<>();
        for (int i = 0; i < writers.length; i++) {
            fields.add(new DuckType.Field(columns.get(i).name(), writers[i].vectorType()));
        }
        if (staged) {
            fields.add(new DuckType.Field(LINE, DuckType.of(DuckType.Id.BIGINT)));
        }
        batches = new RowBatches(connection, target, fields, buffers, staged ? Long.MAX_VALUE : SMALL_BYTES);
        vectors = IntStream.range(0, fields.size()).mapToObj(batches::column).toArray(WritableVector[]::new);
    }

    public CopyTarget target() {
        return target;
    }

    /** Takes the next piece of the data, which may end anywhere. */
    public void accept(ByteBuffer data) {
        reader.feed(data);
        loadWholeRows();
    }

    /** Loads what is left, and returns the number of rows in all. */
    public long finish() {
        reader.endInput();
        loadWholeRows();
        return narrowRows + batches.finish();
    }

    /** The rows that have not reached the table. They close with this. */
    public List<RowBuffer> buffered() {
        return Stream.concat(Stream.ofNullable(narrow), Stream.of(batches))
                .flatMap(each -> each.buffered().stream())
                .toList();
    }

    /** Whether the buffered rows need more than a plain insertion. */
    public boolean isStaged() {
        return staged;
    }

    /** Whether a plain numeric did not fit its column. */
    public boolean hasMisfits() {
        return narrow != null;
    }

    /** Whether it has written to the table by itself. */
    public boolean hasStreamed() {
        return Objects.requireNonNullElse(narrow, batches).buffered().isEmpty();
    }

    /** A query for the staged rows, as they were read and with their lines. Plain numerics may be text. */
    public Sql stagedRows() {
        Sql rows = batches.buffered().orElseThrow().query();
        RowBuffer earlier = narrow == null ? null : narrow.buffered().orElse(null);
        if (earlier == null) {
            return rows;
        }
        // Rows that were not staged have passed all the table's rules, so no error needs their lines.
        Sql line = Sql.of(earlier.columns().size() > writers.length ? "" : ", 1");
        Sql none = Sql.of("FROM ($1) LIMIT 0", rows);
        return Sql.of("($1) UNION ALL (SELECT *$2 FROM ($3)) UNION ALL ($4)", none, line, earlier.query(), rows);
    }

    /** No row ends on a later line. */
    public long lastLine() {
        return reader.line();
    }

    private void loadWholeRows() {
        batches.checkInterrupt();
        try {
            while (reader.next()) {
                loadRow();
            }
        } catch (SqlException e) {
            throw reader.line() == 0 ? e : e.with(SqlException.Field.CONTEXT, context());
        }
    }

    private void loadRow() {
        try {
            batches.endRow(writeRow(batches.row()));
        } catch (ScalarWriter.NoRoom e) {
            narrowRows = batches.finish();
            narrow = batches;
            staged = true;
            open(target.loaded().stream().map(CopyTarget.Column::widened).toList());
            loadRow();
        }
    }

    /** Returns the size of the row's values. */
    private int writeRow(int row) {
        int size = 0;
        int present = reader.fieldCount();
        for (int i = 0; i < present; i++) {
            field = i;
            if (reader.isNull(i)) {
                vectors[i].setNull(row);
                continue;
            }
            if (binary) {
                writers[i].writeBinary(vectors[i], row, reader.bytes(i), reader.start(i), reader.end(i));
            } else {
                writers[i].writeText(vectors[i], row, reader.bytes(i), reader.start(i), reader.end(i));
            }
            size += reader.end(i) - reader.start(i);
        }
        field = NO_FIELD;
        if (present < writers.length) {
            throw SqlState.BAD_COPY_FILE_FORMAT.error(
                    "missing data for column \"%s\"",
                    target.loaded().get(present).name());
        }
        for (int i = 0; i < requiredFields.length; i++) {
            if (requiredFields[i] == NO_FIELD || reader.isNull(requiredFields[i])) {
                throw nullViolation(target.required().get(i));
            }
        }
        if (staged) {
            vectors[writers.length].setInteger(row, reader.line());
            if (!binary && firstLines.size() < KEPT_LINES) {
                firstLines.put(reader.line(), shownRow());
            }
        }
        return size;
    }

    private SqlException nullViolation(String column) {
        return SqlState.NOT_NULL_VIOLATION
                .error(
                        "null value in column \"%s\" of relation \"%s\" violates not-null constraint",
                        column, target.name())
                .with(SqlException.Field.TABLE, target.name())
                .with(SqlException.Field.COLUMN, column);
    }

    private String context() {
        String place = "COPY %s, line %d".formatted(target.name(), reader.line());
        field = Math.max(field, reader.failedField());
        if (field != NO_FIELD) {
            place += ", column " + target.loaded().get(field).name();
            return binary ? place : place + shown(reader.bytes(field), reader.start(field), reader.end(field));
        }
        return place + shownRow();
    }

    /** The context of an error in a row that was read earlier. */
    public String context(long line, boolean withText) {
        return "COPY %s, line %d%s".formatted(target.name(), line, withText ? firstLines.getOrDefault(line, "") : "");
    }

    private String shownRow() {
        String text = reader.rowText();
        if (text == null) {
            return "";
        }
        byte[] bytes = text.getBytes(UTF_8);
        return shown(bytes, 0, bytes.length);
    }

    private static String shown(byte[] bytes, int from, int to) {
        int end = Utf8.clip(bytes, from, to, SHOWN_BYTES);
        return ": \"%s%s\"".formatted(Utf8.string(bytes, from, end), end < to ? "..." : "");
    }

    /** Abandons the rows that have not reached the table. */
    @Override
    public void close() {
        batches.close();
        if (narrow != null) {
            narrow.close();
        }
    }
}
