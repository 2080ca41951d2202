package io.lakegate.worker.procedure;

import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.upkeep.OpeningRepairs;
import io.lakegate.worker.upkeep.Repairs;
import java.util.function.Consumer;

/** The procedures that mend the lake's metadata. Each commits by itself, outside the session's transaction. */
public record RepairLake(StatementContext context, SessionReports reports, CommitLock lock, OpeningRepairs opening) {
    void apply(Consumer<Repairs> remedy) {
        Lake lake = context.lake();
        context.engine()
                .aside(other -> lock.exclusively(other, () -> {
                    reports.announce(SessionEvent.Progress.COMMITTING);
                    remedy.accept(new Repairs(other, lake.alias(), lake.upkeepPlan()));
                    context.lake().head().forget();
                    return true;
                }));
    }

    void bounds() {
        context.engine().aside(other -> {
            opening.all(other);
            context.lake().head().forget();
            return true;
        });
    }
}
