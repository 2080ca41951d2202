package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A running statement's rows, a chunk at a time. The thread that started it closes it. */
public final class Result implements AutoCloseable {
    /** duckdb_result: six words, of which the API uses only the last. Two functions take it by value. */
    private static final MemoryLayout LAYOUT =
            MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final MethodHandle FETCH =
            CFunction.link("duckdb_fetch_chunk", FunctionDescriptor.of(JAVA_LONG, LAYOUT));
    private static final MethodHandle RETURN_TYPE =
            CFunction.link("duckdb_result_return_type", FunctionDescriptor.of(JAVA_INT, LAYOUT));
    private static final CFunction ERROR = new CFunction("duckdb_result_error");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_result");
    private static final CFunction COLUMN_COUNT = new CFunction("duckdb_column_count");
    private static final CFunction COLUMN_NAME = new CFunction("duckdb_column_name");
    private static final CFunction COLUMN_TYPE = new CFunction("duckdb_column_logical_type");
    private static final int RETURNS_ROWS = 3;

    private final Connection connection;
    private final Arena arena = Arena.ofConfined();
    /** Outside the arena's confinement, so that another thread may fetch. */
    private final MemorySegment result =
            Memory.ALL.asSlice(arena.allocate(LAYOUT).address(), LAYOUT.byteSize());

    Result(Connection connection) {
        this.connection = connection;
        connection.countRunning(1);
    }

    /** Makes a call that fills a result, and throws its error if it has one. */
    static void discard(LongUnaryOperator call) {
        try (Arena own = Arena.ofConfined()) {
            long address = own.allocate(LAYOUT).address();
            try {
                if (!CFunction.succeeded(call.applyAsLong(address))) {
                    throw EngineException.of(Memory.string(ERROR.call(address)));
                }
            } finally {
                DESTROY.call(address);
            }
        }
    }

    long address() {
        return result.address();
    }

    void check(long state) {
        if (!CFunction.succeeded(state)) {
            throw EngineException.of(Memory.string(ERROR.call(address())));
        }
    }

    /** False for a statement that gives only a count of changed rows, or nothing. */
    boolean hasRows() {
        try {
            return (int) RETURN_TYPE.invokeExact(result) == RETURNS_ROWS;
        } catch (Throwable t) {
            throw new IllegalStateException("a call into DuckDB failed", t);
        }
    }

    public List<DuckType.Field> columns() {
        List<DuckType.Field> columns = new ArrayList<>();
        long count = COLUMN_COUNT.call(address());
        for (long i = 0; i < count; i++) {
            String name = Memory.string(COLUMN_NAME.call(address(), i));
            columns.add(new DuckType.Field(name, LogicalTypes.take(COLUMN_TYPE.call(address(), i))));
        }
        return columns;
    }

    /** The next rows, which the caller closes, or null after the last. Throws if the statement fails half-way. */
    public @Nullable Chunk next() {
        connection.checkInterrupt();
        if (!arena.scope().isAlive()) {
            throw new IllegalStateException("the result is closed");
        }
        long chunk;
        try {
            chunk = (long) FETCH.invokeExact(result);
        } catch (Throwable t) {
            throw new IllegalStateException("a call into DuckDB failed", t);
        }
        if (chunk != 0) {
            return new Chunk(chunk);
        }
        long error = ERROR.call(address());
        if (error != 0) {
            throw EngineException.of(Memory.string(error));
        }
        return null;
    }

    /** The number that a statement without rows reports: rows changed, or zero if it has none. */
    public long count() {
        try (Chunk chunk = next()) {
            return chunk == null || chunk.size() == 0 ? 0 : chunk.column(0).getLong(0);
        }
    }

    @Override
    public void close() {
        if (arena.scope().isAlive()) {
            DESTROY.call(address());
            arena.close();
            connection.countRunning(-1);
        }
    }
}
