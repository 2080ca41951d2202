package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Checks a table's bounds against its files' bounds in the catalog, and those against the files' footers. */
record BoundsAudit(LakeConnection lake) {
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
                  f.data_file_id IS NULL OR $2 OR $3
                  OR coalesce(f.value_count, 1) > 0 AND (f.min_value IS NULL AND t.min_value IS NOT NULL
                    OR f.max_value IS NULL AND t.max_value IS NOT NULL)
                  OR f.null_count > 0 AND NOT t.contains_null::BOOLEAN OR f.contains_nan::BOOLEAN)) IS TRUE AS is_wrong,
                (bool_or(f.min_value = t.min_value) AND bool_or(f.max_value = t.max_value)
                  AND NOT bool_or(was_altered OR contains(t.min_value || t.max_value, '{'))
                  AND (max(s.record_count) <= sum(d.record_count) FILTER (d.end_snapshot IS NULL)
                    OR t.table_id NOT IN (SELECT table_id FROM {inlined_data_tables}))) IS TRUE AS is_proven
              FROM (FROM {table_column_stats} WHERE $1) t JOIN $4 USING (table_id, column_id)
              JOIN {table_stats} s ON s.table_id = t.table_id
              LEFT JOIN (FROM {data_file} WHERE $1) d ON d.table_id = t.table_id
              LEFT JOIN (FROM {file_column_stats} WHERE $1) f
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
              FROM parquet_metadata($1) m JOIN (
                SELECT file_name, field_id, row_number() OVER (PARTITION BY file_name ORDER BY column_id) - 1 AS column_id
                FROM parquet_schema($1) WHERE coalesce(num_children, 0) = 0) USING (file_name, column_id))
            SELECT DISTINCT f.table_id, f.column_id, data_file_id FROM (
              SELECT *, if(is_real AND type = 'float64', TRY_CAST(stats_min_value AS REAL)::DOUBLE::TEXT, stats_min_value) AS low,
                if(is_real AND type = 'float64', TRY_CAST(stats_max_value AS REAL)::DOUBLE::TEXT, stats_max_value) AS high
              FROM temp.audited_bounds JOIN footers ON file_name = path AND field_id = column_id) f
            WHERE $2 OR $3
              OR has_nan AND starts_with(type, 'float') AND (max_value IS NOT NULL OR NOT contains_nan::BOOLEAN)
                AND (is_one_group AND max_value IN ('inf', '-inf') AND NOT contains_nan::BOOLEAN) IS NOT TRUE""";

    /** A column's bounds in a whole table. Those that are not wrong cannot be shown to be right, or to stay so. */
    record TableBound(long table, long column, boolean isWrong) {}

    /** A column's bounds in one file. Those that are not wrong are of a file whose footer cannot be read. */
    record FileBound(long table, long column, long file, boolean isWrong) {}

    /** The condition under which a row of statistics is that of one of these columns of a table or a file. */
    static <T> Sql among(
            @CompileTimeConstant String owner, List<T> bounds, ToLongFunction<T> id, ToLongFunction<T> column) {
        Sql pairs = Sql.list(
                bounds, bound -> Sql.of("($1, $2)", number(id.applyAsLong(bound)), number(column.applyAsLong(bound))));
        return Sql.of("($1, column_id) IN (VALUES $2)", Sql.of(owner), pairs);
    }

    /** Whether one text is less than another, as values of the column's type. NULL if that has no order here. */
    private static Sql less(@CompileTimeConstant String left, @CompileTimeConstant String right) {
        return Sql.of("""
                CASE WHEN starts_with(type, 'float') THEN TRY_CAST($1 AS DOUBLE) < TRY_CAST($2 AS DOUBLE)
                  WHEN regexp_matches(type, '^(u?int(8|16|32|64)$|decimal)') THEN TRY_CAST($1 AS DOUBLE) < TRY_CAST($2 AS DOUBLE)
                    OR TRY_CAST($1 AS DECIMAL(38, 18)) < TRY_CAST($2 AS DECIMAL(38, 18))
                  WHEN type = 'boolean' THEN TRY_CAST($1 AS BOOLEAN) < TRY_CAST($2 AS BOOLEAN)
                  WHEN type = 'date' THEN TRY_CAST($1 AS DATE) < TRY_CAST($2 AS DATE)
                  WHEN starts_with(type, 'timestamp') THEN TRY_CAST($1 AS TIMESTAMP) < TRY_CAST($2 AS TIMESTAMP)
                  WHEN type IN ('varchar', 'json', 'uuid', 'time') THEN $1 < $2 END""", Sql.of(left), Sql.of(right));
    }

    /** The bounds that are wrong or in doubt, of the tables whose {@code table_id} meets a condition. */
    List<TableBound> ofTables(Sql condition) {
        Sql tooHigh = less("f.min_value", "t.min_value");
        Sql tooLow = less("t.max_value", "f.max_value");
        return lake.query(OF_TABLES, condition, tooHigh, tooLow, lake.sql(COLUMNS))
                .map(row -> new TableBound(row.number(0), row.number(1), row.isTrue(2)));
    }

    /**
     * The same of files, among the bounds that meet a condition. That may name the bounds' row {@code f}, the file's
     * row {@code d}, and the column's {@code type}. An added file's bounds were taken from its footer.
     */
    List<FileBound> ofFiles(Sql condition) {
        lake.execute("""
                CREATE OR REPLACE TEMP TABLE audited_bounds AS WITH folders AS ($1)
                SELECT f.*, type, if(d.path_is_relative::BOOLEAN, folder, '') || d.path AS path
                FROM {file_column_stats} f JOIN $2 USING (table_id, column_id)
                JOIN {data_file} d USING (table_id, data_file_id) JOIN folders USING (table_id)
                WHERE d.mapping_id IS NULL AND coalesce(f.min_value, f.max_value) IS NOT NULL AND ($3)""", lake.tablesWithFolders(), lake.sql(COLUMNS), condition);
        List<String> paths =
                lake.query("SELECT DISTINCT path FROM temp.audited_bounds").texts();
        List<FileBound> found = new ArrayList<>();
        for (int i = 0; i < paths.size(); i += FILES_AT_ONCE) {
            readFooters(paths.subList(i, Math.min(paths.size(), i + FILES_AT_ONCE)), found);
        }
        return found;
    }

    private void readFooters(List<String> paths, List<FileBound> found) {
        Sql list = Sql.of("[$1]", Sql.list(paths, Sql::literal));
        try {
            Rows wrong = lake.query(OF_FILES, list, less("low", "min_value"), less("max_value", "high"));
            found.addAll(fileBounds(wrong, true));
        } catch (EngineException missingOrEncrypted) {
            lake.connection().checkInterrupt();
            if (paths.size() > 1) {
                paths.forEach(path -> readFooters(List.of(path), found));
            } else {
                Sql all = Sql.of("SELECT table_id, column_id, data_file_id FROM temp.audited_bounds");
                found.addAll(fileBounds(lake.query("$1 WHERE path IN $2", all, list), false));
            }
        }
    }

    private static List<FileBound> fileBounds(Rows rows, boolean isWrong) {
        return rows.map(row -> new FileBound(row.number(0), row.number(1), row.number(2), isWrong));
    }
}
