package io.lakegate.gateway.tenant;

import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.protocol.SqlException;
import java.util.function.Consumer;

/**
 * Takes part in one tenant's life, in a gateway or in a command that opens the lake by itself. Each call may block, and
 * holds up no other tenant.
 */
public interface TenantHook {
    /** Only in a gateway, as it starts. It must return at once. */
    default void started() {}

    /** Before the catalog is read for each new worker, backup or restore. An SqlException fails the waiting logins. */
    default void beforeCheck(Consumer<SqlException> notices) {}

    /** After a worker has attached the lake, and before it gets sessions or jobs: do not wait here for a job. */
    default void opened(WorkerProcess worker) {}

    /** After a restore has replaced the catalog, which no worker has open. An SqlException fails the command. */
    default void restored() {}

    /** The sessions have ended, and jobs still run. */
    default void stopping() {}

    /** The workers have exited for good. */
    default void stopped() {}
}
