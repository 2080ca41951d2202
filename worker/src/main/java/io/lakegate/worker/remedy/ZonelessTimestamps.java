package io.lakegate.worker.remedy;

import static io.lakegate.config.SqlText.literal;

import io.lakegate.config.SqlText;
import io.lakegate.worker.engine.Connection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A Delta timestamp is in UTC, but Spark stores it as INT96, which names no zone. DuckDB reads such a file in the
 * session's zone, so this takes each value back to the clock time that the file holds.
 */
final class ZonelessTimestamps {
    static final String ZONED = "TIMESTAMP WITH TIME ZONE";

    /** Reading every file's footer at each commit would make a large table slow for sessions in UTC too. */
    private static final int SAMPLE = 64;

    private static final String NAMES = "__lakegate_zoneless";
    private static final String REFUSAL =
            "error('this Delta table has a timestamp that can be read rightly only after SET TimeZone = UTC')";

    private ZonelessTimestamps() {}

    /** @param others the stored names, in lower case, of columns that are meant to have no zone */
    static boolean areIn(Connection connection, List<String> files, List<String> others) {
        int step = Math.ceilDiv(files.size(), SAMPLE);
        List<String> sample = IntStream.range(0, files.size())
                .filter(i -> i % step == 0)
                .mapToObj(files::get)
                .toList();
        return !sample.isEmpty()
                && !connection
                        .rows("SELECT '' FROM (%s) LIMIT 1".formatted(byFile(sample, others, "file")))
                        .isEmpty();
    }

    /** A query for each file that has such columns or fields, with their names. */
    static String byFile(List<String> files, List<String> others, String fileColumn) {
        return """
                SELECT file_name AS %s, list(lower(name)) AS %s FROM parquet_schema(%s)
                WHERE regexp_full_match(duckdb_type, 'TIMESTAMP(_.*)?') AND NOT list_contains(%s, lower(name)) GROUP BY 1""".formatted(fileColumn, NAMES, DeltaSegment.list(files), list(others));
    }

    /**
     * A time that the session's clocks skipped was read as the one after the change, and cannot be told from it.
     *
     * @param column its name in SQL
     */
    static String corrected(String column, String storedName) {
        return """
                CASE WHEN %2$s IS NULL OR NOT list_contains(%2$s, %3$s) THEN %1$s
                     WHEN %4$s <> %1$s::TIMESTAMP AND (%4$s)::TIMESTAMPTZ = %1$s THEN %5$s
                     ELSE make_timestamptz(epoch_us(%1$s::TIMESTAMP)) END""".formatted(
                        column,
                        NAMES,
                        literal(storedName),
                        "(%s - INTERVAL 24 HOURS)::TIMESTAMP + INTERVAL 24 HOURS".formatted(column),
                        REFUSAL);
    }

    /** For a column with timestamps inside it. The names are those of the table's own columns. */
    static String refusedIfNested(String column, List<String> outerNames) {
        return "CASE WHEN NOT list_has_all(%s, %s) THEN %s ELSE %s END"
                .formatted(list(outerNames), NAMES, REFUSAL, column);
    }

    private static String list(List<String> names) {
        return names.stream().map(SqlText::literal).collect(Collectors.joining(", ", "([", "]::VARCHAR[])"));
    }
}
