package io.lakegate.worker.lake;

import static io.lakegate.config.SqlText.globEscaped;
import static io.lakegate.config.SqlText.literal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.worker.engine.Connection;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A Delta table's log in an object store. */
record StoredDeltaLog(String location, String folder, String origin, String newest) implements DeltaLog {
    /** The tables under a URL, by name. A URL that is itself a table is called {@code ownName}. */
    static Map<String, DeltaLog> under(Connection connection, String root, String ownName) {
        List<List<@Nullable String>> logs = ends(connection, root);
        boolean isOwn = !logs.isEmpty();
        if (!isOwn) {
            logs = ends(connection, root + "*/");
        }
        Map<String, String> times = times(connection, logs);
        Map<String, DeltaLog> found = new TreeMap<>();
        for (List<@Nullable String> log : logs) {
            String oldest = requireNonNull(log.get(0));
            String name = isOwn ? ownName : oldest.substring(root.length(), oldest.indexOf('/', root.length()));
            // The log's reader takes this as a URL, where a % or # in the name would mean something.
            String location =
                    isOwn ? root : root + URLEncoder.encode(name, UTF_8).replace("+", "%20") + "/";
            found.put(
                    name,
                    new StoredDeltaLog(
                            location,
                            isOwn ? root : root + name + "/",
                            oldest + " " + times.get(oldest),
                            requireNonNull(log.get(1))));
        }
        return found;
    }

    /** The oldest and the newest commit of each table. */
    private static List<List<@Nullable String>> ends(Connection connection, String tables) {
        return connection.rows("""
                SELECT min(file), max(file) FROM glob(%s)
                WHERE regexp_matches(file, '/[0-9]{20}[.]json$') GROUP BY file[:-26]""".formatted(literal(tables + FOLDER + "/*.json")));
    }

    private static Map<String, String> times(Connection connection, List<List<@Nullable String>> logs) {
        Map<String, String> times = new HashMap<>();
        if (!logs.isEmpty()) {
            String files = logs.stream()
                    .map(log -> literal(globEscaped(requireNonNull(log.get(0)))))
                    .collect(joining(", "));
            connection
                    .rows("SELECT filename, concat(last_modified, ' ', size) FROM read_blob([%s])".formatted(files))
                    .forEach(row -> times.put(row.get(0), row.get(1)));
        }
        return times;
    }
}
