package io.lakegate.worker.remedy;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Delta timestamp is in UTC, but Spark stores it as INT96, which names no zone. DuckDB reads such a file in the
 * session's zone, so this takes each value back to the clock time that the file holds.
 */
final class ZonelessTimestamps {
    static final String ZONED = "TIMESTAMP WITH TIME ZONE";

    /** Reading every file's footer at each commit would make a large table slow for sessions in UTC too. */
    private static final int SAMPLE = 64;

    private static final Sql NAMES = Sql.of("__lakegate_zoneless");
    private static final Sql REFUSAL =
            Sql.of("error('this Delta table has a timestamp that can be read rightly only after SET TimeZone = UTC')");

    private ZonelessTimestamps() {}

    /** @param others the stored names, in lower case, of columns that are meant to have no zone */
    static boolean areIn(Connection connection, List<String> files, List<String> others) {
        int step = Math.ceilDiv(files.size(), SAMPLE);
        List<String> sample = IntStream.range(0, files.size())
                .filter(i -> i % step == 0)
                .mapToObj(files::get)
                .toList();
        Sql any = Sql.of("SELECT 1 FROM ($1) LIMIT 1", byFile(sample, others, "file"));
        return !sample.isEmpty() && connection.query(any).exists();
    }

    /** A query for each file that has such columns or fields, with their names. */
    static Sql byFile(List<String> files, List<String> others, String fileColumn) {
        return Sql.of("""
                SELECT file_name AS $1, list(lower(name)) AS $2 FROM parquet_schema($3)
                WHERE regexp_full_match(duckdb_type, 'TIMESTAMP(_.*)?') AND NOT list_contains($4, lower(name)) GROUP BY 1""", Sql.word(fileColumn), NAMES, DeltaSegment.list(files), list(others));
    }

    /** A time that the session's clocks skipped was read as the one after the change, and cannot be told from it. */
    static Sql corrected(Sql column, String storedName) {
        Sql byYesterday = Sql.of("($1 - INTERVAL 24 HOURS)::TIMESTAMP + INTERVAL 24 HOURS", column);
        return Sql.of("""
                CASE WHEN $2 IS NULL OR NOT list_contains($2, $3) THEN $1
                     WHEN $4 <> $1::TIMESTAMP AND ($4)::TIMESTAMPTZ = $1 THEN $5
                     ELSE make_timestamptz(epoch_us($1::TIMESTAMP)) END""", column, NAMES, Sql.literal(storedName), byYesterday, REFUSAL);
    }

    /** For a column with timestamps inside it. The names are those of the table's own columns. */
    static Sql refusedIfNested(Sql column, List<String> outerNames) {
        return Sql.of(
                "CASE WHEN NOT list_has_all($1, $2) THEN $3 ELSE $4 END", list(outerNames), NAMES, REFUSAL, column);
    }

    private static Sql list(List<String> names) {
        return Sql.of("([$1]::VARCHAR[])", Sql.list(names, Sql::literal));
    }
}
