package io.lakegate.worker.staging;

import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.OwnedChunk;
import io.lakegate.worker.engine.TableFunction;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.engine.WritableChunk;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rows in order: in memory while they are few, and else mostly in Parquet files. One thread at a time changes them. */
public final class RowBuffer implements AutoCloseable {
    private static final long MEMORY_BYTES = 64L << 20;
    private static final long WORTH_A_FILE = 1L << 20;
    private static final Logger LOG = LoggerFactory.getLogger(RowBuffer.class);

    /** Parquet would change or refuse some values of these types, so they are spilled as text. */
    private static final Map<DuckType.Id, String> AS_TEXT = Map.of(
            DuckType.Id.INTERVAL, "INTERVAL",
            DuckType.Id.TIME_TZ, "TIMETZ",
            DuckType.Id.HUGEINT, "HUGEINT",
            DuckType.Id.UHUGEINT, "UHUGEINT",
            DuckType.Id.BIT, "BIT");

    private final RowBuffers pool;
    private final String name;
    private final List<DuckType.Field> columns;
    private final List<DuckType> types;
    private final SpoolDirectory.Claim space;
    private final List<OwnedChunk> chunks = new ArrayList<>();
    private final List<Path> files = new ArrayList<>();
    private long size;
    private long bytes;
    private int users = 1;

    RowBuffer(RowBuffers pool, String name, List<DuckType.Field> columns) {
        this.pool = pool;
        this.name = name;
        this.columns = columns;
        space = pool.spool.claim();
        types = columns.stream().map(DuckType.Field::type).toList();
    }

    public List<DuckType.Field> columns() {
        return columns;
    }

    public long size() {
        return size;
    }

    /** The memory that they take now. */
    public long bytes() {
        return bytes;
    }

    /** Whether rows should go to files sooner than they otherwise would. */
    public boolean isMemoryScarce() {
        return pool.isMemoryScarce();
    }

    public boolean hasSpilled() {
        return !files.isEmpty();
    }

    /** Copies rows that have the types of {@link #columns}. */
    public void add(Chunk rows) {
        copy(rows);
        if (bytes >= MEMORY_BYTES || (bytes >= WORTH_A_FILE && isMemoryScarce())) {
            spill();
        }
        pool.requireRoom();
    }

    /** The same for rows that are to stay in memory. */
    void keep(Chunk rows) {
        copy(rows);
        pool.requireRoom();
    }

    /** Forgets all but the first rows. No statement may be reading them. */
    void truncate(long count) {
        if (count < size) {
            try (Connection connection = pool.database.connect();
                    RowBuffer first = pool.fill(connection, Sql.of("$1 LIMIT $2", query(), Sql.number(count)))) {
                freeMemory();
                files.forEach(RowBuffer::remove);
                files.clear();
                size = 0;
                first.forEachInMemory(this::copy);
            }
        }
    }

    /** -1 if there is no column of this name. */
    int indexOf(String column) {
        return columns.stream().map(DuckType.Field::name).toList().indexOf(column);
    }

    /** Those values of a column of integers that are in memory, without the NULLs. */
    long[] integers(int column) {
        DuckType.Id type = types.get(column).id();
        LongStream.Builder values = LongStream.builder();
        forEachInMemory(chunk -> {
            Vector vector = chunk.column(column);
            for (int row = 0; row < chunk.size(); row++) {
                if (!vector.isNull(row)) {
                    values.add(
                            switch (type) {
                                case SMALLINT -> vector.getShort(row);
                                case INTEGER -> vector.getInt(row);
                                default -> vector.getLong(row);
                            });
                }
            }
        });
        return values.build().toArray();
    }

    /** The same for a column of integers, texts or UUIDs, in the form that DuckDB casts them to. */
    public Set<String> texts(String name) {
        int column = indexOf(name);
        DuckType.Id type = types.get(column).id();
        Set<String> values = new HashSet<>();
        if (type != DuckType.Id.VARCHAR && type != DuckType.Id.UUID) {
            LongStream.of(integers(column)).forEach(value -> values.add(Long.toString(value)));
            return values;
        }
        forEachInMemory(chunk -> {
            Vector vector = chunk.column(column);
            for (int row = 0; row < chunk.size(); row++) {
                if (!vector.isNull(row)) {
                    values.add(
                            type == DuckType.Id.VARCHAR
                                    ? vector.getString(row)
                                    : new UUID(vector.getHigh(row) ^ Long.MIN_VALUE, vector.getLow(row)).toString());
                }
            }
        });
        return values;
    }

