package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.history.Footprint;
import io.lakegate.worker.history.OtherCommits;
import io.lakegate.worker.write.CommitTurns;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the conflicts that DuckLake misses, and tells a commit that lost from one whose outcome is unknown. */
final class Conflicts {
    private static final Pattern REMOVES_ROWS =
            Pattern.compile("(?i)\\s*(?:DELETE|UPDATE|MERGE|TRUNCATE|DROP TABLE|WITH|EXPLAIN)\\b");

    /**
     * The catalog got the COMMIT, or may have, and gave no answer; or it is a file, and failed just afterwards. A failed
     * ROLLBACK hides whatever led to it, which may have been such a COMMIT.
     */
    private static final Pattern UNANSWERED =
            Pattern.compile("Failed to execute query \"(?:COMMIT|ROLLBACK\")|COMMIT succeeded");

    /** DuckDB has given up at some point of the commit. */
    private static final Set<String> STOPPED = Set.of("FATAL", "INTERNAL");

    private static final Pattern LOST = Pattern.compile("Transaction conflict - |write-write conflict|Conflict on "
            + "|could not serialize access|deadlock detected|database is locked|violates (?:primary key|unique)");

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
        if (!removesRows && guarded.isEmpty() && !changes.hasKeys()) {
            commit.run();
            return;
        }
        long snapshot = OtherCommits.snapshotOf(connection, shared.lake().alias());
        shared.turns().exclusively(connection, () -> {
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
            return true;
        });
    }

    static SqlException concurrentUpdate(String table) {
        return new SqlException(SqlState.SERIALIZATION_FAILURE, "could not serialize access due to concurrent update")
                .withDetail("Another transaction has changed \"%s\".".formatted(table));
    }

    /** For an error from a commit of writes. Only a commit that surely did not happen may be 40001, and be retried. */
    static SqlException explain(EngineException error) {
        String text = error.getMessage();
        boolean lost = LOST.matcher(text).find();
        if (STOPPED.contains(error.type()) || (!lost && UNANSWERED.matcher(text).find())) {
            return CommitTurns.unknownOutcome(EngineErrors.translate(error).getMessage(), error);
        }
        SqlException translated = EngineErrors.translate(error);
        return lost && translated.state() != SqlState.SERIALIZATION_FAILURE
                ? new SqlException(
                        SqlState.SERIALIZATION_FAILURE, "could not serialize access due to concurrent update", error)
                : translated;
    }
}
