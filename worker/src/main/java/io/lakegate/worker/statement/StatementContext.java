package io.lakegate.worker.statement;

import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.transaction.CopyReads;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionEnvironment;
import io.lakegate.worker.transaction.Transaction;

/** What every statement of a session is translated in and runs in. */
public record StatementContext(
        SessionConnection engine,
        Transaction transaction,
        SessionEnvironment environment,
        Permissions permissions,
        StatementLocks locks,
        Lake lake,
        RowBuffers buffers,
        CopyReads copies,
        ConstraintTriggers triggers) {}
