package io.lakegate.worker.upkeep;

import static java.util.stream.Collectors.joining;

import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.remedy.FileBounds;
import io.lakegate.worker.remedy.TableBounds;
import io.lakegate.worker.upkeep.BoundsAudit.FileBound;
import io.lakegate.worker.upkeep.BoundsAudit.TableBound;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the bounds that are wrong or in doubt out of the catalog, which can only make a query read more files. */
record BoundsRepair(LakeConnection metadata, CommitLock commitLock) {
    private static final Logger LOG = LoggerFactory.getLogger(BoundsRepair.class);

    /** The file was written while the column was a real. */
    private static final String WIDENED = """
            type = 'float64' AND EXISTS (FROM {column} c WHERE c.table_id = f.table_id AND c.column_id = f.column_id
              AND c.column_type = 'float32' AND c.end_snapshot >= d.begin_snapshot)""";

    /**
     * The bound has something in it that may have been one of DuckLake's placeholders. All that those become sorts
     * before a brace, so a lower bound stayed right. A catalog file got its bounds without SQL.
     */
    private static final String REPLACED = """
            type IN ('varchar', 'json') AND (
              regexp_matches(f.max_value, 'NULL|''|__ducklake_metadata_|"[^"]+"[^,:}\\]]|"$')
              OR list_contains(regexp_extract_all(f.max_value, '[0-9]+'), d.begin_snapshot::TEXT)
              OR list_has_any(regexp_extract_all(f.max_value, '\\w+'),
                (SELECT [snapshot_id, schema_version, next_catalog_id, next_file_id]::TEXT[]
                 FROM (SELECT *, lag(next_file_id, 1, 0) OVER (ORDER BY snapshot_id) AS first_file_id FROM {snapshot})
                 WHERE d.data_file_id >= first_file_id AND d.data_file_id < next_file_id LIMIT 1)))""";

    /** Throws if a file's bounds stay wrong. Says whether the rest, which a plain DuckDB needs, was done too. */
    boolean since(String checked, String tables, boolean isCatalogFile) {
        String suspects = WIDENED + (checked.equals("-1") && !isCatalogFile ? " OR " + REPLACED : "");
        List<FileBound> files = new BoundsAudit(metadata).ofFiles("f.%s AND (%s)".formatted(tables, suspects));
        if (files.stream().anyMatch(FileBound::isWrong)) {
            repair(files, tables);
            return true;
        }
        return metadata.attempt("take doubtful bounds out of the catalog", () -> repair(files, tables));
    }

    void all() {
        repair(
                new BoundsAudit(metadata)
                        .ofFiles("true").stream().filter(FileBound::isWrong).toList(),
                "true");
    }

    /** Files go first, since a table's bounds are judged by theirs. */
    private void repair(List<FileBound> files, String tables) {
        if (!files.isEmpty()) {
            String which = among("data_file_id", files.stream().map(file -> file.file() + ", " + file.column()));
            metadata.change(
                    commitLock, "UPDATE {file_column_stats} SET min_value = NULL, max_value = NULL WHERE " + which);
        }
        metadata.change(commitLock, FileBounds.FORGET.formatted("{file_column_stats}", "{metadata}", tables));
        List<TableBound> columns = new BoundsAudit(metadata).ofTables(tables);
        if (!columns.isEmpty()) {
            String which = among("table_id", columns.stream().map(bound -> bound.table() + ", " + bound.column()));
            metadata.change(commitLock, TableBounds.RETIRE.formatted("{table_column_stats}", which));
        }
        long wrong = files.stream().filter(FileBound::isWrong).count()
                + columns.stream().filter(TableBound::isWrong).count();
        if (wrong > 0) {
            LOG.warn("Took {} wrong bounds out of the catalog. Queries that used them may have missed rows", wrong);
        }
    }

    private static String among(String owner, Stream<String> pairs) {
        return "(%s, column_id) IN (VALUES (%s))".formatted(owner, pairs.collect(joining("), (")));
    }
}
