package io.lakegate.worker.lake;

import static io.lakegate.config.SqlText.globEscaped;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** A Delta table's log in an object store. */
record StoredDeltaLog(String location, String folder, String origin, String newest) implements DeltaLog {
    /** The tables under a URL, by name. A URL that is itself a table is called {@code ownName}. */
    static Map<String, DeltaLog> under(Connection connection, String root, String ownName) {
        Rows logs = ends(connection, root);
        boolean isOwn = !logs.isEmpty();
        if (!isOwn) {
            logs = ends(connection, root + "*/");
        }
        Map<String, String> times = times(connection, logs);
        Map<String, DeltaLog> found = new TreeMap<>();
        for (Row log : logs) {
            String oldest = log.text(0);
            String name = isOwn ? ownName : oldest.substring(root.length(), oldest.indexOf('/', root.length()));
            // The log's reader takes this as a URL, where a % or # in the name would mean something.
            String location =
                    isOwn ? root : root + URLEncoder.encode(name, UTF_8).replace("+", "%20") + "/";
            String folder = isOwn ? root : root + name + "/";
            found.put(name, new StoredDeltaLog(location, folder, origin(log, times), log.text(1)));
        }
        return found;
    }

    /** Whether a new look gives the same. It takes two requests: one lists the log, and one dates its oldest commit. */
    boolean isCurrent(Connection connection) {
        Rows logs = ends(connection, globEscaped(folder));
        return logs.size() == 1
                && logs.getFirst().text(1).equals(newest)
                && origin(logs.getFirst(), times(connection, logs)).equals(origin);
    }

    private static String origin(Row log, Map<String, String> times) {
        return log.text(0) + " " + times.get(log.text(0));
    }

    /** The oldest and the newest commit of each table. */
    private static Rows ends(Connection connection, String tables) {
        return connection.query("""
                SELECT min(file), max(file) FROM glob($1)
                WHERE regexp_matches(file, '/[0-9]{20}[.]json$') GROUP BY file[:-26]""", Sql.literal(tables + FOLDER + "/*.json"));
    }

    private static Map<String, String> times(Connection connection, Rows logs) {
        Map<String, String> times = new HashMap<>();
        if (!logs.isEmpty()) {
            Sql files = Sql.list(logs, log -> Sql.literal(globEscaped(log.text(0))));
            connection
                    .query("SELECT filename, concat(last_modified, ' ', size) FROM read_blob([$1])", files)
                    .forEach(row -> times.put(row.text(0), row.text(1)));
        }
        return times;
    }
}
