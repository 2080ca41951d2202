package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Symptom;
import io.lakegate.worker.upkeep.BoundsAudit.FileBound;
import io.lakegate.worker.upkeep.BoundsAudit.TableBound;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares a lake's catalog with itself and with its storage. It writes only temporary tables. */
public final class Doctor {
    private static final int MANY_FILES = 20;
    private static final long SMALL_FILE_BYTES = 8L << 20;
    private static final double HEAVY_DELETES = 0.3;

    private final LakeConnection metadata;
    private final RetentionHorizon horizon;
    private final List<String> findings = new ArrayList<>();

    private Doctor(LakeConnection metadata, UpkeepPlan plan, OpenTransactions open) {
        this.metadata = metadata;
        this.horizon = new RetentionHorizon(metadata, plan, open);
    }

    /** A paragraph for each fault: what is wrong, then its remedy. The connection is of no use afterwards. */
    public static List<String> examine(Connection connection, String alias, UpkeepPlan plan, OpenTransactions open) {
        Doctor doctor = new Doctor(new LakeConnection(connection, alias, plan.metadataSchema()), plan, open);
        Optional<String> doubt = new Ownership(connection, alias, plan).doubtAboutOrphans();
        doubt.ifPresent(doctor.findings::add);
        if (new DataPath(connection, plan.owner().dataPath()).otherSpelling().isPresent()) {
            // Every file would seem to be missing.
            return doctor.findings;
        }
        doctor.takeStock();
        doctor.findMissingFiles();
        doctor.findDanglingMappings();
        doctor.findWrongBounds();
        doctor.findStaleFiles();
        if (doubt.isEmpty()) {
            doctor.findOrphans();
        }
        doctor.findSmallFiles();
        doctor.findHeavyDeletes();
        return doctor.findings;
    }

    /**
     * Writers go on meanwhile. A file is missing only if the catalog named it both before and after the listing, and
     * an orphan only if the catalog does not know it afterwards and it is older than every transaction in sight.
     */
    private void takeStock() {
        String dataPath = literal(metadata.dataPath());
        keep("tables", metadata.tablesWithFolders());
        keep("files", namedFiles());
        keep("written_before", "SELECT %s AS moment".formatted(LakeConnection.timestamp(horizon.oldestStart())));
        keep("stored", new DataPath(metadata.connection(), metadata.dataPath()).inventory());
        // Files that were added by reference may lie anywhere.
        String outside = "SELECT DISTINCT path, name FROM temp.files JOIN temp.tables USING (table_id)"
                + " WHERE is_visible AND NOT starts_with(path, %s)".formatted(dataPath);
        for (List<String> file : metadata.rows(outside)) {
            findOutside(file.getFirst(), file.getLast());
        }
    }

    private void findOutside(String path, String table) {
        try {
            metadata.connection()
                    .rows("INSERT INTO temp.stored SELECT filename, size, NULL FROM read_blob(%s) RETURNING ''"
                            .formatted(literal(path)));
        } catch (EngineException e) {
            metadata.connection().checkInterrupt();
            // Only a file that is certainly gone may get the remedy that gives up its rows.
            if (!e.has(Symptom.OBJECT_NOT_FOUND)) {
                metadata.connection().execute("INSERT INTO temp.stored VALUES (%s, 0, NULL)".formatted(literal(path)));
                String fault = "unreadable file in %s, outside the data path: %s%n  - %s";
                report(
                        fault.formatted(table, e.getMessage().strip(), path),
                        "list its folder under the tenant's files, with a login that can read it.");
            }
        }
    }

    private String namedFiles() {
        return """
                SELECT kind, id, table_id, f.end_snapshot IS NULL AS is_current,
                  coalesce(f.end_snapshot > f.begin_snapshot, true) AS is_visible,
                  if(f.path_is_relative::BOOLEAN, t.folder, '') || f.path AS path
                FROM (SELECT 'data' AS kind, data_file_id AS id, %1$s FROM %2$s
                      UNION ALL SELECT 'delete', delete_file_id, %1$s FROM %3$s) f
                JOIN temp.tables t USING (table_id)""".formatted(
                        "table_id, begin_snapshot, end_snapshot, path, path_is_relative",
                        metadata.table("data_file"),
                        metadata.table("delete_file"));
    }

    private void keep(String name, String query) {
        metadata.connection().execute("CREATE TEMP TABLE %s AS %s".formatted(name, query));
    }