    private void copy(Chunk rows) {
        for (int from = 0; from < rows.size(); ) {
            if (chunks.isEmpty() || chunks.getLast().size() == WritableChunk.CAPACITY) {
                chunks.add(new OwnedChunk(types));
                count(chunks.getLast().bytes());
            }
            long before = chunks.getLast().bytes();
            from += chunks.getLast().add(rows, from);
            count(chunks.getLast().bytes() - before);
        }
        size += rows.size();
    }

    private void count(long more) {
        bytes += more;
        pool.memory.addAndGet(more);
    }

    /** Adds a chunk of this many rows. See {@link OwnedChunk#write}. */
    public void write(int count, ObjIntConsumer<WritableVector> writer) {
        chunks.add(new OwnedChunk(types));
        chunks.getLast().write(count, writer);
        count(chunks.getLast().bytes());
        size += count;
        pool.requireRoom();
    }

    void forEachInMemory(Consumer<Chunk> reader) {
        chunks.forEach(chunk -> reader.accept(chunk.rows()));
    }

    /** The others have the same columns, and have not spilled. Scarce memory does not make these spill either. */
    public void addAll(RowBuffer others) {
        others.forEachInMemory(this::copy);
        if (bytes >= MEMORY_BYTES) {
            spill();
        }
    }

    /** Moves those that are in memory to a file. No statement may be reading them. */
    public void spill() {
        if (chunks.isEmpty()) {
            return;
        }
        Path file = pool.spool.path().resolve("rows-%s-%d.parquet".formatted(name, files.size()));
        try (Connection connection = pool.database.connect()) {
            Sql rows = Sql.of("SELECT $1 FROM $2", selectList(true), memory());
            connection.execute(
                    "COPY ($1) TO $2 (FORMAT parquet, DICTIONARY_SIZE_LIMIT 0)", rows, Sql.literal(file.toString()));
            space.add(file.toFile().length());
        } catch (RuntimeException e) {
            remove(file);
            throw e;
        }
        files.add(file);
        freeMemory();
    }

    /** @param toText whether the fragile columns are cast to text, or back to their own types */
    private Sql selectList(boolean toText) {
        return Sql.list(columns, column -> {
            Sql lists = Sql.empty();
            DuckType type = column.type();
            for (; type instanceof DuckType.ListOf list; type = list.element()) {
                lists = Sql.of("$1[]", lists);
            }
            String fragile = AS_TEXT.get(type.id());
            Sql name = Sql.name(column.name());
            return fragile == null
                    ? name
                    : Sql.of("CAST($1 AS $2$3) AS $1", name, Sql.word(toText ? "VARCHAR" : fragile), lists);
        });
    }

    private Sql memory() {
        return Sql.of("system.main.$1($2)", Sql.of(RowBuffers.FUNCTION), Sql.literal(name));
    }

    /** A query that gives them, until more are added. */
    public Sql query() {
        if (files.isEmpty()) {
            return Sql.of("SELECT * FROM $1", memory());
        }
        Sql paths = Sql.list(files, file -> Sql.literal(file.toString()));
        Sql spilled = Sql.of("system.main.read_parquet([$1], hive_partitioning = false)", paths);
        return Sql.of("SELECT $1 FROM $2 UNION ALL SELECT * FROM $3", selectList(false), spilled, memory());
    }

    TableFunction.Table inMemory() {
        return new TableFunction.Table(
                columns, chunks.stream().mapToLong(OwnedChunk::size).sum(), _ -> List.copyOf(chunks));
    }

    /** Keeps them for one more {@link #close}. */
    public RowBuffer share() {
        users++;
        return this;
    }

    private void freeMemory() {
        chunks.forEach(OwnedChunk::close);
        chunks.clear();
        count(-bytes);
    }

    @Override
    public void close() {
        if (--users == 0) {
            pool.forget(name);
            freeMemory();
            files.forEach(RowBuffer::remove);
            space.close();
        }
    }

    /** It may follow a commit, which must not then look like a failure. */
    private static void remove(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.warn("cannot remove a temporary file: {}", e.toString());
        }
    }
}
