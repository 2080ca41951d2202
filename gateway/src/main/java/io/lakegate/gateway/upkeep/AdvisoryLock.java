package io.lakegate.gateway.upkeep;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** What one gateway at a time does for a lake. A lock lasts for its transaction, which also holds through PgBouncer. */
enum AdvisoryLock {
    /** "LKGU". Every release must use the same keys. */
    CHECKPOINT(0x4C4B4755),
    /** "LKGI". */
    INDEXES(0x4C4B4749);

    private final int key;

    AdvisoryLock(int key) {
        this.key = key;
    }

    boolean tryTake(Connection connection, String schema) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet taken = statement.executeQuery(
                        "SELECT pg_catalog.pg_try_advisory_xact_lock(%d, %d)".formatted(key, schema.hashCode()))) {
            return taken.next() && taken.getBoolean(1);
        }
    }

    /**
     * For a holder that is about to sit idle. Its last query's portal keeps a snapshot until another statement replaces
     * it, and CREATE INDEX CONCURRENTLY and VACUUM both wait for snapshots.
     */
    static void dropSnapshot(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
        }
    }
}
