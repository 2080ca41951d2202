package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.MovingSnapshot;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.transaction.TransactionState.Stage;
import io.lakegate.worker.upkeep.StartLocks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides when the snapshot of a session's transaction moves on. That is what its isolation level comes to. */
public final class TransactionSnapshot {
    private static final Duration SHORT_TRANSACTION = Duration.ofSeconds(1);

    private final SessionConnection engine;
    private final TransactionState state;
    private final TransactionEffects effects;
    private final Lake lake;

    private final LockOwner locks;

    private @Nullable MovingSnapshot moving;
    private boolean due;

    /** Whether a statement has ended since DuckDB's transaction began. */
    private boolean used;

    private boolean broken;
    private Instant start = Instant.EPOCH;
    private @Nullable Lock startLock;

    /** It shows the commits of all who had released their locks by this moment. */
    private long takenAt;

    public TransactionSnapshot(
            SessionConnection engine, TransactionState state, TransactionEffects effects, Lake lake, LockOwner locks) {

        this.locks = locks;
        this.engine = engine;
        this.state = state;
        this.effects = effects;
        this.lake = lake;
    }

    String alias() {
        return lake.alias();
    }

    public boolean isReadCommitted() {
        return engine.settings().get("transaction_isolation").startsWith("read ");
    }

    /** Whether what it has read must still be so when it commits. */
    boolean hasSerializableReads() {
        return effects.readWriteSet().hasReads()
                && engine.settings().get("transaction_isolation").equals("serializable");
    }

    /** After DuckDB's BEGIN. */
    void began() {
        start = Instant.now();
        takenAt = locks.now();
        moving = new MovingSnapshot(lake, engine.connection());
        due = false;
        broken = false;
        if (!isReadCommitted()) {
            moving.id();
        }
    }

    void ended() {
        if (startLock != null) {
            locks.releaseByName(List.of(startLock));
            startLock = null;
        }
        moving = null;
        used = false;
    }

    /** When DuckDB's transaction began, if one is open. */
    public Instant startOrNow() {
        return state.hasStarted() ? start : Instant.now();
    }

    MovingSnapshot moving() {
        return requireNonNull(moving);
    }

    /** The commits after that snapshot, up to this one. */
    public ConcurrentCommits since(long earlier) {
        return moving().since(earlier);
    }

    /** The commits after this snapshot. */
    public ConcurrentCommits later() {
        return moving().later();
    }

    /** Whether an attempt to move it has failed, which DuckDB's transaction may not have survived. */
    boolean isBroken() {
        return broken;
    }

    public long id() {
        engine.claim();
        return moving().id();
    }

    /** For locks that have just been granted: whether it may lack the commit of one who had them before. */
    boolean mayPredateHolderOf(List<Lock> granted) {
        return locks.wereHeldSince(takenAt, granted);
    }

    void statementBegins() {
        engine.catalog().forgetLook();
        due = true;
    }

    void statementEnded() {
        used = state.hasStarted();
    }

    /** The first call in a statement takes that statement's snapshot. */
    void moveIfDue() {
        if (due && !JavaFunctions.isCalled()) {
            due = false;
            catchUp();
        }
    }

    /** Shows the transaction all that has been committed, if it may see that. Returns whether it does. */
    public boolean catchUp() {
        if (!state.hasStarted()) {
            engine.catalog().snapshotMoved();
            return true;
        }
        return isReadCommitted() && move();
    }

    /** For a first statement that has got a table's lock, and must see the table as the last holder has left it. */
    boolean catchUpIfUnused() {
        return (state.hasStarted() && !used && !effects.readWriteSet().hasReads()) ? move() : catchUp();
    }

    /** Whatever the isolation level. */
    boolean move() {
        if (effects.redoLog().isRedoing()) {
            return true;
        }
        engine.claim();
        announceStart();
        var before = moving().position();
        long now = locks.now();
        broken = true;
        boolean isNewest = effects.conflicts().catchUp(moving());
        broken = false;
        takenAt = isNewest ? now : takenAt;
        var after = moving().position();
        if (!after.equals(before)) {
            engine.catalog().snapshotMoved();
        }
        if (!after.map(Snapshot::schemaVersion).equals(before.map(Snapshot::schemaVersion))) {
            engine.schemasChanged();
        }
        return isNewest;
    }

    /** Keeps another worker's CHECKPOINT from taking the files that DuckDB has written for orphans. */
    private void announceStart() {
        if (startLock == null
                && state.hasReached(Stage.WRITING)
                && lake.hasCatalogServer()
                && start.plus(SHORT_TRANSACTION).isBefore(Instant.now())) {
            Lock lock = StartLocks.of(start);
            locks.lockByName(lock);
            startLock = lock;
        }
    }

    /** For a redo. It leaves the snapshot where it is if that one cannot be had, and then returns false. */
    boolean returnTo(Snapshot position) {
        engine.claim();
        engine.catalog().snapshotMoved();
        engine.schemasChanged();
        takenAt = -1;
        return moving().returnTo(position);
    }

    Optional<Snapshot> position() {
        return Optional.ofNullable(moving).flatMap(MovingSnapshot::position);
    }

    /** Under the commit lock, this shows that the transaction could as well have run whole at this moment. */
    void requireReadsUnchanged(long since) {
        ConcurrentCommits others = new ConcurrentCommits(lake.metadata(), since, Long.MAX_VALUE);
        if (!others.changedNothing()) {
            others.followViews(engine.claim(), engine.ranDdl());
            others.changedUnder(effects.readWriteSet()).ifPresent(name -> {
                throw SqlState.SERIALIZATION_FAILURE
                        .error("could not serialize access due to read/write dependencies among transactions")
                        .withDetail("Another transaction has changed \"%s\".".formatted(name))
                        .withHint("The transaction might succeed if retried.");
            });
        }
    }
}
