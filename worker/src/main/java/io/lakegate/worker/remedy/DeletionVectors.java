package io.lakegate.worker.remedy;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker from writing deletion vectors. Each replaces the one before, and old snapshots then lose their deletes
 * (duckdb/ducklake#1072).
 *
 * <p>DuckLake reads a lake's options once. Setting one changes that copy, which a rollback leaves as it is. So the worker
 * can ignore an option and leave it stored for whoever set it.
 */
public record DeletionVectors(Connection connection, String alias) {
    private static final String SCOPES = """
            SELECT scope, scope_entry FROM ducklake_options($1) WHERE option_name = 'write_deletion_vectors'
            AND value = 'true' AND (scope = 'GLOBAL' OR scope_entry IS NOT NULL)""";
    private static final String TABLES = """
            SELECT schema_name, table_name FROM duckdb_tables()
            WHERE database_name = $1 AND schema_name || '.' || table_name = $2""";
    private static final String TURN_OFF = """
            SELECT count(*)::VARCHAR
            FROM ducklake_set_option($1, 'write_deletion_vectors', false, schema => $2, table_name => $3)""";

    /** On a connection that has no transaction open. */
    public void ignoreStored() {
        String writable = "SELECT 'yes' FROM duckdb_databases() WHERE database_name = $1 AND NOT readonly";
        if (scopes().isEmpty() || connection.rows(writable, alias).isEmpty()) {
            return;
        }
        connection.execute("BEGIN");
        try {
            turnOff();
        } finally {
            connection.execute("ROLLBACK");
        }
    }

    /** Runs work that sets options, in the open transaction. If this throws, the caller must roll back. */
    public void refuseIn(Runnable work) {
        List<List<@Nullable String>> before = scopes();
        work.run();
        if (!before.containsAll(scopes())) {
            turnOff();
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "write_deletion_vectors cannot be turned on")
                    .withDetail("With it, this DuckLake loses the deletes of older snapshots.");
        }
    }

    private List<List<@Nullable String>> scopes() {
        return connection.rows(SCOPES, alias);
    }

    private void turnOff() {
        for (List<@Nullable String> scope : scopes()) {
            String name = scope.getLast();
            if (name == null || "SCHEMA".equals(scope.getFirst())) {
                connection.rows(TURN_OFF, alias, name == null ? "" : name, "");
            } else {
                connection
                        .rows(TABLES, alias, name)
                        .forEach(table -> connection.rows(
                                TURN_OFF, alias, requireNonNull(table.getFirst()), requireNonNull(table.getLast())));
            }
        }
    }
}
