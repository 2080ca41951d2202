package io.lakegate.worker.statement;

import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.transaction.EngineEnvironment;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;

/** What every statement of a session is translated in and runs in. */
public record StatementContext(
        SessionEngine engine,
        Transaction transaction,
        EngineEnvironment environment,
        Permissions permissions,
        StatementLocks locks,
        Lake lake,
        RowBuffers buffers) {}
