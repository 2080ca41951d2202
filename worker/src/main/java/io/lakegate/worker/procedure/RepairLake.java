package io.lakegate.worker.procedure;

import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.worker.cache.ResultCache;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.upkeep.OpeningRepairs;
import io.lakegate.worker.upkeep.Repairs;
import java.util.function.Consumer;

/** The procedures that mend the lake's metadata. Each commits by itself, outside the session's transaction. */
public record RepairLake(
        SessionConnection engine,
        SessionReports reports,
        Lake lake,
        CommitLock commitLock,
        OpeningRepairs opening,
        ResultCache results) {
    void apply(Consumer<Repairs> remedy) {
        engine.aside(other -> commitLock.exclusively(other, () -> {
            reports.announce(SessionEvent.Progress.COMMITTING);
            remedy.accept(new Repairs(other, lake.alias(), lake.upkeepPlan()));
            results.clear();
            return true;
        }));
    }

    void bounds() {
        engine.aside(other -> {
            opening.all(other);
            results.clear();
            return true;
        });
    }
}
