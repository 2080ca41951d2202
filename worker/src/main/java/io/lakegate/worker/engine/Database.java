package io.lakegate.worker.engine;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** An in-memory DuckDB instance, to which catalogs are attached. */
public final class Database implements AutoCloseable {
    private static final CFunction CREATE_CONFIG = new CFunction("duckdb_create_config");
    private static final CFunction SET_CONFIG = new CFunction("duckdb_set_config");
    private static final CFunction DESTROY_CONFIG = new CFunction("duckdb_destroy_config");
    private static final CFunction OPEN = new CFunction("duckdb_open_ext");
    private static final CFunction CLOSE = new CFunction("duckdb_close");
    private static final CFunction CONNECT = new CFunction("duckdb_connect");

    private final long handle;
    private final BindingCalls bindingCalls = new BindingCalls();
    private final Set<Connection> inTransaction = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    private Database(long handle) {
        this.handle = handle;
    }

    /** Opens an instance with these DuckDB settings. */
    public static Database open(Map<String, String> settings) {
        try (CallMemory memory = new CallMemory()) {
            long configSlot = memory.slot(0);
            CREATE_CONFIG.call(configSlot);
            try {
                long config = Memory.pointerAt(configSlot);
                settings.forEach((name, value) -> {
                    if (!CFunction.succeeded(SET_CONFIG.call(config, memory.string(name), memory.string(value)))) {
                        throw new IllegalArgumentException("DuckDB refuses the setting %s = %s".formatted(name, value));
                    }
                });
                long database = memory.slot(0);
                long error = memory.slot(0);
                if (!CFunction.succeeded(OPEN.call(0, database, config, error, 0, 0))) {
                    throw EngineException.of(Memory.takeString(Memory.pointerAt(error)));
                }
                return new Database(Memory.pointerAt(database));
            } finally {
                DESTROY_CONFIG.call(configSlot);
            }
        }
    }

    long handle() {
        return handle;
    }

    /** The connections that are running a statement in a transaction that may write. */
    public List<Connection> writers() {
        return inTransaction.stream().filter(Connection::isRunning).toList();
    }

    public Connection connect() {
        if (closed.get()) {
            throw EngineException.fatal("the database is closed");
        }
        try (CallMemory memory = new CallMemory()) {
            long connection = memory.slot(0);
            if (!CFunction.succeeded(CONNECT.call(handle, connection))) {
                throw new IllegalStateException("DuckDB refuses a new connection");
            }
            return new Connection(Memory.pointerAt(connection), bindingCalls, inTransaction);
        }
    }

    public BindingCalls bindingCalls() {
        return bindingCalls;
    }

    /** The instance and its files close once its connections have closed too. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            CLOSE.destroy(handle);
        }
    }
}
