package io.lakegate.worker.upkeep;

import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.remedy.FileBounds;
import io.lakegate.worker.remedy.TableBounds;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.upkeep.BoundsAudit.FileBound;
import io.lakegate.worker.upkeep.BoundsAudit.TableBound;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the bounds that are wrong or in doubt out of the catalog, which can only make a query read more files. */
record BoundsRepair(LakeConnection lake, CommitLock commitLock) {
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
    boolean since(long checked, Sql tables, boolean isCatalogFile) {
        Sql suspects = checked == -1 && !isCatalogFile ? lake.sql(WIDENED + " OR " + REPLACED) : lake.sql(WIDENED);
        List<FileBound> files = new BoundsAudit(lake).ofFiles(Sql.of("f.$1 AND ($2)", tables, suspects));
        if (files.stream().anyMatch(FileBound::isWrong)) {
            repair(files, tables);
            return true;
        }
        return lake.attempt("take doubtful bounds out of the catalog", () -> repair(files, tables));
    }

    void all() {
        Sql all = Sql.bool(true);
        List<FileBound> files = new BoundsAudit(lake).ofFiles(all);
        repair(files.stream().filter(FileBound::isWrong).toList(), all);
    }

    /** Files go first, since a table's bounds are judged by theirs. */
    private void repair(List<FileBound> files, Sql tables) {
        if (!files.isEmpty()) {
            Sql which = BoundsAudit.among("data_file_id", files, FileBound::file, FileBound::column);
            Sql clear = lake.sql("UPDATE {file_column_stats} SET min_value = NULL, max_value = NULL WHERE $1", which);
            lake.change(commitLock, clear);
        }
        lake.change(commitLock, FileBounds.forget(lake.sql("{file_column_stats}"), lake.sql("{metadata}"), tables));
        List<TableBound> columns = new BoundsAudit(lake).ofTables(tables);
        if (!columns.isEmpty()) {
            Sql which = BoundsAudit.among("table_id", columns, TableBound::table, TableBound::column);
            lake.change(commitLock, TableBounds.retire(lake.sql("{table_column_stats}"), which));
        }
        long wrong = files.stream().filter(FileBound::isWrong).count()
                + columns.stream().filter(TableBound::isWrong).count();
        if (wrong > 0) {
            LOG.warn("Took {} wrong bounds out of the catalog. Queries that used them may have missed rows", wrong);
        }
    }
}