    private void findMissingFiles() {
        for (List<String> row : metadata.rows("""
                SELECT name, kind, count(*), count(*) FILTER (is_current), %s, string_agg(id, ', ' ORDER BY id)
                FROM temp.files f JOIN temp.tables USING (table_id)
                ANTI JOIN temp.stored s ON s.path = f.path
                SEMI JOIN (%s) again ON again.id = f.id AND again.kind = f.kind
                WHERE is_visible GROUP BY name, kind ORDER BY name, kind""".formatted(someOf("f.path"), namedFiles()))) {
            String kind = row.get(1);
            String effect = row.get(3).equals("0") ? "Time travel fails" : "Queries fail";
            report(
                    "missing %s files in %s: %s. %s.%n%s".formatted(kind, row.get(0), row.get(2), effect, row.get(4)),
                    "put the files back from a backup or the store's old versions. If they are gone for good, "
                            + (kind.equals("data") ? "give up their rows:" : "let the rows that they deleted return:"),
                    "CALL lakegate.give_up_files('%s', '%s');".formatted(kind, row.get(5)));
        }
    }

    private void findDanglingMappings() {
        String columns = metadata.table("column_mapping");
        String names = metadata.table("name_mapping");
        for (List<String> row :
                metadata.rows("""
                SELECT name, d.mapping_id, count(*), %1$s
                FROM %4$s d JOIN temp.files f ON f.id = d.data_file_id AND kind = 'data'
                JOIN temp.tables t ON t.table_id = d.table_id
                WHERE is_visible AND d.mapping_id IS NOT NULL
                  AND d.mapping_id NOT IN (SELECT mapping_id FROM %2$s JOIN %3$s USING (mapping_id))
                GROUP BY name, d.mapping_id, d.table_id ORDER BY 1, 2""".formatted(someOf("f.path"), columns, names, metadata.table("data_file")))) {
            report(
                    "dangling name mapping in %s: queries fail with \"Unknown name map id %s\". Files: %s.%n%s"
                            .formatted(row.get(0), row.get(1), row.get(2), row.get(3)),
                    "restore a catalog backup. Or, unless the files take values from key=value folders, map their"
                            + " columns by name again, then restart the gateway:",
                    "CALL lakegate.map_by_name(%s);".formatted(row.get(1)));
        }
    }

    private void findWrongBounds() {
        BoundsAudit audit = new BoundsAudit(metadata);
        String wrong = Stream.concat(
                        audit.ofFiles("d.encryption_key IS NULL").stream()
                                .filter(FileBound::isWrong)
                                .map(bound -> bound.table() + ", " + bound.column()),
                        audit.ofTables("true").stream()
                                .filter(TableBound::isWrong)
                                .map(bound -> bound.table() + ", " + bound.column()))
                .distinct()
                .collect(joining("), ("));
        if (wrong.isEmpty()) {
            return;
        }
        for (List<String> row : metadata.rows("""
                SELECT name, string_agg(column_name, ', ' ORDER BY column_order) FROM %s JOIN temp.tables USING (table_id)
                WHERE end_snapshot IS NULL AND (table_id, column_id) IN (VALUES (%s))
                GROUP BY name ORDER BY name""".formatted(metadata.table("column"), wrong))) {
            report(
                    "wrong bounds in %s: the statistics of %s do not cover its values, so filters may miss rows."
                            .formatted(row.get(0), row.get(1)),
                    "take those statistics out of the catalog:",
                    "CALL lakegate.repair_bounds();");
        }
    }

    private void findStaleFiles() {
        for (StaleFiles.OfTable table : new StaleFiles(metadata).find("true")) {
            report(
                    "stale files in %s: they are older than a column's type, the buckets or a sort key's position."
                                    .formatted(table.name())
                            + " A plain DuckDB's filters may miss their rows, or merging them may fail.",
                    "write those rows again:",
                    "CALL lakegate.repair_bounds();");
        }
    }

    private void findOrphans() {
        // DuckLake's own list also knows the files that are scheduled for deletion, and tables made a moment ago.
        for (List<String> row : metadata.rows("""
                SELECT coalesce(name, 'no table''s folder'), count(*), format_bytes(sum(size)::BIGINT), %s,
                  epoch_us(max(last_modified))
                FROM (SELECT s.*, t.name FROM temp.stored s
                      SEMI JOIN ducklake_delete_orphaned_files(%s, cleanup_all => true, dry_run => true) o
                        ON o.path = s.path
                      LEFT JOIN temp.tables t ON t.folder = regexp_replace(s.path, '([^/]*=[^/]*/)*[^/]*$', '')
                      WHERE last_modified <= (FROM temp.written_before)
                      QUALIFY row_number() OVER (PARTITION BY s.path ORDER BY t.is_live DESC) = 1)
                GROUP BY name ORDER BY name""".formatted(someOf("path"), metadata.lake()))) {
            Instant afterNewest = LakeConnection.instant(row.get(4)).plusSeconds(1);
            report(
                    "orphan files in %s: %s (%s), which the catalog does not know.%n%s"
                            .formatted(row.get(0), row.get(1), row.get(2), row.get(3)),
                    "move away any that you want to keep. A write's files look like this until it commits, so once"
                            + " the writes that are open now have ended, delete the lake's orphans up to these:",
                    "CALL ducklake_delete_orphaned_files(%s, older_than => %s);"
                            .formatted(metadata.lake(), LakeConnection.timestamp(afterNewest)));
        }
    }

