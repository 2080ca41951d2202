package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.FileBounds;
import io.lakegate.worker.remedy.TableBounds;
import io.lakegate.worker.remedy.WidenedColumns;
import io.lakegate.worker.upkeep.BoundsAudit.FileBound;
import io.lakegate.worker.upkeep.BoundsAudit.TableBound;
import io.lakegate.worker.write.CommitTurns;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the bounds that are wrong or in doubt out of the catalog, which can only make a query read more files.
 *
 * <p>A worker does so before its first session, for what has been written since the snapshot that the catalog records
 * as checked. It does not for a job, so that the doctor sees a lake as it is.
 */
public final class BoundsRepair {
    private static final Logger LOG = LoggerFactory.getLogger(BoundsRepair.class);

    /** A release that checks for more uses another key, and so starts again from the first snapshot. */
    private static final String CHECKED = "'lakegate_bounds_checked_1'";

    private static final String CHANGED_TABLES = """
            SELECT table_id FROM {data_file} WHERE greatest(begin_snapshot, partial_max) > %1$s
            UNION SELECT table_id FROM {column} WHERE end_snapshot > %1$s
            UNION SELECT table_id FROM {inlined_data_tables} WHERE %1$s < 0""";

    /** The file was written while the column was a real. */
    private static final String WIDENED = """
            type = 'float64' AND EXISTS (FROM {column} c WHERE c.table_id = f.table_id AND c.column_id = f.column_id
              AND c.column_type = 'float32' AND c.end_snapshot > greatest(%s, d.begin_snapshot - 1))""";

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

    private static final long REWRITTEN_ON_OPENING = 256L << 20;

    private final Lake lake;
    private final CommitTurns turns;
    private boolean hasRun;

    public BoundsRepair(Lake lake, CommitTurns turns) {
        this.lake = lake;
        this.turns = turns;
    }

    /** Later callers wait for the first. A catalog that cannot be written is served all the same. */
    public synchronized void beforeSession() {
        if (hasRun) {
            return;
        }
        try (Connection connection = lake.database().connect()) {
            sinceLastCheck(
                    new Metadata(connection, lake.alias(), lake.upkeepPlan().metadataSchema()));
            hasRun = true;
        } catch (EngineException | SqlException e) {
            LOG.warn("Cannot check the lake's bounds, so the next session tries again: {}", e.getMessage());
        }
    }

    private void sinceLastCheck(Metadata metadata) {
        List<String> snapshots =
                metadata.rows(metadata.withTables("""
                        SELECT (SELECT coalesce(min(TRY_CAST(value AS BIGINT)), -1) FROM {metadata} WHERE key = %s) AS checked,
                          max(snapshot_id) FROM {snapshot}""".formatted(CHECKED))).getFirst();
        String checked = snapshots.getFirst();
        if (checked.equals(snapshots.getLast()) || metadata.isReadOnly()) {
            return;
        }
        restoreDefaults(metadata);
        rewriteSmallStaleFiles(metadata);
        List<List<String>> changed = metadata.rows(metadata.withTables(CHANGED_TABLES.formatted(checked)));
        if (changed.isEmpty()) {
            return;
        }
        String tables = changed.stream().map(List::getFirst).collect(joining(", ", "table_id IN (", ")"));
        String suspects = WIDENED.formatted(checked);
        if (checked.equals("-1") && !lake.isOnlyProcess()) {
            suspects += " OR " + REPLACED;
        }
        List<FileBound> files = new BoundsAudit(metadata).ofFiles("f.%s AND (%s)".formatted(tables, suspects));
        repair(metadata, files, tables);
        change(
                metadata,
                "DELETE FROM {metadata} WHERE key = " + CHECKED,
                "INSERT INTO {metadata} (key, value) SELECT %s, '%s'".formatted(CHECKED, snapshots.getLast()));
    }

    /** Before DuckLake has read the schema, which it then keeps. */
    private void restoreDefaults(Metadata metadata) {
        List<String> updates =
                metadata.rows(metadata.withTables(WidenedColumns.LOST_DEFAULTS.formatted("{column}"))).stream()
                        .map(row ->
                                "UPDATE %s SET initial_default = %s WHERE table_id = %s AND column_id = %s AND begin_snapshot = %s"
                                        .formatted(
                                                metadata.table("column"),
                                                literal(row.get(0)),
                                                row.get(1),
                                                row.get(2),
                                                row.get(3)))
                        .toList();
        for (String update : updates) {
            turns.exclusively(metadata.connection(), () -> {
                metadata.connection().execute(update);
                return true;
            });
        }
    }

    /** A session waits for this, and reads those files right anyway, so large ones are left to {@link #all}. */
    private void rewriteSmallStaleFiles(Metadata metadata) {
        StaleFiles stale = new StaleFiles(metadata);
        long bytes = 0;
        for (StaleFiles.OfTable table : stale.find()) {
            bytes += table.bytes();
            if (bytes > REWRITTEN_ON_OPENING) {
                LOG.warn("{} has stale files. Run CALL lakegate.repair_bounds()", table.name());
                continue;
            }
            try {
                stale.rewrite(table, turns);
            } catch (EngineException | SqlException e) {
                LOG.warn("Cannot write the older rows of {} again: {}", table.name(), e.getMessage());
            }
        }
    }

    /** Reads every file's footer. */
    public void all(Connection connection) {
        Metadata metadata =
                new Metadata(connection, lake.alias(), lake.upkeepPlan().metadataSchema());
        repair(
                metadata,
                new BoundsAudit(metadata)
                        .ofFiles("true").stream().filter(FileBound::isWrong).toList(),
                "true");
        StaleFiles stale = new StaleFiles(metadata);
        stale.find().forEach(table -> stale.rewrite(table, turns));
    }

    /** Files go first, since a table's bounds are judged by theirs. */
    private void repair(Metadata metadata, List<FileBound> files, String tables) {
        if (!files.isEmpty()) {
            change(
                    metadata,
                    "UPDATE {file_column_stats} SET min_value = NULL, max_value = NULL WHERE "
                            + among(
                                    "data_file_id",
                                    files.stream()
                                            .map(file -> file.file() + ", " + file.column())
                                            .toList()));
        }
        change(metadata, FileBounds.FORGET.formatted("{file_column_stats}", "{metadata}", tables));
        List<TableBound> columns = new BoundsAudit(metadata).ofTables(tables);
        if (!columns.isEmpty()) {
            change(
                    metadata,
                    TableBounds.RETIRE.formatted(
                            "{table_column_stats}",
                            among(
                                    "table_id",
                                    columns.stream()
                                            .map(bound -> bound.table() + ", " + bound.column())
                                            .toList())));
        }
        long wrong = files.stream().filter(FileBound::isWrong).count()
                + columns.stream().filter(TableBound::isWrong).count();
        if (wrong > 0) {
            LOG.warn("Took {} wrong bounds out of the catalog. Queries that used them may have missed rows", wrong);
        }
    }

    private static String among(String owner, List<String> pairs) {
        return "(%s, column_id) IN (VALUES (%s))".formatted(owner, String.join("), (", pairs));
    }

    private void change(Metadata metadata, String... statements) {
        turns.exclusively(metadata.connection(), () -> {
            metadata.change(statements);
            return true;
        });
    }
}
