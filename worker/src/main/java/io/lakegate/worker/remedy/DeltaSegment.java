package io.lakegate.worker.remedy;

import static io.lakegate.config.SqlText.globEscaped;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files of a Delta log that make up its newest version: the last whole checkpoint, and the commits after it.
 *
 * @param files their paths, the oldest first
 */
record DeltaSegment(long version, List<String> files) {
    private static final Pattern LOG_FILE = Pattern.compile(
            "/(\\d{20})(?:(\\.checkpoint)(?:\\.\\d{10}\\.(\\d{10})|\\.[\\w-]{36})?)?\\.(?:json|parquet)$");

    /** The folder is the table's, with a final slash. */
    static DeltaSegment newest(Connection connection, String folder) {
        Sql pattern = Sql.literal(globEscaped(folder) + "_delta_log/**");
        Rows listing = connection.query("SELECT file FROM glob($1) ORDER BY file", pattern);
        List<String> files = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        List<String> sidecars = new ArrayList<>();
        long version = -1;
        for (String file : listing.texts()) {
            Matcher name = LOG_FILE.matcher(file);
            if (file.matches(".*/_delta_log/_sidecars/[^/.][^/]*\\.parquet")) {
                sidecars.add(file);
            } else if (name.find() && file.startsWith("_delta_log", name.start() - "_delta_log".length())) {
                if (Long.parseLong(name.group(1)) != version) {
                    version = Long.parseLong(name.group(1));
                    parts.clear();
                }
                if (name.group(2) == null) {
                    files.add(file);
                } else if (parts.add(file)
                        && (name.group(3) == null || Integer.parseInt(name.group(3)) == parts.size())) {
                    files = new ArrayList<>(parts);
                }
            }
        }
        files.addAll(0, sidecars);
        return new DeltaSegment(version, files);
    }

    /** A query for the actions of one kind: each as JSON in {@code action}, with a {@code place} that grows with time. */
    Sql actions(String kind) {
        List<Sql> queries = new ArrayList<>();
        List<String> json =
                files.stream().filter(file -> file.endsWith(".json")).toList();
        List<String> parquet = files.stream()
                .filter(file -> file.endsWith(".parquet") && (kind.equals("add") || !file.contains("/_sidecars/")))
                .toList();
        if (!json.isEmpty()) {
            queries.add(Sql.of(
                    "SELECT json -> $1 AS action, filename AS place FROM read_ndjson_objects($2, filename = true, hive_partitioning = false)",
                    Sql.literal(kind),
                    list(json)));
        }
        if (!parquet.isEmpty()) {
            Sql fields = kind.equals("add")
                    ? Sql.of("{path: add.path, partitionValues: add.partitionValues}")
                    : Sql.word(kind);
            queries.add(Sql.of("""
                    SELECT to_json($1) AS action, '' AS place
                    FROM read_parquet($2, union_by_name = true, hive_partitioning = false) WHERE $3 IS NOT NULL""", fields, list(parquet), Sql.word(kind)));
        }
        return Sql.of("SELECT * FROM ($1) WHERE action IS NOT NULL", Sql.join(" UNION ALL ", queries));
    }

    /** These very files, for a function that takes patterns. */
    static Sql list(List<String> paths) {
        return Sql.of("[$1]", Sql.list(paths, path -> Sql.literal(globEscaped(path))));
    }
}
