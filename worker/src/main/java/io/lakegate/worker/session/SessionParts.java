package io.lakegate.worker.session;

import io.lakegate.config.Role;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.access.SessionRights;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.UncommittedTables;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Misfits;
import io.lakegate.worker.transaction.AddedFiles;
import io.lakegate.worker.transaction.CopyReads;
import io.lakegate.worker.transaction.DeferredChecks;
import io.lakegate.worker.transaction.EndActions;
import io.lakegate.worker.transaction.EngineTransaction;
import io.lakegate.worker.transaction.LoginChanges;
import io.lakegate.worker.transaction.MaintenanceCalls;
import io.lakegate.worker.transaction.RedoLog;
import io.lakegate.worker.transaction.SessionBackend;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionEnvironment;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.SessionSequences;
import io.lakegate.worker.transaction.TemporaryObjects;
import io.lakegate.worker.transaction.Transaction;
import io.lakegate.worker.transaction.TransactionEffects;
import io.lakegate.worker.transaction.TransactionLocks;
import io.lakegate.worker.transaction.TransactionSnapshot;
import io.lakegate.worker.transaction.TransactionState;
import java.util.function.Consumer;

/** Builds the parts of one session, and gives each of them what it uses. Only the session's wiring takes this. */
final class SessionParts {
    final SharedLake shared;
    final Permissions permissions;
    final SessionRights rights;
    final SessionReports reports;
    final SessionConnection engine;
    final LockOwner lockOwner;
    final Transaction transaction;
    final SessionLocks locks;
    final SessionSequences sequences;
    final SessionEnvironment environment;
    final DeferredChecks deferredChecks;
    final TemporaryObjects temporaryObjects;
    final MaintenanceCalls maintenance;
    final CopyReads copies;

    /** @param endPortals runs before each end of a transaction, and is told whether that is a commit */
    SessionParts(SharedLake shared, Permissions permissions, SessionReports reports, Consumer<Boolean> endPortals) {
        this.shared = shared;
        this.permissions = permissions;
        this.reports = reports;
        Lake lake = shared.lake;
        engine = new SessionConnection(
                lake, shared.catalog, shared.snapshots, shared.schemas, shared.functions, permissions);
        lockOwner = shared.locks.sessionOwner(
                reports.pid(),
                name -> engine.settings().millis(name),
                () -> engine.connection().checkInterrupt(),
                () -> reports.announce(SessionEvent.Progress.WAITING));

        TransactionState state = new TransactionState();
        EndActions endActions = new EndActions();
        ReadWriteSet readWriteSet = new ReadWriteSet();
        TransactionEffects effects = new TransactionEffects(
                new RedoLog(engine, shared.snapshots, state::isInBlock),
                readWriteSet,
                new Conflicts(shared.commitLock, shared.checkpoint.deletes()::afterCommit, readWriteSet),
                new UncommittedTables(shared.snapshots),
                new AddedFiles(engine, lake.commits()));
        TransactionSnapshot snapshot = new TransactionSnapshot(engine, state, effects, lake, lockOwner);
        TransactionLocks transactionLocks =
                new TransactionLocks(engine, state, snapshot, lockOwner, shared.checkpoint.openTransactions());
        EngineTransaction engineTransaction = new EngineTransaction(
                engine, state, effects, snapshot, shared.authors, shared.barrier, shared.commitLock, shared.catalog);
        transaction = new Transaction(
                engineTransaction,
                transactionLocks,
                endActions,
                reports,
                permissions,
                lake,
                shared.commits,
                shared.buffers,
                shared.snapshots,
                endPortals);

        copies = new CopyReads(engine, transaction, state, shared.copies, lake, shared.snapshots);
        locks = new SessionLocks(lockOwner, endActions, shared.locks);
        sequences = new SessionSequences(engine, transaction, shared.counters, shared.uploads);
        GatewayLine gateway = shared.system.activity().gateway();
        Backend backend = new SessionBackend(engine, transaction, reports, sequences, locks, gateway, new Misfits());
        deferredChecks = new DeferredChecks(engine, endActions, shared.buffers);
        LoginChanges logins = new LoginChanges(gateway, reports.pid(), endActions);
        environment =
                new SessionEnvironment(engine, transaction, backend, lake, shared.snapshots, deferredChecks, logins);
        rights = new SessionRights(engine.settings(), () -> {
            if (!JavaFunctions.isCalled()) {
                engine.spoolRows();
            }
            return environment.rights();
        });
        engine.settings()
                .guardWith(rights::guard, role -> permissions.login().get().levelOf(role) == Role.OWNER);
        engine.serve(environment);
        temporaryObjects = new TemporaryObjects(engine, transaction, environment);
        transaction.afterEachCommit(() -> {
            temporaryObjects.afterCommit();
            logins.afterCommit();
        });
        maintenance = new MaintenanceCalls(
                transaction, engineTransaction, connection -> shared.maintenance(connection, lockOwner));
    }
}
