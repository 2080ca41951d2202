package io.lakegate.worker.remedy;

import static io.lakegate.config.SqlText.globEscaped;
import static io.lakegate.config.SqlText.literal;

import io.lakegate.worker.engine.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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
        String pattern = globEscaped(folder) + "_delta_log/**";
        return of(connection.rows("SELECT file FROM glob($1) ORDER BY file", pattern).stream()
                .map(row -> String.valueOf(row.getFirst()))
                .toList());
    }

    static DeltaSegment of(List<String> listing) {
        List<String> files = new ArrayList<>();
        List<String> parts = new ArrayList<>();
        List<String> sidecars = new ArrayList<>();
        long version = -1;
        for (String file : listing) {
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
    String actions(String kind) {
        List<String> queries = new ArrayList<>();
        List<String> json =
                files.stream().filter(file -> file.endsWith(".json")).toList();
        List<String> parquet = files.stream()
                .filter(file -> file.endsWith(".parquet") && (kind.equals("add") || !file.contains("/_sidecars/")))
                .toList();
        if (!json.isEmpty()) {
            queries.add(
                    "SELECT json -> %s AS action, filename AS place FROM read_ndjson_objects(%s, filename = true, hive_partitioning = false)"
                            .formatted(literal(kind), list(json)));
        }
        if (!parquet.isEmpty()) {
            String fields = kind.equals("add") ? "{path: add.path, partitionValues: add.partitionValues}" : kind;
            queries.add(
                    ("SELECT to_json(%s) AS action, '' AS place FROM read_parquet(%s, union_by_name = true, hive_partitioning = false)"
                                    + " WHERE %s IS NOT NULL")
                            .formatted(fields, list(parquet), kind));
        }
        return "SELECT * FROM (%s) WHERE action IS NOT NULL".formatted(String.join(" UNION ALL ", queries));
    }

    /** These very files, for a function that takes patterns. */
    static String list(List<String> paths) {
        return paths.stream().map(path -> literal(globEscaped(path))).collect(Collectors.joining(", ", "[", "]"));
    }
}
