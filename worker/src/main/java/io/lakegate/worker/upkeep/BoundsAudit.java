package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static java.util.stream.Collectors.joining;

import io.lakegate.worker.engine.EngineException;
import java.util.ArrayList;
import java.util.List;

/** Checks a table's bounds against its files' bounds in the catalog, and those against the files' footers. */
final class BoundsAudit {
    private static final int FILES_AT_ONCE = 256;

    /** The live columns' types, and whether each has had another. */
    private static final String COLUMNS = """
            (SELECT table_id, column_id, arg_max(column_type, begin_snapshot) AS type,
               count(DISTINCT column_type) > 1 AS was_altered
             FROM {column} GROUP BY ALL HAVING bool_or(end_snapshot IS NULL))""";

    /** A float's bounds are not used while it may be NaN. */
    private static final String OF_TABLES = """
            SELECT table_id, column_id, is_wrong FROM (
              SELECT t.table_id, t.column_id,
                bool_or(d.data_file_id IS NOT NULL AND (NOT starts_with(type, 'float') OR NOT t.contains_nan::BOOLEAN) AND (
                  f.data_file_id IS NULL OR %2$s OR %3$s
                  OR coalesce(f.value_count, 1) > 0 AND (f.min_value IS NULL AND t.min_value IS NOT NULL
                    OR f.max_value IS NULL AND t.max_value IS NOT NULL)
                  OR f.null_count > 0 AND NOT t.contains_null::BOOLEAN OR f.contains_nan::BOOLEAN)) IS TRUE AS is_wrong,
                (bool_or(f.min_value = t.min_value) AND bool_or(f.max_value = t.max_value)
                  AND NOT bool_or(was_altered OR contains(t.min_value || t.max_value, '{'))
                  AND (max(s.record_count) <= sum(d.record_count) FILTER (d.end_snapshot IS NULL)
                    OR t.table_id NOT IN (SELECT table_id FROM {inlined_data_tables}))) IS TRUE AS is_proven
              FROM (FROM {table_column_stats} WHERE %1$s) t JOIN %4$s USING (table_id, column_id)
              JOIN {table_stats} s ON s.table_id = t.table_id
              LEFT JOIN (FROM {data_file} WHERE %1$s) d ON d.table_id = t.table_id
              LEFT JOIN (FROM {file_column_stats} WHERE %1$s) f
                ON f.data_file_id = d.data_file_id AND f.column_id = t.column_id
              GROUP BY t.table_id, t.column_id)
            WHERE is_wrong OR NOT is_proven""";

    /**
     * A real's bounds are kept as its shortest digits, which are another number once the column is a double. A row
     * group with NaN has no bounds, and its file must claim no maximum. An infinite bound is left out of a footer too,
     * but the catalog can be believed about the NaN of a file that has one row group.
     */
    private static final String OF_FILES = """
            WITH footers AS (
              SELECT file_name, field_id, m.type = 'FLOAT' AS is_real, stats_min_value, stats_max_value,
                m.type IN ('FLOAT', 'DOUBLE') AND stats_max_value IS NULL AND stats_null_count < num_values AS has_nan,
                max(row_group_id) OVER (PARTITION BY file_name) = 0 AS is_one_group
              FROM parquet_metadata(%1$s) m JOIN (
                SELECT file_name, field_id, row_number() OVER (PARTITION BY file_name ORDER BY column_id) - 1 AS column_id
                FROM parquet_schema(%1$s) WHERE coalesce(num_children, 0) = 0) USING (file_name, column_id))
            SELECT DISTINCT f.table_id, f.column_id, data_file_id FROM (
              SELECT *, if(is_real AND type = 'float64', TRY_CAST(stats_min_value AS REAL)::DOUBLE::TEXT, stats_min_value) AS low,
                if(is_real AND type = 'float64', TRY_CAST(stats_max_value AS REAL)::DOUBLE::TEXT, stats_max_value) AS high
              FROM temp.audited_bounds JOIN footers ON file_name = path AND field_id = column_id) f
            WHERE %2$s OR %3$s
              OR has_nan AND starts_with(type, 'float') AND (max_value IS NOT NULL OR NOT contains_nan::BOOLEAN)
                AND (is_one_group AND max_value IN ('inf', '-inf') AND NOT contains_nan::BOOLEAN) IS NOT TRUE""";