    /** Counts only what merging can cure: files without deletes that share a partition and a schema version. */
    private void findSmallFiles() {
        for (List<String> row : metadata.rows("""
                WITH small AS (
                  SELECT d.table_id, d.partition_id, v.schema_version, p.parts
                  FROM %s d
                  ASOF LEFT JOIN %s v ON v.table_id = d.table_id AND d.begin_snapshot >= v.begin_snapshot
                  LEFT JOIN (SELECT data_file_id, list(partition_value ORDER BY partition_key_index) AS parts
                             FROM %s GROUP BY data_file_id) p ON p.data_file_id = d.data_file_id
                  WHERE d.end_snapshot IS NULL AND d.file_size_bytes < %d
                    AND d.data_file_id NOT IN (SELECT data_file_id FROM %s)
                  QUALIFY count(*) OVER (PARTITION BY d.table_id, d.partition_id, v.schema_version, p.parts) > 1)
                SELECT schema_name, table_name, table_id, count(*) FROM small JOIN temp.tables USING (table_id)
                WHERE is_live GROUP BY ALL HAVING count(*) >= %d ORDER BY ALL""".formatted(
                        metadata.table("data_file"),
                        metadata.table("schema_versions"),
                        metadata.table("file_partition_value"),
                        SMALL_FILE_BYTES,
                        metadata.table("delete_file"),
                        MANY_FILES))) {
            reportCompaction(
                    "many small files in %s.%s: %s under %d MiB."
                            .formatted(row.get(0), row.get(1), row.get(3), SMALL_FILE_BYTES >> 20),
                    "merge them:",
                    row,
                    "CALL ducklake_merge_adjacent_files(%s, %s, schema => %s);");
        }
    }

    private void findHeavyDeletes() {
        for (List<String> row : metadata.rows(
                """
                SELECT schema_name, table_name, t.table_id, coalesce(sum(x.delete_count), 0) AS gone,
                  sum(d.record_count) AS total
                FROM %s d JOIN temp.tables t ON t.table_id = d.table_id
                LEFT JOIN %s x ON x.data_file_id = d.data_file_id AND x.end_snapshot IS NULL
                WHERE is_live AND d.end_snapshot IS NULL
                GROUP BY 1, 2, 3 HAVING gone > 0 AND gone >= %s * total ORDER BY 1, 2""".formatted(metadata.table("data_file"), metadata.table("delete_file"), HEAVY_DELETES))) {
            reportCompaction(
                    "heavy deletes in %s.%s: %s of the %s rows in its files are deleted."
                            .formatted(row.get(0), row.get(1), row.get(3), row.get(4)),
                    "rewrite the files without them:",
                    row,
                    "CALL ducklake_rewrite_data_files(%s, %s, schema => %s, delete_threshold => 0.1);");
        }
    }

    /** The row starts with the table's schema, name and id. */
    private void reportCompaction(String fault, String remedy, List<String> row, String call) {
        String schema = literal(row.get(0));
        String table = literal(row.get(1));
        // With auto_compact off, DuckLake's functions pass over a table in silence, even when it is named.
        boolean isOff = metadata.value("""
                        SELECT value FROM %s WHERE key = 'auto_compact' AND (scope IS NULL
                          OR (scope = 'table' AND scope_id = %s)
                          OR (scope = 'schema' AND scope_id IN (SELECT schema_id FROM %s WHERE table_id = %2$s)))
                        ORDER BY scope DESC NULLS LAST LIMIT 1""".formatted(metadata.table("metadata"), row.get(2), metadata.table("table")))
                .filter(value -> !value.equals("true"))
                .isPresent();
        String statement = call.formatted(metadata.lake(), table, schema);
        if (isOff) {
            String turnOn = "CALL ducklake_set_option(%s, 'auto_compact', true, schema => %s, table_name => %s);";
            report(
                    fault,
                    "turn auto_compact on and " + remedy,
                    turnOn.formatted(metadata.lake(), schema, table),
                    statement);
        } else {
            report(fault, remedy, statement);
        }
    }

    /** An aggregate that lists the first few paths, a line each. */
    private static String someOf(String path) {
        return "'  - ' || array_to_string(min(%s, 10), chr(10) || '  - ') || if(count(*) > 10, chr(10) || '  - ...', '')"
                .formatted(path);
    }

    private void report(String fault, String remedy, String... statements) {
        String indented = String.join("\n", statements).indent(4);
        findings.add("%s%n  Remedy: %s%n%s".formatted(fault, remedy, indented).stripTrailing());
    }
}
