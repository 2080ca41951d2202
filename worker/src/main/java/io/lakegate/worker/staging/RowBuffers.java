package io.lakegate.worker.staging;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.OwnedChunk;
import io.lakegate.worker.engine.TableFunction;
import io.lakegate.worker.lake.SpoolDirectory;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Makes {@link RowBuffer}, and is the table function through which DuckDB reads them. */
public final class RowBuffers {
    public static final String FUNCTION = "pg_lakegate_held";

    private final Database database;
    private final SpoolDirectory spool;
    private final BufferMemory memory;

    /** By a name that no other session can guess. */
    private final Map<String, RowBuffer> open = new ConcurrentHashMap<>();

    public RowBuffers(Database database, SpoolDirectory spool, long memoryLimit, Function<Throwable, String> describe) {
        this.database = database;
        this.spool = spool;
        memory = new BufferMemory(memoryLimit);
        try (Connection connection = database.connect()) {
            TableFunction.register(
                    connection, FUNCTION, (_, name) -> named(name).inMemory(), describe);
        }
    }

    private RowBuffer named(String name) {
        RowBuffer rows = open.get(name);
        if (rows == null) {
            throw new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for function " + FUNCTION);
        }
        return rows;
    }

    public RowBuffer create(List<DuckType.Field> columns) {
        for (DuckType.Field column : columns) {
            if (!OwnedChunk.holds(column.type())) {
                throw new SqlException(
                                SqlState.FEATURE_NOT_SUPPORTED,
                                "this statement is not supported with column \"%s\"".formatted(column.name()))
                        .withDetail("Keys, checks, RETURNING and MERGE do not work with DuckDB's types VARIANT, ENUM,"
                                + " UNION and fixed-size ARRAY.");
            }
        }
        String name = UUID.randomUUID().toString();
        RowBuffer rows = new RowBuffer(name, columns, database, spool, memory, () -> open.remove(name));
        open.put(name, rows);
        return rows;
    }

    public boolean isMemoryScarce() {
        return memory.isScarce();
    }
}
