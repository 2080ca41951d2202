package io.lakegate.worker.remedy;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives a commit memory that no other statement has used up. DuckDB can crash if it runs out while it updates a catalog
 * file. It has one limit for all, so that is raised while a commit runs.
 *
 * <p>A query that passes the usual limit meanwhile keeps it from being lowered. The limit then goes as low as it can,
 * which that query soon reaches, and the next commit waits until it has failed.
 */
final class CommitHeadroom {
    /** A query can take 2 MB a millisecond, and must not get through this before the commit ends. */
    private static final long LEAST = 384L << 20;

    private static final int WAITS = 400;
    private static final Duration WAIT = Duration.ofMillis(5);

    private final Database database;
    private final long limit;
    private boolean isRaised;

    CommitHeadroom(Database database, long limit) {
        this.database = database;
        this.limit = limit;
    }

    /** The caller holds the commit lock. */
    void around(Runnable commit) {
        if (!isRaised && limit >= LEAST && !Connection.anyIsRunning()) {
            commit.run();
            return;
        }
        try (Connection setting = database.connect()) {
            // A query that has outlasted one wait is not growing, and is not waited for again.
            int waits = isRaised ? 0 : WAITS;
            raise(setting);
            try {
                commit.run();
            } finally {
                isRaised = !lower(setting);
                for (; isRaised && waits > 0; waits--) {
                    LockSupport.parkNanos(WAIT.toNanos());
                    isRaised = !lower(setting);
                }
            }
        }
    }

    /** The SET itself needs a little memory, which a query that has taken it all gives back as it fails. */
    private void raise(Connection connection) {
        for (int left = WAITS; left > 0 && !set(connection, limit + headroom()); left--) {
            LockSupport.parkNanos(WAIT.toNanos());
        }
    }

    private long headroom() {
        return Math.max(LEAST, limit / 8);
    }

    /** Returns whether it is back at the usual limit. */
    private boolean lower(Connection connection) {
        long extra = 0;
        while (extra < headroom() && !set(connection, limit + extra)) {
            extra = Math.max(headroom() / 16, 2 * extra);
        }
        return extra == 0;
    }

    private static boolean set(Connection connection, long bytes) {
        try {
            connection.execute("SET memory_limit = '$1B'", Sql.number(bytes));
            return true;
        } catch (EngineException inUse) {
            return false;
        }
    }
}
