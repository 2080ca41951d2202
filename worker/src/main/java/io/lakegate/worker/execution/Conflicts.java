package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.history.Footprint;
import io.lakegate.worker.history.OtherCommits;
import io.lakegate.worker.remedy.CommitChecks;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the conflicts that DuckLake misses. */
final class Conflicts {
    private static final Pattern REMOVES_ROWS =
            Pattern.compile("(?i)\\s*(?:DELETE|UPDATE|MERGE|TRUNCATE|DROP TABLE|WITH|EXPLAIN)\\b");

    private final SharedLake shared;
    private final Footprint footprint;
    private final Map<Long, String> guarded = new HashMap<>();
    private boolean removesRows;

    Conflicts(SharedLake shared, Footprint footprint) {
        this.shared = shared;
        this.footprint = footprint;
    }

    void ran(String sql) {
        removesRows = removesRows || REMOVES_ROWS.matcher(sql).lookingAt();
    }

    /** For a table that has been copied or checked as a whole. It goes by id, as it may be renamed on the way. */
    void guard(long table, String name) {
        guarded.put(table, name);
    }

    void clear() {
        guarded.clear();
        removesRows = false;
    }

    /** Runs the commit unless it would undo another's. */
    void commit(Connection connection, Changes changes, Runnable commit) {
        long snapshot = OtherCommits.snapshotOf(connection, shared.lake().alias());
        connection.note(new CommitChecks.Writes(snapshot));
        if (!removesRows && guarded.isEmpty() && !changes.hasKeys()) {
            commit.run();
            return;
        }
        boolean overtaken = shared.turns().exclusively(connection, () -> {
            OtherCommits others = new OtherCommits(shared.snapshots(), snapshot, Long.MAX_VALUE);
            others.conflictWith(footprint)
                    .or(() -> guarded.keySet().stream()
                            .filter(others::changed)
                            .map(guarded::get)
                            .findFirst())
                    .ifPresent(name -> {
                        throw concurrentUpdate(name);
                    });
            changes.requireKeysFree(others);
            commit.run();
            return !others.isEmpty();
        });
        if (removesRows) {
            shared.checkpoint().deletes().afterCommit(snapshot, overtaken);
        }
    }

    static SqlException concurrentUpdate(String table) {
        return CommitChecks.tryAgain("Another transaction has changed \"%s\".".formatted(table));
    }
}
