package io.lakegate.worker.remedy;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;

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
            SELECT count(*)
            FROM ducklake_set_option($1, 'write_deletion_vectors', false, schema => $2, table_name => $3)""";

    private static final String WRITABLE = "SELECT 1 FROM duckdb_databases() WHERE database_name = $1 AND NOT readonly";

    /** On a connection that has no transaction open. */
    public void ignoreStored() {

        if (scopes().isEmpty() || connection.query(WRITABLE, Sql.literal(alias)).isEmpty()) {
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
        Rows before = scopes();
        work.run();
        if (!before.containsAll(scopes())) {
            turnOff();
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("write_deletion_vectors cannot be turned on")
                    .withDetail("With it, this DuckLake loses the deletes of older snapshots.");
        }
    }

    private Rows scopes() {
        return connection.query(SCOPES, Sql.literal(alias));
    }

    private void turnOff() {
        Sql lake = Sql.literal(alias);
        for (Row scope : scopes()) {
            Sql name = Sql.literal(scope.text(1));
            if (scope.isNull(1) || scope.text(0).equals("SCHEMA")) {
                connection.query(TURN_OFF, lake, name, Sql.literal(""));
            } else {
                for (Row table : connection.query(TABLES, lake, name)) {
                    connection.query(TURN_OFF, lake, Sql.literal(table.text(0)), Sql.literal(table.text(1)));
                }
            }
        }
    }
}
