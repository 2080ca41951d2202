package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Changes the snapshot of an open transaction, and leaves what it has written alone. DuckLake does the same between two
 * attempts at a commit, and offers it to nobody else. No statement of the connection may be under way.
 */
public final class SnapshotHooks {
    /** {@code DuckLakeTransaction(DuckLakeCatalog &, TransactionManager &, ClientContext &)}, which only allocates. */
    private static final String CONSTRUCTOR =
            "_ZN6duckdb19DuckLakeTransactionC1ERNS_15DuckLakeCatalogERNS_18TransactionManagerERNS_13ClientContextE";

    /** Where a DuckLakeTransaction points to its snapshot. Two mutexes come before, which are larger on ARM. */
    private static final long SNAPSHOT = System.getProperty("os.arch").equals("aarch64") ? 192 : 176;

    /** By the address of its ClientContext, DuckLake's transaction in each connection that has sent BEGIN, or 0. */
    private static final Map<Long, Long> TRANSACTIONS = new ConcurrentHashMap<>();

    /** By the address of its ClientContext, the snapshot that each new transaction of a connection gets. */
    private static final Map<Long, Snapshot> GIVEN = new ConcurrentHashMap<>();

    /** A row of ducklake_snapshot, as DuckLake holds it. */
    public record Snapshot(long id, long schemaVersion, long nextCatalogId, long nextFileId) {}

    private final CFunction construct;
    private final CFunction catalogConnection;
    private final CFunction allocate;
    private final CFunction free;

    /** Once in a process, after DuckDB has loaded the extension. */
    public SnapshotHooks(Path extension) {
        LinkedCall constructor = LinkedCall.of(extension, CONSTRUCTOR);
        construct = new CFunction(constructor.original());
        catalogConnection =
                new CFunction(LinkedCall.of(extension, RetryHooks.CONNECTION).original());
        free = new CFunction(MemorySegment.ofAddress(
                Memory.pointerAt(LinkedCall.of(extension, "_ZdlPv").slot())));
        allocate = new CFunction(MemorySegment.ofAddress(
                Memory.pointerAt(LinkedCall.of(extension, "_Znwm").slot())));
        constructor.redirect(CFunction.upcall(
                MethodHandles.lookup(),
                this,
                "construct",
                FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG)));
    }

    void construct(long transaction, long catalog, long manager, long context) {
        construct.call(transaction, catalog, manager, context, 0, 0);
        TRANSACTIONS.replace(context, transaction);
        Snapshot given = GIVEN.get(context);
        if (given != null) {
            lend(given, transaction);
        }
    }

    private void lend(Snapshot snapshot, long transaction) {
        long at = allocate.call(4L * Long.BYTES);
        write(snapshot, at);
        Memory.ALL.set(JAVA_LONG, transaction + SNAPSHOT, at);
    }

    /**
     * Spares the connection's next statements the question for the newest snapshot, until this is called with null. DuckDB
     * asks it for every function that it looks up. They must scan no table of the lake, because the catalog may have lost
     * the snapshot's files by then. An open transaction that has a snapshot keeps it, and one that has none is left
     * with none.
     */
    public void give(Connection connection, @Nullable Snapshot snapshot) {
        long transaction = transactionOf(connection);
        if (GIVEN.remove(contextOf(connection)) != null && transaction != 0) {
            takeBack(connection, transaction);
        }
        if (snapshot != null && addressOf(connection) == 0) {
            GIVEN.put(contextOf(connection), snapshot);
            if (transaction != 0) {
                lend(snapshot, transaction);
            }
        }
    }

    /** As {@link #give}, for these statements. */
    public void giving(Connection connection, Snapshot snapshot, Runnable statements) {
        give(connection, snapshot);
        try {
            statements.run();
        } finally {
            give(connection, null);
        }
    }

    private void takeBack(Connection connection, long transaction) {
        long given = addressOf(connection);
        Memory.ALL.set(JAVA_LONG, transaction + SNAPSHOT, 0);
        free.call(given);
        try {
            // DuckLake may have read a schema, and would look for the newest snapshot in the catalog as it was then.
            restartCatalog(transaction);
        } catch (EngineException e) {
            // Otherwise the catalog's transaction has ended with its connection, and another has begun.
            if (e.is(ErrorKind.OUT_OF_MEMORY)) {
                throw e;
            }
        }
    }

    /** DuckLake writes nothing to the catalog before its commit, except in its functions for upkeep. */
    private void restartCatalog(long transaction) {
        long catalog = catalogConnection.call(transaction);
        EngineException failure = null;
        try {
            Connection.send(catalog, "ROLLBACK");
        } catch (EngineException e) {
            // An earlier BEGIN may have failed for want of memory.
            failure = e.is(ErrorKind.TRANSACTION_CONTEXT) ? null : e;
        }
        try {
            Connection.send(catalog, "BEGIN");
        } catch (EngineException e) {
            failure = failure == null ? e : failure;
        }
        if (failure != null) {
            throw failure;
        }
    }

    static void began(Connection connection) {
        TRANSACTIONS.put(contextOf(connection), 0L);
    }

    static void ending(Connection connection) {
        TRANSACTIONS.remove(contextOf(connection));
    }

    private static long contextOf(Connection connection) {
        return Memory.pointerAt(connection.handle());
    }

    private static long transactionOf(Connection connection) {
        return TRANSACTIONS.getOrDefault(contextOf(connection), 0L);
    }

    private static long addressOf(Connection connection) {
        long transaction = transactionOf(connection);
        // The next member counts the transaction's own catalog ids, from 2^63.
        if (transaction != 0 && Memory.pointerAt(transaction + SNAPSHOT + 8) >= 0) {
            throw new IllegalStateException("Lakegate does not know the transactions of this build of DuckLake");
        }
        return transaction == 0 ? 0 : Memory.pointerAt(transaction + SNAPSHOT);
    }

    /** Empty until the transaction has looked at the lake. */
    public Optional<Snapshot> of(Connection connection) {
        long at = addressOf(connection);
        return at == 0 || GIVEN.containsKey(contextOf(connection))
                ? Optional.empty()
                : Optional.of(new Snapshot(
                        Memory.pointerAt(at),
                        Memory.pointerAt(at + 8),
                        Memory.pointerAt(at + 16),
                        Memory.pointerAt(at + 24)));
    }

    /** Has a transaction that has a snapshot take the newest, by the look at the lake. If that throws, it keeps the old. */
    public void renew(Connection connection, Runnable look) {
        long old = addressOf(connection);
        long transaction = transactionOf(connection);
        restartCatalog(transaction);
        Memory.ALL.set(JAVA_LONG, transaction + SNAPSHOT, 0);
        try {
            look.run();
        } catch (RuntimeException | Error e) {
            long unwanted = addressOf(connection);
            Memory.ALL.set(JAVA_LONG, transaction + SNAPSHOT, old);
            free.call(unwanted);
            throw e;
        }
        free.call(old);
    }

    /** Replaces the snapshot of a transaction that has one with an older one. */
    public void set(Connection connection, Snapshot snapshot) {
        long at = addressOf(connection);
        if (at == 0) {
            throw new IllegalStateException("the transaction has no snapshot");
        }
        write(snapshot, at);
    }

    private static void write(Snapshot snapshot, long at) {
        long[] fields = {snapshot.id(), snapshot.schemaVersion(), snapshot.nextCatalogId(), snapshot.nextFileId()};
        MemorySegment.copy(fields, 0, Memory.ALL, JAVA_LONG, at, fields.length);
    }
}
