package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.ReadWriteSet;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a block back to an earlier point.
 *
 * <p>That is free while DuckDB's transaction is valid and has written nothing since. Otherwise a new one begins and the
 * journal is redone. The new one cannot have the old snapshot, so what others have committed in between is compared
 * with what the block has used.
 */
public final class SavepointReplay {
    private static final Logger LOG = LoggerFactory.getLogger(SavepointReplay.class);

    /** Temporary macros hide DuckDB's functions, in views too. The CASE keeps a plan from folding the call away. */
    private static final String KEEP_TIME = """
            CREATE TEMP MACRO now() AS
                CASE WHEN system.main.now() IS NOT NULL THEN system.main.make_timestamptz(%d) END;
            CREATE TEMP MACRO get_current_timestamp() AS temp.main.now()""";

    private static final String FREE_TIME =
            "DROP MACRO IF EXISTS temp.main.get_current_timestamp; DROP MACRO IF EXISTS temp.main.now";

    public record Point(int writes, long statements, int undos, Settings.Mark settings) {}

    private record Undo(Runnable action, boolean alsoAtCommit) {}

    private record Start(long snapshot, long micros) {}

    private final SessionEngine engine;
    private final Transaction transaction;
    private final RedoLog redoLog;
    private final ReadWriteSet readWriteSet;
    private final List<Undo> undos = new ArrayList<>();
    private boolean marked;
    private boolean markedWritable;
    private @Nullable Start start;
    private boolean mustRebuild;
    private boolean keepsTime;

    /** What a block that must stay on its first snapshot can see by now, and must not use. */
    private @Nullable ConcurrentCommits overtaken;

    SavepointReplay(SessionEngine engine, Transaction transaction, RedoLog redoLog, ReadWriteSet readWriteSet) {
        this.engine = engine;
        this.transaction = transaction;
        this.redoLog = redoLog;
        this.readWriteSet = readWriteSet;
    }

    Point mark() {
        marked = true;
        markedWritable |= !transaction.isReadOnly();
        if (transaction.hasStarted()) {
            noteStart();
        }
        int writes = redoLog.mark();
        return new Point(
                writes, readWriteSet.mark(), undos.size(), engine.settings().mark());
    }

    /** Whether going back could make a read-only transaction writable again. */
    boolean hasWritablePoint() {
        return markedWritable;
    }

    /** These cannot be asked once an error has invalidated the transaction. */
    void noteStart() {
        if (marked && start == null) {
            Connection connection = engine.claim();
            String micros = connection
                    .rows("SELECT epoch_us(now())::VARCHAR")
                    .getFirst()
                    .getFirst();
            start = new Start(snapshot(), Long.parseLong(requireNonNull(micros)));
        }
    }

    private long snapshot() {
        return ConcurrentCommits.snapshotOf(
                engine.claim(), engine.shared().lake().alias());
    }

    void whenUndone(Runnable action) {
        undos.add(new Undo(action, false));
    }

    void releaseAtEnd(Runnable action) {
        undos.add(new Undo(action, true));
    }

    /** Reverts all that is not DuckDB's. */
    void revertSession(Point point) {
        undo(point.undos());
        engine.settings().revert(point.settings());
    }

    private void undo(int kept) {
        while (undos.size() > kept) {
            undos.removeLast().action().run();
        }
    }

    void rewind(Point point, boolean mayBeInvalid) {
        revertSession(point);
        mustRebuild |= redoLog.rewind(point.writes()) || (mayBeInvalid && !isEngineValid());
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
        String alias = engine.shared().lake().alias();
        if (redoLog.isEmpty()
                && engine.settings().get("transaction_isolation").startsWith("read ")
                && snapshot() != engine.aside(other -> ConcurrentCommits.snapshotOf(other, alias))) {
            marked = true;
            noteStart();
            rebuild();
        }
    }

    /** Whether {@link #startOver} would lose nothing. */
    public boolean canStartOver() {
        return !transaction.hasWritten()
                && redoLog.isEmpty()
                && transaction.status() != TransactionStatus.FAILED
                && (!transaction.hasStarted()
                        || engine.settings().get("transaction_isolation").startsWith("read "));
    }

    /** Takes back a statement that has failed, if {@link #canStartOver} was true before it. */
    public void startOver() {
        transaction.writeBuffer().discard();
        if (transaction.hasStarted()) {
            redoLog.rewind(0);
            transaction.restart();
        }
    }

    /** See {@link Transaction#revive}. */
    boolean revive() {
        if (isEngineValid()) {
            return false;
        }
        mustRebuild = true;
        transaction.restart();
        try {
            redoLog.requireRepeatable();
            redo();
        } catch (SqlException e) {
            LOG.debug("A failed row is looked for without the transaction's earlier writes", e);
            transaction.restart();
        }
        return true;
    }

    private boolean isEngineValid() {
        try {
            engine.claim().execute("SELECT 1");
            return true;
        } catch (EngineException | SqlException e) {
            return false;
        }
    }

    private void rebuild() {
        redoLog.requireRepeatable();
        engine.settings().pinSnapshot("");
        Connection connection = transaction.restart();
        Start first = start;
        if (first == null) {
            noteStart();
            return;
        }
        keepsTime = true;
        connection.execute(KEEP_TIME.formatted(first.micros()));
        String isolation = engine.settings().get("transaction_isolation");
        boolean keepsSnapshot = !isolation.startsWith("read ");
        long present = snapshot();
        if (keepsSnapshot || !redoLog.isEmpty()) {
            ConcurrentCommits others = new ConcurrentCommits(engine.shared().snapshots(), first.snapshot(), present);
            if (!others.changedNothing()) {
                others.followViews(connection, transaction.ranDdl());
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
            SqlException error = e instanceof EngineException raw ? EngineErrors.translate(raw) : (SqlException) e;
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

    void ended(boolean committed) {
        undos.removeIf(undo -> committed && !undo.alsoAtCommit());
        undo(0);
        redoLog.rewind(0);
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
