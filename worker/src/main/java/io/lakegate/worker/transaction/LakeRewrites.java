package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.Authors;
import io.lakegate.worker.history.ChangeFeed;
import io.lakegate.worker.history.LakeViews;
import io.lakegate.worker.history.PointArguments;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.upkeep.Ownership;
import java.util.Optional;
import java.util.Set;

/** The last changes to a statement before DuckDB gets it: the session's snapshot, lakegate's views, the change feed, the author. */
public final class LakeRewrites {
    private final SessionEngine engine;
    private final Transaction transaction;
    private final boolean mentionsViews;
    private final boolean readsChanges;
    private final boolean setsMessage;
    private final boolean hasAtClause;
    private final Source source;

    public LakeRewrites(SessionEngine engine, Transaction transaction, Source source) {
        this.engine = engine;
        this.transaction = transaction;
        this.source = source;
        hasAtClause = !PointArguments.atClauses(source).isEmpty();
        mentionsViews = LakeViews.areMentioned(source);
        readsChanges = ChangeFeed.isMentioned(source);
        setsMessage = !LakeFunctions.calls(source, LakeFunctions.COMMIT_MESSAGE).isEmpty();
    }

    /** Returns its argument if there is nothing to change, which keeps the positions of errors. */
    public MappedSql apply(MappedSql sql) {
        Optional<SnapshotPin> pin = transaction.pin();
        String text = sql.text();
        transaction.addedFiles().requireKept(text);
        if (hasAtClause) {
            text = PointArguments.deferred(text);
        }
        if (pin.isPresent()) {
            text = pin.get().apply(text);
        }
        if (mayMeetOwnChanges()) {
            transaction.uncommitted().requireUntouched(text, engine.connection());
        }
        if (pin.isEmpty() && mentionsViews) {
            text = LakeViews.expand(text, engine.shared().snapshots(), engine.connection());
        }
        if (readsChanges) {
            text = ChangeFeed.expand(text, engine.shared().lake().alias(), engine.connection());
        }
        return changed(sql, setsMessage ? Authors.impose(text, engine.user()) : text);
    }

    /** Before a client's own call of DuckLake's upkeep, which must not delete another catalog's files. */
    public void requireMayMaintain(StatementKind kind) {
        boolean deletesOrphans = !LakeFunctions.calls(source, Set.of("ducklake_delete_orphaned_files"))
                .isEmpty();
        if (deletesOrphans
                || !LakeFunctions.calls(source, Set.of("ducklake_cleanup_old_files"))
                        .isEmpty()) {
            Lake lake = engine.shared().lake();
            new Ownership(transaction.prepareToRun(kind), lake.alias(), lake.upkeepPlan())
                    .requireMayDelete(deletesOrphans);
        }
    }

    /** For a statement that has NULL in the place of its parameters. */
    public MappedSql standIn(MappedSql sql) {
        return changed(sql, standIn(sql.text()));
    }

    String standIn(String sql) {
        return PointArguments.deferred(
                PointArguments.withPresent(sql, engine.shared().snapshots(), engine.connection()));
    }

    /** Whether the changes depend on the present, and so must be made again for each run. */
    public boolean goStale() {
        return mentionsViews
                || mayMeetOwnChanges()
                || (transaction.ranDdl() && engine.snapshot().isPresent());
    }

    private boolean mayMeetOwnChanges() {
        return !transaction.uncommitted().isEmpty()
                && (hasAtClause || engine.snapshot().isPresent());
    }

    /** For a statement that writes. In a session that reads a snapshot, that can only be to a temporary table. */
    public void ran() {
        if (engine.snapshot().isEmpty()) {
            transaction.uncommitted().add(source);
        }
    }

    private static MappedSql changed(MappedSql sql, String text) {
        return text.equals(sql.text())
                ? sql
                : new MappedSql.Builder(sql.clientText())
                        .add(text, sql.origin(0).orElse(0))
                        .build();
    }
}
