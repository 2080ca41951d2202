package io.lakegate.worker.lake;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.UUID;

/** Does in an object store what a lake would, in a folder that nothing else uses. DuckDB must not be locked yet. */
public final class StoreProbe {
    private final Connection connection;
    private final String folder;
    private String step = "list";

    private StoreProbe(Connection connection, String folder) {
        this.connection = connection;
        this.folder = folder;
    }

    /**
     * Gives nothing if all went well. Otherwise it gives the step that failed (secret, list, write, read or delete),
     * and DuckDB's message.
     */
    public static List<String> run(Connection connection, String type, String url, boolean writes) {
        Rows secrets = connection.query("SELECT name FROM which_secret($1, $2)", Sql.literal(url), Sql.literal(type));
        if (secrets.isEmpty()) {
            return List.of("secret", "");
        }
        if (!type.equals("azure")) {
            connection.execute("SET GLOBAL http_retries = 1; SET GLOBAL http_timeout = 5");
        }
        StoreProbe probe = new StoreProbe(connection, url + "lakegate-check-" + UUID.randomUUID() + "/");
        try {
            probe.isEmpty();
            return writes && !probe.writeAndDelete() ? List.of("delete", probe.folder + " is left behind") : List.of();
        } catch (EngineException e) {
            return List.of(probe.step, e.getMessage());
        }
    }

    private boolean isEmpty() {
        Sql everything = Sql.literal(folder + "**");
        return connection.query("SELECT file FROM glob($1)", everything).isEmpty();
    }

    /** SQL cannot delete a file, but a lake deletes those of a transaction that is rolled back. */
    private boolean writeAndDelete() {
        step = "write";
        connection.execute(
                "ATTACH 'ducklake::memory:' AS __probe (DATA_PATH $1, DATA_INLINING_ROW_LIMIT 0); BEGIN",
                Sql.literal(folder));
        try {
            connection.execute("CREATE TABLE __probe.probe AS SELECT 'probe' AS word");
            step = "read";
            connection.execute("SELECT word FROM __probe.probe");
            step = "delete";
        } finally {
            connection.execute("ROLLBACK; DETACH __probe");
        }
        return isEmpty();
    }
}
