package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.fragment.Sql;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a transaction block back to an earlier point.
 *
 * <p>That is free while DuckDB's transaction is valid and has written nothing since. Otherwise a new one begins and the
 * redo log is replayed. The new one cannot have the old snapshot, so what others have committed in between is compared
 * with what the block has used.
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

    public record Point(int writes, long statements, int undos, Settings.Mark settings) {}

    private record Start(long snapshot, long micros) {}

    private final SessionConnection engine;
    private final EngineTransaction engineTransaction;
    private final EndActions endActions;
    private final RedoLog redoLog;
    private final ReadWriteSet readWriteSet;
    private final Metadata metadata;
    private boolean marked;
    private boolean markedWritable;
    private @Nullable Start start;
    private boolean mustRebuild;
    private boolean keepsTime;

    /** What a block that must stay on its first snapshot can see by now, and must not use. */
    private @Nullable ConcurrentCommits overtaken;

    SavepointReplay(EngineTransaction engineTransaction, EndActions endActions, Metadata metadata) {
        this.engineTransaction = engineTransaction;
        this.endActions = endActions;
        this.metadata = metadata;
        engine = engineTransaction.engine();
        redoLog = engineTransaction.effects().redoLog();
        readWriteSet = engineTransaction.effects().readWriteSet();
    }

    Point mark(boolean isWritable) {
        marked = true;
        markedWritable |= isWritable;
        if (engineTransaction.state().hasStarted()) {
            noteStart();
        }
        Settings settings = engine.settings();
        return new Point(redoLog.mark(), readWriteSet.mark(), endActions.mark(), settings.mark());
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

    boolean isReadCommitted() {
        return engine.settings().get("transaction_isolation").startsWith("read ");
    }

    /** Reverts all that is not DuckDB's. */
    void revertSession(Point point) {
        endActions.rewind(point.undos());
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
        if (overtaken != null && redoLog.isEmpty()) {
            engine.settings().pinSnapshot(Long.toString(requireNonNull(start).snapshot()));
        }
    }

    /** Moves a READ COMMITTED block that has written nothing to the newest snapshot. */
    void catchUp() {
        if (redoLog.isEmpty()
                && isReadCommitted()
                && engine.transactionSnapshot() != engine.aside(metadata::snapshotOf)) {
            marked = true;
            noteStart();
            rebuild();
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
        engineTransaction.restart();
        try {
            redoLog.requireRepeatable();
            redo();
        } catch (SqlException e) {
            LOG.debug("A failed row is looked for without the transaction's earlier writes", e);
            engineTransaction.restart();
        }
        return true;
    }

    private void rebuild() {
        redoLog.requireRepeatable();
        engine.settings().pinSnapshot("");
        Connection connection = engineTransaction.restart();
        Start first = start;
        if (first == null) {
            noteStart();
            return;
        }
        keepsTime = true;
        connection.execute(KEEP_TIME, Sql.number(first.micros()));
        boolean keepsSnapshot = !isReadCommitted();
        long present = engine.transactionSnapshot();
        if (keepsSnapshot || !redoLog.isEmpty()) {
            ConcurrentCommits others = new ConcurrentCommits(metadata, first.snapshot(), present);
            if (!others.changedNothing()) {
                others.followViews(connection, engine.ranDdl());
                overtaken = keepsSnapshot ? others : null;
                if (!redoLog.isEmpty()) {
                    others.changedUnder(readWriteSet).ifPresent(name -> {
                        throw RedoLog.lost("Another transaction has changed \"%s\" since.".formatted(name));
                    });
                }
            }
        }
        redo();
        if (!keepsSnapshot) {
            start = new Start(present, first.micros());
        }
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

    /** The past cannot be written to. From here on, {@link #requireSameSnapshot} keeps the block off what has changed. */
    void aboutToWrite() {
        if (overtaken != null) {
            engine.settings().pinSnapshot("");
        }
    }

    void requireSameSnapshot() {
        if (overtaken != null && !engine.settings().isPinned()) {
            overtaken.changedUnder(readWriteSet).ifPresent(name -> {
                throw Conflicts.concurrentUpdate(name);
            });
        }
    }

    void ended() {
        marked = false;
        markedWritable = false;
        mustRebuild = false;
        start = null;
        aboutToWrite();
        overtaken = null;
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
