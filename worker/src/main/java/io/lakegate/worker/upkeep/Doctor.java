package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Symptom;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.upkeep.BoundsAudit.TableBound;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares a lake's catalog with itself and with its storage. It writes only temporary tables. */
public final class Doctor {
    private static final int MANY_FILES = 20;
    private static final long SMALL_FILE_BYTES = 8L << 20;
    private static final int HEAVY_DELETES_PERCENT = 30;

    private static final String NAMED_FILES = """
            SELECT kind, id, table_id, f.end_snapshot IS NULL AS is_current,
              coalesce(f.end_snapshot > f.begin_snapshot, true) AS is_visible,
              if(f.path_is_relative::BOOLEAN, t.folder, '') || f.path AS path
            FROM (SELECT 'data' AS kind, data_file_id AS id, table_id, begin_snapshot, end_snapshot, path, path_is_relative
                  FROM {data_file} UNION ALL
                  SELECT 'delete', delete_file_id, table_id, begin_snapshot, end_snapshot, path, path_is_relative
                  FROM {delete_file}) f
            JOIN temp.tables t USING (table_id)""";

    private final LakeConnection lake;
    private final List<String> findings = new ArrayList<>();

    private Doctor(LakeConnection lake) {
        this.lake = lake;
    }

    /** A paragraph for each fault: what is wrong, then its remedy. The connection is of no use afterwards. */
    public static List<String> examine(Connection connection, String alias, UpkeepPlan plan, OpenTransactions open) {
        LakeConnection lake = new LakeConnection(connection, alias, plan);
        Doctor doctor = new Doctor(lake);
        Optional<String> doubt = new Ownership(lake, plan).doubtAboutOrphans();
        doubt.ifPresent(doctor.findings::add);
        if (new DataPath(connection, plan.owner().dataPath()).otherSpelling().isPresent()) {
            // Every file would seem to be missing.
            return doctor.findings;
        }
        doctor.takeStock(new RetentionHorizon(lake, plan, open, Optional::empty));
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
    private void takeStock(RetentionHorizon horizon) {
        lake.execute("CREATE TEMP TABLE tables AS $1", lake.tablesWithFolders());
        lake.execute("CREATE TEMP TABLE files AS " + NAMED_FILES);
        Sql oldest = LakeConnection.timestamp(horizon.oldestStart());
        lake.execute("CREATE TEMP TABLE written_before AS SELECT $1 AS moment", oldest);
        lake.execute("CREATE TEMP TABLE stored AS $1", new DataPath(lake.connection(), lake.dataPath()).inventory());
        // Files that were added by reference may lie anywhere.
        for (Row file : lake.query("""
                SELECT DISTINCT path, name FROM temp.files JOIN temp.tables USING (table_id)
                WHERE is_visible AND NOT starts_with(path, $1)""", literal(lake.dataPath()))) {
            findOutside(file.text(0), file.text(1));
        }
    }

    private void findOutside(String path, String table) {
        Sql listing = Sql.of("SELECT filename, size, NULL FROM read_blob($1)", literal(path));
        try {
            lake.connection().query("INSERT INTO temp.stored $1 RETURNING ''", listing);
        } catch (EngineException e) {
            lake.connection().checkInterrupt();
            // Only a file that is certainly gone may get the remedy that gives up its rows.
            if (!e.has(Symptom.OBJECT_NOT_FOUND)) {
                lake.execute("INSERT INTO temp.stored VALUES ($1, 0, NULL)", literal(path));
                String fault = "unreadable file in %s, outside the data path: %s%n  - %s";
                report(
                        fault.formatted(table, e.getMessage().strip(), path),
                        "list its folder under the tenant's files, with a login that can read it.");
            }
        }
    }

    private void findMissingFiles() {
        for (Row row : lake.query("""
                SELECT name, kind, count(*), count(*) FILTER (is_current), $1, string_agg(id, ', ' ORDER BY id)
                FROM temp.files f JOIN temp.tables USING (table_id)
                ANTI JOIN temp.stored s ON s.path = f.path
                SEMI JOIN ($2) again ON again.id = f.id AND again.kind = f.kind
                WHERE is_visible GROUP BY name, kind ORDER BY name, kind""", someOf("f.path"), lake.sql(NAMED_FILES))) {
            String kind = row.text(1);
            String effect = row.number(3) == 0 ? "Time travel fails" : "Queries fail";
            report(
                    "missing %s files in %s: %s. %s.%n%s"
                            .formatted(kind, row.text(0), row.text(2), effect, row.text(4)),
                    "put the files back from a backup or the store's old versions. If they are gone for good, "
                            + (kind.equals("data") ? "give up their rows:" : "let the rows that they deleted return:"),
                    Sql.of("CALL lakegate.give_up_files($1, $2);", literal(kind), literal(row.text(5))));
        }
    }

    private void findDanglingMappings() {
        for (Row row : lake.query("""
                SELECT name, d.mapping_id, count(*), $1
                FROM {data_file} d JOIN temp.files f ON f.id = d.data_file_id AND kind = 'data'
                JOIN temp.tables t ON t.table_id = d.table_id
                WHERE is_visible AND d.mapping_id IS NOT NULL
                  AND d.mapping_id NOT IN (SELECT mapping_id FROM {column_mapping} JOIN {name_mapping} USING (mapping_id))
                GROUP BY name, d.mapping_id, d.table_id ORDER BY 1, 2""", someOf("f.path"))) {
            report(
                    "dangling name mapping in %s: queries fail with \"Unknown name map id %s\". Files: %s.%n%s"
                            .formatted(row.text(0), row.text(1), row.text(2), row.text(3)),
                    "restore a catalog backup. Or, unless the files take values from key=value folders, map their"
                            + " columns by name again, then restart the gateway:",
                    Sql.of("CALL lakegate.map_by_name($1);", number(row.number(1))));
        }
    }

    private void findWrongBounds() {
        BoundsAudit audit = new BoundsAudit(lake);
        Stream<TableBound> ofFiles = audit.ofFiles(Sql.of("d.encryption_key IS NULL")).stream()
                .map(file -> new TableBound(file.table(), file.column(), file.isWrong()));
        List<TableBound> wrong = Stream.concat(ofFiles, audit.ofTables(Sql.bool(true)).stream())
                .filter(TableBound::isWrong)
                .distinct()
                .toList();
        if (wrong.isEmpty()) {
            return;
        }
        for (Row row : lake.query("""
                SELECT name, string_agg(column_name, ', ' ORDER BY column_order) FROM {column} JOIN temp.tables USING (table_id)
                WHERE end_snapshot IS NULL AND $1
                GROUP BY name ORDER BY name""", BoundsAudit.among("table_id", wrong, TableBound::table, TableBound::column))) {
            report(
                    "wrong bounds in %s: the statistics of %s do not cover its values, so filters may miss rows."
                            .formatted(row.text(0), row.text(1)),
                    "take those statistics out of the catalog:",
                    Sql.of("CALL lakegate.repair_bounds();"));
        }
    }

    private void findStaleFiles() {
        for (StaleFiles.OfTable table : new StaleFiles(lake).find(Sql.bool(true))) {
            report(
                    "stale files in %s: they are older than a column's type, the buckets or a sort key's position."
                                    .formatted(table.name())
                            + " A plain DuckDB's filters may miss their rows, or merging them may fail.",
                    "write those rows again:",
                    Sql.of("CALL lakegate.repair_bounds();"));
        }
    }

    private void findOrphans() {
        // DuckLake's own list also knows the files that are scheduled for deletion, and tables made a moment ago.
        for (Row row : lake.query("""
                SELECT coalesce(name, 'no table''s folder'), count(*), format_bytes(sum(size)::BIGINT), $1,
                  epoch_us(max(last_modified))
                FROM (SELECT s.*, t.name FROM temp.stored s
                      SEMI JOIN ducklake_delete_orphaned_files($2, cleanup_all => true, dry_run => true) o
                        ON o.path = s.path
                      LEFT JOIN temp.tables t ON t.folder = regexp_replace(s.path, '([^/]*=[^/]*/)*[^/]*$', '')
                      WHERE last_modified <= (FROM temp.written_before)
                      QUALIFY row_number() OVER (PARTITION BY s.path ORDER BY t.is_live DESC) = 1)
                GROUP BY name ORDER BY name""", someOf("path"), lake.alias())) {
            Sql afterNewest = LakeConnection.timestamp(
                    LakeConnection.instant(row.number(4)).plusSeconds(1));
            report(
                    "orphan files in %s: %s (%s), which the catalog does not know.%n%s"
                            .formatted(row.text(0), row.text(1), row.text(2), row.text(3)),
                    "move away any that you want to keep. A write's files look like this until it commits, so once"
                            + " the writes that are open now have ended, delete the lake's orphans up to these:",
                    Sql.of("CALL ducklake_delete_orphaned_files($1, older_than => $2);", lake.alias(), afterNewest));
        }
    }

    /** Counts only what merging can cure: files without deletes that share a partition and a schema version. */
    private void findSmallFiles() {
        for (Row row : lake.query("""
                WITH small AS (
                  SELECT d.table_id, d.partition_id, v.schema_version, p.parts
                  FROM {data_file} d
                  ASOF LEFT JOIN {schema_versions} v ON v.table_id = d.table_id AND d.begin_snapshot >= v.begin_snapshot
                  LEFT JOIN (SELECT data_file_id, list(partition_value ORDER BY partition_key_index) AS parts
                             FROM {file_partition_value} GROUP BY data_file_id) p ON p.data_file_id = d.data_file_id
                  WHERE d.end_snapshot IS NULL AND d.file_size_bytes < $1
                    AND d.data_file_id NOT IN (SELECT data_file_id FROM {delete_file})
                  QUALIFY count(*) OVER (PARTITION BY d.table_id, d.partition_id, v.schema_version, p.parts) > 1)
                SELECT schema_name, table_name, table_id, count(*) FROM small JOIN temp.tables USING (table_id)
                WHERE is_live GROUP BY ALL HAVING count(*) >= $2 ORDER BY ALL""", number(SMALL_FILE_BYTES), number(MANY_FILES))) {
            reportCompaction(
                    "many small files in %s.%s: %s under %d MiB."
                            .formatted(row.text(0), row.text(1), row.text(3), SMALL_FILE_BYTES >> 20),
                    "merge them:",
                    row,
                    "CALL ducklake_merge_adjacent_files($1, $2, schema => $3);");
        }
    }

    private void findHeavyDeletes() {
        for (Row row : lake.query("""
                SELECT schema_name, table_name, t.table_id, coalesce(sum(x.delete_count), 0) AS gone,
                  sum(d.record_count) AS total
                FROM {data_file} d JOIN temp.tables t ON t.table_id = d.table_id
                LEFT JOIN {delete_file} x ON x.data_file_id = d.data_file_id AND x.end_snapshot IS NULL
                WHERE is_live AND d.end_snapshot IS NULL
                GROUP BY 1, 2, 3 HAVING gone > 0 AND 100 * gone >= $1 * total ORDER BY 1, 2""", number(HEAVY_DELETES_PERCENT))) {
            reportCompaction(
                    "heavy deletes in %s.%s: %s of the %s rows in its files are deleted."
                            .formatted(row.text(0), row.text(1), row.text(3), row.text(4)),
                    "rewrite the files without them:",
                    row,
                    "CALL ducklake_rewrite_data_files($1, $2, schema => $3, delete_threshold => 0.1);");
        }
    }

    /** The row starts with the table's schema, name and id. */
    private void reportCompaction(String fault, String remedy, Row row, @CompileTimeConstant String call) {
        Sql schema = literal(row.text(0));
        Sql table = literal(row.text(1));
        // With auto_compact off, DuckLake's functions pass over a table in silence, even when it is named.
        boolean isOff = lake.query("""
                        SELECT value FROM {metadata} WHERE key = 'auto_compact' AND (scope IS NULL
                          OR (scope = 'table' AND scope_id = $1)
                          OR (scope = 'schema' AND scope_id IN (SELECT schema_id FROM {table} WHERE table_id = $1)))
                        ORDER BY scope DESC NULLS LAST LIMIT 1""", number(row.number(2)))
                .text()
                .filter(value -> !value.equals("true"))
                .isPresent();
        Sql statement = Sql.of(call, lake.alias(), table, schema);
        if (isOff) {
            Sql target = Sql.of("schema => $1, table_name => $2", schema, table);
            Sql turnOn = Sql.of("CALL ducklake_set_option($1, 'auto_compact', true, $2);", lake.alias(), target);
            report(fault, "turn auto_compact on and " + remedy, turnOn, statement);
        } else {
            report(fault, remedy, statement);
        }
    }

    /** An aggregate that lists the first few paths, a line each. */
    private static Sql someOf(@CompileTimeConstant String path) {
        return Sql.of(
                "'  - ' || array_to_string(min($1, 10), chr(10) || '  - ') || if(count(*) > 10, chr(10) || '  - ...', '')",
                Sql.of(path));
    }

    private void report(String fault, String remedy, Sql... statements) {
        String indented = Sql.join("\n", List.of(statements)).text().indent(4);
        findings.add("%s%n  Remedy: %s%n%s".formatted(fault, remedy, indented).stripTrailing());
    }
}
