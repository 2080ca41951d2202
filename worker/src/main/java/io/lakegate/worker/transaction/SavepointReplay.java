package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.staging.TableChanges;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a transaction block back to an earlier point.
 *
 * <p>That is free while DuckDB's transaction is valid and has written nothing since. Otherwise a new one begins, and the
 * redo log is replayed on the snapshots that the old one had.
 */
public final class SavepointReplay {
    private static final Logger LOG = LoggerFactory.getLogger(SavepointReplay.class);

    /** Temporary macros hide DuckDB's functions, in views too. The CASE keeps a plan from folding the call away. */
    private static final String KEEP_TIME = """
            CREATE TEMP MACRO now() AS
                CASE WHEN system.main.now() IS NOT NULL THEN system.main.make_timestamptz($1) END;
            CREATE TEMP MACRO get_current_timestamp() AS temp.main.now()""";

    private static final String FREE_TIME =
            "DROP MACRO IF EXISTS temp.main.get_current_timestamp; DROP MACRO IF EXISTS temp.main.now";

    public record Point(
            int writes,
            long statements,
            int undos,
            int locks,
            Map<Long, TableChanges> writeSet,
            Settings.Mark settings) {}

    private record Start(long snapshot, long micros) {}

    private final SessionConnection engine;
    private final EngineTransaction engineTransaction;
    private final EndActions endActions;
    private final RedoLog redoLog;
    private final ReadWriteSet readWriteSet;
    private final TransactionSnapshot snapshot;
    private final WriteBuffer writeBuffer;
    private final LockOwner locks;

    private boolean marked;
    private boolean markedWritable;
    private @Nullable Start start;
    private boolean mustRebuild;
    private boolean keepsTime;

    SavepointReplay(
            EngineTransaction engineTransaction, EndActions endActions, WriteBuffer writeBuffer, LockOwner locks) {
        this.engineTransaction = engineTransaction;
        this.endActions = endActions;
        this.writeBuffer = writeBuffer;
        this.locks = locks;
        engine = engineTransaction.engine();
        snapshot = engineTransaction.snapshot();
        redoLog = engineTransaction.effects().redoLog();
        readWriteSet = engineTransaction.effects().readWriteSet();
        redoLog.rememberWith(this::surroundings);
    }

    /** What brings the present snapshot and write set back. */
    private Runnable surroundings() {
        Optional<Snapshot> position = snapshot.position();
        Map<Long, TableChanges> writeSet = writeBuffer.tables();
        return () -> {
            writeBuffer.returnTo(writeSet);
            if (position.isPresent() && !snapshot.returnTo(position.get())) {
                throw RedoLog.lost("Its snapshot has expired.");
            }
        };
    }

    Point mark(boolean isWritable) {
        marked = true;
        markedWritable |= isWritable;
        if (engineTransaction.state().hasStarted()) {
            noteStart();
        }
        Settings settings = engine.settings();
        return new Point(
                redoLog.mark(),
                readWriteSet.mark(),
                endActions.mark(),
                locks.mark(),
                writeBuffer.tables(),
                settings.mark());
    }

    /** Whether going back could make a read-only transaction writable again. */
    boolean hasWritablePoint() {
        return markedWritable;
    }

    /** These cannot be asked once an error has invalidated the transaction. */
    void noteStart() {
        if (marked && start == null) {
            Rows now = engine.claim().query("SELECT epoch_us(now())");
            start = new Start(engine.transactionSnapshot(), now.getFirst().number(0));
        }
    }

    /** Reverts all that is not DuckDB's. */
    void revertSession(Point point) {
        writeBuffer.returnTo(point.writeSet());
        endActions.rewind(point.undos());
        locks.releaseSince(point.locks());
        engine.settings().revert(point.settings());
    }

    void rewind(Point point, boolean mayBeInvalid) {
        revertSession(point);
        mustRebuild |= redoLog.rewind(point.writes()) || (mayBeInvalid && !engineTransaction.isValid());
        readWriteSet.rewind(point.statements());
        if (mustRebuild) {
            rebuild();
            mustRebuild = false;
        }
    }

    /**
     * Lets a write of many rows that has failed go on, to find out at which row. If DuckDB's transaction had to be
     * replaced for that, this returns true; earlier writes may then be missing, and the write must end in an error.
     */
    boolean revive() {
        if (engineTransaction.isValid()) {
            return false;
        }
        mustRebuild = true;
        try {
            rebuild();
        } catch (SqlException e) {
            LOG.debug("A failed row is looked for without the transaction's earlier writes", e);
            restart().run();
        }
        return true;
    }

    /** Returns what brings back the surroundings that the old transaction had. */
    private Runnable restart() {
        Runnable present = surroundings();
        engineTransaction.restart();
        return present;
    }

    private void rebuild() {
        redoLog.requireRepeatable();
        Runnable present = restart();
        Start first = start;
        if (first != null) {
            keepsTime = true;
            engine.claim().execute(KEEP_TIME, Sql.number(first.micros()));
            // This system cannot go back to a snapshot.
            boolean isLost =
                    snapshot.id() != first.snapshot() && snapshot.position().isEmpty();
            if (isLost && !(snapshot.isReadCommitted() && redoLog.isEmpty())) {
                throw RedoLog.lost("Another transaction has committed since.");
            }
        }
        try {
            redo();
        } finally {
            present.run();
        }
        noteStart();
    }

    private void redo() {
        try {
            redoLog.redo();
        } catch (EngineException | SqlException e) {
            SqlException error = EngineErrors.asSqlException(e);
            throw error.state() == SqlState.QUERY_CANCELED || error.state() == SqlState.SERIALIZATION_FAILURE
                    ? error
                    : RedoLog.lost("Repeating an earlier write failed: " + error.getMessage());
        }
    }

    void ended() {
        marked = false;
        markedWritable = false;
        mustRebuild = false;
        start = null;

        if (keepsTime) {
            keepsTime = false;
            engine.schemasChanged();
            try {
                engine.connection().execute(FREE_TIME);
            } catch (EngineException e) {
                LOG.warn("Cannot give a session its clock back", e);
            }
        }
    }
}
