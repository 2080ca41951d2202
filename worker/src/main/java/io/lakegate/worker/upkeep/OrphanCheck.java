package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * DuckLake takes every Parquet file under the data path for an orphan unless the catalog has the very same text for its
 * path (duckdb/ducklake#1105). This looks for signs that some of them are in use.
 */
final class OrphanCheck {
    /** Below the data path, a lake's own file is at most in a schema's, a table's and its partitions' folders. */
    private static final String OWN_DEPTH = "([^/]*/){0,2}([^/]*=[^/]*/)*[^/]*";

    private OrphanCheck() {}

    static Optional<String> doubt(LakeConnection lake, DataPath path) {
        Optional<String> spelling = path.otherSpelling();
        if (spelling.isPresent()) {
            return spelling.map(
                    file -> "the store spells the data path %s in another way, as in %s".formatted(path.root(), file));
        }
        Sql orphans = Sql.of("ducklake_delete_orphaned_files($1, cleanup_all => true, dry_run => true)", lake.alias());
        Rows found = lake.query("""
                SELECT path, parse_filename(path) IN (
                         SELECT parse_filename(path) FROM (SELECT table_id, path FROM {data_file} UNION ALL
                           SELECT table_id, path FROM {delete_file}) SEMI JOIN {table} USING (table_id)),
                       NOT starts_with(path, $1) OR (regexp_full_match(parse_filename(path), $2)
                           AND NOT regexp_full_match(path[length($1) + 1:], $3))
                FROM $4""", literal(path.root()), literal(DataPath.LAKE_FILE), literal(OWN_DEPTH), orphans);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Set<String> namesakes = flagged(found, 1).collect(Collectors.toSet());
        if (!namesakes.isEmpty()) {
            // One that was committed after the listing is no orphan at a second look.
            Optional<String> still = lake.query("FROM $1", orphans).texts().stream()
                    .filter(namesakes::contains)
                    .findFirst();
            if (still.isPresent()) {
                return still.map(
                        "%s has the name of one of the lake's files, and may be that file by another path"::formatted);
            }
        }
        return flagged(found, 2)
                .findFirst()
                .or(path::nestedMark)
                .map("another lake lies within the data path, and has the file %s"::formatted);
    }

    private static Stream<String> flagged(Rows rows, int flag) {
        return rows.stream().filter(row -> row.isTrue(flag)).map(row -> row.text(0));
    }
}
