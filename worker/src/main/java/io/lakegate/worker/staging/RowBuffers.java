package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.OwnedChunk;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.TableFunction;
import io.lakegate.worker.lake.SpoolDirectory;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Makes a worker's row buffers, bounds their memory, and is the table function through which DuckDB reads them. */
public final class RowBuffers {
    static final String FUNCTION = "pg_lakegate_held";

    final Database database;
    final SpoolDirectory spool;

    /** In bytes. Neither DuckDB's limit nor Java's covers this memory. */
    final AtomicLong memory = new AtomicLong();

    private final long memoryLimit;

    /** By a name that no other session can guess. */
    private final Map<String, RowBuffer> open = new ConcurrentHashMap<>();

    public RowBuffers(Database database, SpoolDirectory spool, long memoryLimit, Function<Throwable, String> describe) {
        this.database = database;
        this.spool = spool;
        this.memoryLimit = memoryLimit;
        try (Connection connection = database.connect()) {
            TableFunction.register(connection, FUNCTION, (_, name) -> inMemory(name), describe);
        }
    }

    private TableFunction.Table inMemory(String name) {
        RowBuffer rows = open.get(name);
        if (rows == null) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for function " + FUNCTION);
        }
        return rows.inMemory();
    }

    public RowBuffer create(List<DuckType.Field> columns) {
        for (DuckType.Field column : columns) {
            if (!OwnedChunk.holds(column.type())) {
                throw SqlState.FEATURE_NOT_SUPPORTED
                        .error("this statement is not supported with column \"%s\"", column.name())
                        .withDetail("Keys, checks, RETURNING and MERGE do not work with DuckDB's types VARIANT, ENUM,"
                                + " UNION and fixed-size ARRAY.");
            }
        }
        String name = UUID.randomUUID().toString();
        RowBuffer rows = new RowBuffer(this, name, columns);
        open.put(name, rows);
        return rows;
    }

    /** The rows of a query of our own, all in memory. */
    RowBuffer fill(Connection connection, Sql query) {
        try (Prepared prepared = connection.prepare(query);
                Result result = prepared.start()) {
            RowBuffer rows = create(result.columns());
            try {
                for (Chunk next = result.next(); next != null; next = result.next()) {
                    try (Chunk chunk = next) {
                        rows.keep(chunk);
                    }
                }
                return rows;
            } catch (RuntimeException e) {
                rows.close();
                throw e;
            }
        }
    }

    void forget(String name) {
        open.remove(name);
    }

    /** In bytes, of one write set. DuckDB needs several times as much to write them at once. */
    public long mostForATable() {
        return Math.min(TableChanges.MOST_BYTES, memoryLimit / 5);
    }

    boolean isMemoryScarce() {
        return memory.get() > memoryLimit / 2;
    }

    void requireRoom() {
        if (memory.get() > memoryLimit) {
            throw SqlState.OUT_OF_MEMORY
                    .error("out of memory")
                    .withDetail("This worker's open transactions hold over %d MB of rows.".formatted(memoryLimit >> 20))
                    .withHint("Commit sooner, or raise workers.memory_limit.");
        }
    }
}
