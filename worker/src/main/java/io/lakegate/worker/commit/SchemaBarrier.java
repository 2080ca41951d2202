package io.lakegate.worker.commit;

import io.lakegate.worker.engine.BindingCalls;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckLakeHooks;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Keeps uncommitted DDL from pointing into a schema that DuckLake has freed.
 *
 * <p>A thread that loses a race to load the schema uses a copy that lasts for one statement. So before its first DDL a
 * transaction has the schema loaded, and {@code SchemaCache} then keeps that. On a system without its hooks, the
 * transaction instead waits for the calls that were binding at that moment, since each may replace the cached copy.
 *
 * <p>Snapshot expiry and flushing inlined data also drop cached schemas, so maintenance and DDL exclude each other.
 */
public final class SchemaBarrier {
    private static final long INTERRUPT_CHECK_MILLIS = 50;

    /** Looking up a function goes through the search path, which always holds a schema of the lake. */
    private static final String LOAD_SCHEMA = "SELECT upper('')";

    private final BindingCalls bindingCalls;
    private int ddlTransactions;
    private boolean maintaining;

    public SchemaBarrier(BindingCalls bindingCalls) {
        this.bindingCalls = bindingCalls;
    }

    /** Makes the connection's open transaction safe for DDL. If it returns, call {@link #leave} when that ends. */
    public void enter(Connection connection) {
        synchronized (this) {
            await(connection, () -> !maintaining);
            ddlTransactions++;
        }
        try {
            connection.execute(LOAD_SCHEMA);
            if (!DuckLakeHooks.isSupported()) {
                CompletableFuture<Void> returned = bindingCalls.currentReturned();
                CompletableFuture<Void> _ = returned.thenRun(this::wake);
                await(connection, returned::isDone);
            }
        } catch (RuntimeException e) {
            leave();
            throw e;
        }
    }

    public synchronized void leave() {
        ddlTransactions--;
        notifyAll();
    }

    /** Returns once {@link #tryMaintain} may succeed. While it waits, it holds up nobody. */
    public void awaitNoDdl(Connection connection) {
        await(connection, this::isFree);
    }

    private synchronized boolean isFree() {
        return !maintaining && ddlTransactions == 0;
    }

    /** Runs the maintenance, unless a transaction has uncommitted DDL or other maintenance runs. Returns whether it did. */
    public boolean tryMaintain(Runnable maintenance) {
        synchronized (this) {
            if (!isFree()) {
                return false;
            }
            maintaining = true;
        }
        try {
            maintenance.run();
            return true;
        } finally {
            synchronized (this) {
                maintaining = false;
                notifyAll();
            }
        }
    }

    private synchronized void wake() {
        notifyAll();
    }

    private synchronized void await(Connection connection, BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            connection.checkInterrupt();
            try {
                wait(INTERRUPT_CHECK_MILLIS);
            } catch (InterruptedException e) {
                connection.interrupt();
            }
        }
    }
}