    private final LakeConnection metadata;

    /** A column's bounds in a whole table. Those that are not wrong cannot be shown to be right, or to stay so. */
    record TableBound(long table, long column, boolean isWrong) {}

    /** A column's bounds in one file. Those that are not wrong are of a file whose footer cannot be read. */
    record FileBound(long table, long column, long file, boolean isWrong) {}

    BoundsAudit(LakeConnection metadata) {
        this.metadata = metadata;
    }

    /** Whether one text is less than another, as values of the column's type. NULL if that has no order here. */
    private static String less(String left, String right) {
        String cast = "TRY_CAST(" + left + " AS %1$s) < TRY_CAST(" + right + " AS %1$s)";
        return """
                CASE WHEN starts_with(type, 'float') THEN %s
                  WHEN regexp_matches(type, '^(u?int(8|16|32|64)$|decimal)') THEN %1$s OR %s
                  WHEN type = 'boolean' THEN %s WHEN type = 'date' THEN %s WHEN starts_with(type, 'timestamp') THEN %s
                  WHEN type IN ('varchar', 'json', 'uuid', 'time') THEN %s < %s END""".formatted(
                        cast.formatted("DOUBLE"),
                        cast.formatted("DECIMAL(38, 18)"),
                        cast.formatted("BOOLEAN"),
                        cast.formatted("DATE"),
                        cast.formatted("TIMESTAMP"),
                        left,
                        right);
    }

    /** The bounds that are wrong or in doubt, of the tables whose {@code table_id} meets a condition. */
    List<TableBound> ofTables(String condition) {
        String query = OF_TABLES.formatted(
                condition, less("f.min_value", "t.min_value"), less("t.max_value", "f.max_value"), COLUMNS);
        return metadata.rows(metadata.withTables(query)).stream()
                .map(row -> new TableBound(
                        Long.parseLong(row.get(0)), Long.parseLong(row.get(1)), Boolean.parseBoolean(row.get(2))))
                .toList();
    }

    /**
     * The same of files, among the bounds that meet a condition. That may name the bounds' row {@code f}, the file's
     * row {@code d}, and the column's {@code type}. An added file's bounds were taken from its footer.
     */
    List<FileBound> ofFiles(String condition) {
        String chosen = metadata.withTables("""
                SELECT f.*, type, if(d.path_is_relative::BOOLEAN, folder, '') || d.path AS path
                FROM {file_column_stats} f JOIN %s USING (table_id, column_id)
                JOIN {data_file} d USING (table_id, data_file_id) JOIN folders USING (table_id)
                WHERE d.mapping_id IS NULL AND coalesce(f.min_value, f.max_value) IS NOT NULL AND (%s)""".formatted(COLUMNS, condition));
        metadata.connection()
                .execute("CREATE OR REPLACE TEMP TABLE audited_bounds AS WITH folders AS (%s) %s"
                        .formatted(metadata.tablesWithFolders(), chosen));
        List<String> paths = metadata.rows("SELECT DISTINCT path FROM temp.audited_bounds").stream()
                .map(List::getFirst)
                .toList();
        List<FileBound> found = new ArrayList<>();
        for (int i = 0; i < paths.size(); i += FILES_AT_ONCE) {
            readFooters(paths.subList(i, Math.min(paths.size(), i + FILES_AT_ONCE)), found);
        }
        return found;
    }

    private void readFooters(List<String> paths, List<FileBound> found) {
        String list = paths.stream().map(path -> literal(path)).collect(joining(", ", "[", "]"));
        try {
            found.addAll(
                    fileBounds(OF_FILES.formatted(list, less("low", "min_value"), less("max_value", "high")), true));
        } catch (EngineException missingOrEncrypted) {
            metadata.connection().checkInterrupt();
            if (paths.size() > 1) {
                paths.forEach(path -> readFooters(List.of(path), found));
            } else {
                String query =
                        "SELECT table_id, column_id, data_file_id FROM temp.audited_bounds WHERE path IN " + list;
                found.addAll(fileBounds(query, false));
            }
        }
    }

    private List<FileBound> fileBounds(String query, boolean isWrong) {
        return metadata.rows(query).stream()
                .map(row -> new FileBound(
                        Long.parseLong(row.get(0)), Long.parseLong(row.get(1)), Long.parseLong(row.get(2)), isWrong))
                .toList();
    }
}
