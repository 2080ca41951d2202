package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.Authors;
import io.lakegate.worker.history.ChangeFeed;
import io.lakegate.worker.history.LakeViews;
import io.lakegate.worker.history.PointArguments;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.lex.MappedSql;
import java.util.Optional;

/** The last changes to a statement before DuckDB gets it: the session's snapshot, lakegate's views, the change feed, the author. */
public record LakeRewrites(SessionConnection engine, Transaction transaction, Metadata metadata, Analysis analysis) {
    /** Returns its argument if there is nothing to change, which keeps the positions of errors. */
    public MappedSql apply(MappedSql sql) {
        Optional<SnapshotPin> pin = engine.pin();
        String text = sql.text();
        transaction.effects().addedFiles().requireKept(analysis);
        if (analysis.has(Analysis.Trait.TIME_TRAVEL)) {
            text = PointArguments.deferred(text);
        }
        if (pin.isPresent()) {
            text = pin.get().apply(text);
        }
        if (mayMeetOwnChanges()) {
            transaction.effects().uncommitted().requireUntouched(text, engine.connection());
        }
        if (pin.isEmpty() && LakeViews.mayBeRead(analysis)) {
            text = LakeViews.expand(text, metadata, engine.connection());
        }
        if (analysis.calls(ChangeFeed.FUNCTIONS)) {
            text = ChangeFeed.expand(text, metadata.alias(), engine.connection());
        }
        return changed(sql, analysis.calls(LakeFunctions.COMMIT_MESSAGE) ? Authors.impose(text, engine.user()) : text);
    }

    /** For a statement that has NULL in the place of its parameters. */
    public MappedSql standIn(MappedSql sql) {
        return changed(
                sql, PointArguments.deferred(PointArguments.withPresent(sql.text(), metadata, engine.connection())));
    }

    /** Whether the changes depend on the present, and so must be made again for each run. */
    public boolean goStale() {
        return LakeViews.mayBeRead(analysis)
                || mayMeetOwnChanges()
                || (engine.ranDdl() && engine.snapshot().isPresent());
    }

    private boolean mayMeetOwnChanges() {
        return !transaction.effects().uncommitted().isEmpty()
                && (analysis.has(Analysis.Trait.TIME_TRAVEL)
                        || engine.snapshot().isPresent());
    }

    static MappedSql changed(MappedSql sql, String text) {
        return text.equals(sql.text())
                ? sql
                : new MappedSql.Builder(sql.clientText())
                        .add(text, sql.origin(0).orElse(0))
                        .build();
    }
}
