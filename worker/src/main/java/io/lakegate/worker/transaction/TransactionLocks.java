package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.worker.commit.UpdateQueues;
import io.lakegate.worker.lock.AdvisoryLocks;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.upkeep.OpenTransactions;
import io.lakegate.worker.upkeep.SmallFiles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a transaction holds against other transactions and against upkeep, until it ends. */
public final class TransactionLocks {
    private final SessionConnection engine;
    private final SessionReports reports;
    private final AdvisoryLocks advisoryLocks;
    private final UpdateQueues updates;
    private final OpenTransactions openTransactions;
    private final SmallFiles smallFiles;
    private final List<Runnable> admissions = new ArrayList<>();

    /** SQLite cannot commit a transaction that another commit has overtaken, so on it whole transactions take turns. */
    private final @Nullable Turn onlyWriter;

    private boolean holdsTurn;
    private UpdateQueues.@Nullable Place place;

    /** @param onlyWriter null if the catalog admits many writers */
    public TransactionLocks(
            SessionConnection engine,
            SessionReports reports,
            AdvisoryLocks advisoryLocks,
            UpdateQueues updates,
            OpenTransactions openTransactions,
            SmallFiles smallFiles,
            @Nullable Turn onlyWriter) {
        this.engine = engine;
        this.reports = reports;
        this.advisoryLocks = advisoryLocks;
        this.updates = updates;
        this.openTransactions = openTransactions;
        this.smallFiles = smallFiles;
        this.onlyWriter = onlyWriter;
    }

    /** Keeps CHECKPOINT from expiring what the transaction may read. Call it before it first touches the lake. */
    void keepSnapshots() {
        openTransactions.began(this);
    }

    /** Keeps small files from being merged under a transaction that may write. */
    void admitWriter() {
        admissions.add(smallFiles.admit());
    }

    /** Does nothing if the catalog admits many writers. */
    void takeTurnToWrite() {
        Turn turn = onlyWriter;
        if (turn != null && !holdsTurn) {
            reports.announce(SessionEvent.Progress.WAITING);
            advisoryLocks.awaitTurn(reports.pid(), () -> turn.take(engine.connection()));
            holdsTurn = true;
        }
    }

    boolean holdsTurn() {
        return holdsTurn;
    }

    void queueToUpdate(String table) {
        if (place == null && onlyWriter == null) {
            place = updates.join(table);
            place.await(engine.connection(), () -> reports.announce(SessionEvent.Progress.WAITING));
        }
    }

    /** A transaction that stalls loses its place in the queue. */
    void noteProgress() {
        if (place != null) {
            place.progress();
        }
    }

    void release() {
        openTransactions.ended(this);
        admissions.forEach(Runnable::run);
        admissions.clear();
        if (place != null) {
            updates.leave(place);
            place = null;
        }
        if (holdsTurn) {
            holdsTurn = false;
            requireNonNull(onlyWriter).release();
        }
    }
}
