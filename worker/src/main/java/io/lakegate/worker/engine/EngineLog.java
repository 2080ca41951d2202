package io.lakegate.worker.engine;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has DuckDB hand its log entries to Java as they happen. It is the only way to learn which files DuckDB touches. */
public final class EngineLog {
    private static final Logger LOG = LoggerFactory.getLogger(EngineLog.class);
    private static final CFunction CREATE = new CFunction("duckdb_create_log_storage");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_log_storage");
    private static final CFunction SET_NAME = new CFunction("duckdb_log_storage_set_name");
    private static final CFunction SET_DATA = new CFunction("duckdb_log_storage_set_extra_data");
    private static final CFunction SET_WRITER = new CFunction("duckdb_log_storage_set_write_log_entry");
    private static final CFunction REGISTER = new CFunction("duckdb_register_log_storage");
    private static final FunctionDescriptor WRITER =
            FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final List<Consumer<String>> LISTENERS = new CopyOnWriteArrayList<>();

    private EngineLog() {}

    /**
     * Once for a database, before its configuration is locked. The type is DuckDB's, such as FileSystem. The listener
     * runs on the thread that logs, under a lock of the whole instance, so it must be quick and not call DuckDB.
     */
    public static synchronized void listen(Database database, String type, Consumer<String> listener) {
        LISTENERS.add(listener);
        long storage = CREATE.call(0);
        try (CallMemory memory = new CallMemory();
                Connection connection = database.connect()) {
            SET_NAME.call(storage, memory.string("lakegate"));
            SET_DATA.call(storage, LISTENERS.size(), 0);
            MemorySegment writer = CFunction.upcall(MethodHandles.lookup(), null, "write", WRITER);
            SET_WRITER.call(storage, writer.address());
            if (!CFunction.succeeded(REGISTER.call(database.handle(), storage))) {
                throw new IllegalStateException("DuckDB refuses a log storage");
            }
            connection.execute("""
                    SET logging_storage = 'lakegate';
                    SET enabled_log_types = $1;
                    SET logging_mode = 'ENABLE_SELECTED';
                    SET logging_level = 'TRACE';
                    SET enable_logging = true""", literal(type));
        } finally {
            DESTROY.destroy(storage);
        }
    }

    /** A listener that has missed an entry could let a commit name a file that is not on disk. */
    static void write(long listener, long unusedTime, long unusedLevel, long unusedType, long message) {
        try {
            LISTENERS.get((int) listener - 1).accept(Memory.string(message));
        } catch (Throwable failure) {
            try {
                LOG.error("Cannot follow DuckDB's files, so the worker ends", failure);
            } finally {
                Runtime.getRuntime().halt(1);
            }
        }
    }
}
