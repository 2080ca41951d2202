package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.lakegate.worker.sql.fragment.Sql;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.function.LongSupplier;

/** Collects rows, and at each flush runs a statement that reads them as a table. */
public final class Appender implements AutoCloseable {
    /** With this many rows waiting, DuckDB flushes by itself. */
    public static final int AUTOMATIC_FLUSH_ROWS = 100 * WritableChunk.CAPACITY;

    private static final MethodHandle CREATE = CFunction.link(
            "duckdb_appender_create_query",
            FunctionDescriptor.of(
                    JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final CFunction APPEND = new CFunction("duckdb_append_data_chunk");
    private static final CFunction FLUSH = new CFunction("duckdb_appender_flush");
    private static final CFunction CLEAR = new CFunction("duckdb_appender_clear");
    private static final CFunction DESTROY = new CFunction("duckdb_appender_destroy");
    private static final CFunction ERROR = new CFunction("duckdb_appender_error_data");
    private static final CFunction ERROR_TYPE = new CFunction("duckdb_error_data_error_type");
    private static final CFunction ERROR_MESSAGE = new CFunction("duckdb_error_data_message");
    private static final CFunction DESTROY_ERROR = new CFunction("duckdb_destroy_error_data");
    private static final String ERROR_PREFIX = "Failed to append: ";

    private final Connection connection;
    private long handle;

    /** {@code sql} finds the rows under the name {@code table}, with these columns. */
    public Appender(Connection connection, Sql sql, String table, List<DuckType.Field> columns) {
        this.connection = connection;
        try (CallMemory memory = new CallMemory()) {
            long slot = memory.slot(0);
            List<DuckType> wanted = columns.stream().map(DuckType.Field::type).toList();
            long state = TypeHandles.with(wanted, types -> {
                try {
                    return (int) CREATE.invokeExact(
                            connection.handle(),
                            memory.string(sql.text()),
                            (long) types.length,
                            memory.array(types),
                            memory.string(table),
                            TypeHandles.names(columns, memory),
                            slot);
                } catch (Throwable t) {
                    throw new IllegalStateException("a call into DuckDB failed", t);
                }
            });
            handle = Memory.pointerAt(slot);
            if (!CFunction.succeeded(state)) {
                EngineException failure = failure();
                DESTROY.call(slot);
                throw failure;
            }
        }
    }

    /** Copies the first rows of the chunk, and empties it. */
    public void append(WritableChunk chunk, int rows) {
        write(() -> APPEND.call(handle, chunk.filled(rows)));
        chunk.clear();
    }

    public void flush() {
        connection.checkInterrupt();
        write(() -> FLUSH.call(handle));
    }

    private void write(LongSupplier call) {
        connection.countRunning(1);
        try {
            if (!CFunction.succeeded(connection.binding("", call))) {
                throw failure();
            }
        } finally {
            connection.countRunning(-1);
        }
    }

    private EngineException failure() {
        long error = ERROR.call(handle);
        try {
            String message = Memory.string(ERROR_MESSAGE.call(error));
            String report = message.startsWith(ERROR_PREFIX) ? message.substring(ERROR_PREFIX.length()) : message;
            return EngineException.of(
                    report.startsWith("{") ? report : typeName(ERROR_TYPE.callInt(error)) + " Error: " + report);
        } finally {
            DESTROY_ERROR.destroy(error);
        }
    }

    /** From the C API's duckdb_error_type to the names in DuckDB's reports. */
    private static String typeName(int type) {
        return switch (type) {
            case 1 -> "Out of Range";
            case 2 -> "Conversion";
            case 10 -> "TransactionContext";
            case 11 -> "Not implemented";
            case 13 -> "Catalog";
            case 14 -> "Parser";
            case 18 -> "Constraint";
            case 24 -> "Binder";
            case 28 -> "IO";
            case 29 -> "INTERRUPT";
            case 30 -> "FATAL";
            case 31 -> "INTERNAL";
            case 32 -> "Invalid Input";
            case 33 -> "Out of Memory";
            case 34 -> "Permission";
            case 38 -> "HTTP";
            default -> "Unknown";
        };
    }

    /** Drops the rows that have not been flushed. */
    @Override
    public void close() {
        if (handle != 0) {
            CLEAR.call(handle);
            DESTROY.destroy(handle);
            handle = 0;
        }
    }
}
