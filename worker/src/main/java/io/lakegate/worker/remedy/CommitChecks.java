package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Fails the commits that DuckLake should refuse and does not. Most checks are SQL in the catalog's own transaction, and
 * run again in each of DuckLake's attempts, so they also hold against a plain DuckDB, which takes no commit lock.
 *
 * <p>A transaction asks for a check by leaving a {@link Note} on its connection.
 */
public final class CommitChecks {
    /** DuckLake compares no inlined delete with a merge, a rewrite or a delete file (duckdb/ducklake#1215). */
    private static final String[] RIVALS = {"deleted_from_table", "inlined_delete", "merge_adjacent", "rewrite_delete"};

    private static final String RIVALLED = """
            {METADATA_CATALOG}.ducklake_snapshot_changes, (VALUES $1) rivals (pattern)
            WHERE snapshot_id > $2 AND snapshot_id < {SNAPSHOT_ID} AND ',' || changes_made || ',' LIKE pattern""";

    /** A delete from a file that a table names twice takes effect in only one of the two (duckdb/ducklake#1294). */
    private static final String NAMED_TWICE = """
            (SELECT max(begin_snapshot) AS snapshot_id FROM {METADATA_CATALOG}.ducklake_data_file
             WHERE end_snapshot IS NULL AND table_id IN (
               SELECT table_id FROM {METADATA_CATALOG}.ducklake_data_file WHERE begin_snapshot = {SNAPSHOT_ID})
             GROUP BY table_id, path HAVING count(*) > 1) twice WHERE snapshot_id = {SNAPSHOT_ID}""";

    /** DuckDB rounds a filter's constant to the scale of the file. The file's bounds show that scale. */
    private static final String COARSER = """
            (SELECT d.begin_snapshot AS snapshot_id FROM {METADATA_CATALOG}.ducklake_data_file d
             JOIN {METADATA_CATALOG}.ducklake_column c ON c.table_id = d.table_id AND c.end_snapshot IS NULL
             JOIN {METADATA_CATALOG}.ducklake_file_column_stats s
               ON s.table_id = d.table_id AND s.column_id = c.column_id AND s.data_file_id = d.data_file_id
             WHERE d.begin_snapshot = {SNAPSHOT_ID} AND d.mapping_id IS NOT NULL AND s.min_value IS NOT NULL
               AND c.column_type LIKE 'decimal%'
               AND c.column_type NOT LIKE '%,' || length(split_part(s.min_value, '.', 2)) || ')') coarser""";

    /** Outside DuckDB, such a value is kept as text that does not read back (duckdb/ducklake#1175, #1435). */
    private static final String GARBLED = """
            (SELECT begin_snapshot AS snapshot_id FROM {METADATA_CATALOG}.ducklake_column
             WHERE table_id IN ($1) AND end_snapshot IS NULL
               AND (column_type = 'struct' OR column_type = 'json' AND parent_column IS NOT NULL)) nested""";

    /** A flush removes these rows before its commit, and a second attempt brings them back (duckdb/ducklake#1364). */
    private static final String REMOVE_FLUSHED =
            "DELETE FROM {METADATA_CATALOG}.ducklake_inlined_delete_$1 WHERE begin_snapshot <= $2;";

    /**
     * A plain DuckDB that commits after us misses the same conflicts (duckdb/ducklake#1084). But its deletes give way to
     * an insert, or to a merge and a flush. So a commit that inserts nothing claims those two, which change no row.
     */
    private static final String CLAIM = """
            UPDATE {METADATA_CATALOG}.ducklake_snapshot_changes SET changes_made = changes_made || $1
            WHERE snapshot_id = {SNAPSHOT_ID};""";

    /** What is known of a transaction. */
    sealed interface Note {}

    sealed interface Based extends Note {
        long snapshot();
    }

    /** It writes, and has read this snapshot. */
    public record Writes(long snapshot) implements Based {}

    /** It calls DuckLake's maintenance functions, and has read this snapshot. */
    public record Maintains(long snapshot) implements Based {}

    /** It has seen, under the commit lock, that nothing has been committed since its snapshot. */
    public record Unrivalled() implements Note {}

    /** It has called {@code ducklake_add_data_files}. */
    public record AddsFiles() implements Note {}

    /** The catalog's error for a failed check has one of these names, which the check's own text does not. */
    private enum Failure {
        OVERTAKEN,
        ADDED_TWICE,
        OTHER_SCALE,
        NOT_INLINABLE;

        Sql ifAny(@CompileTimeConstant String rows, Fragment... fillings) {
            Sql from = Sql.of(rows, fillings);
            return Sql.of(
                    "SELECT CAST('LAKEGATE' || '_$1_' || snapshot_id AS BIGINT) FROM $2;", Sql.word(name()), from);
        }

        boolean caused(EngineException error) {
            return error.hasMarker("LAKEGATE_" + this + "_");
        }
    }

    private final String catalogType;
    private volatile List<Note> notes = List.of();

    CommitChecks(String catalogType) {
        this.catalogType = catalogType;
    }

    /**
     * Runs the connection's commit. One runs at a time.
     *
     * @param stopInlining is run before a transaction is told to try again, because its rows cannot be inlined
     */
    void around(Connection connection, Runnable commit, Runnable stopInlining) {
        notes = connection.notes(Note.class);
        try {
            commit.run();
        } catch (EngineException e) {
            if (Failure.ADDED_TWICE.caused(e)) {
                throw new SqlException(SqlState.DUPLICATE_OBJECT, "a file has been added to a table that has it", e)
                        .withHint("The view lakegate.files lists each table's files.");
            }
            if (Failure.OTHER_SCALE.caused(e)) {
                throw new SqlException(
                                SqlState.DATATYPE_MISMATCH,
                                "an added file has a numeric of another scale than its column",
                                e)
                        .withHint("Load the rows with INSERT ... SELECT from read_parquet.");
            }
            if (Failure.NOT_INLINABLE.caused(e)) {
                stopInlining.run();
                throw tryAgain("This catalog cannot hold inlined structs or arrays of JSON. Rows now go to files.");
            }
            throw Failure.OVERTAKEN.caused(e) ? tryAgain("Another transaction has changed the same table.") : e;
        } finally {
            notes = List.of();
        }
    }

    /** For a transaction that has lost to another, and surely not committed. */
    public static SqlException tryAgain(String detail) {
        return SqlState.SERIALIZATION_FAILURE
                .error("could not serialize access due to concurrent update")
                .withDetail(detail);
    }

    /** The SQL to end the running commit with, given its statement that lists its changes. */
    Sql sql(ChangeList changes) {
        List<Sql> sql = new ArrayList<>();
        for (Note note : notes) {
            if (note instanceof Based based) {
                sql.add(notOvertaken(changes, based.snapshot()));
            }
            if (note instanceof Maintains(long snapshot)) {
                changes.tables("deleted_from_table")
                        .forEach(table -> sql.add(Sql.of(REMOVE_FLUSHED, number(table), number(snapshot))));
            } else if (note instanceof AddsFiles) {
                sql.addAll(List.of(Failure.ADDED_TWICE.ifAny(NAMED_TWICE), Failure.OTHER_SCALE.ifAny(COARSER)));
            }
        }
        List<Long> inlined = changes.tables("inlined_insert");
        if (!inlined.isEmpty() && List.of("postgres", "sqlite").contains(catalogType)) {
            sql.add(Failure.NOT_INLINABLE.ifAny(GARBLED, Sql.list(inlined, Sql::number)));
        }
        // No other program can commit across our commit to a catalog file.
        String claims = catalogType.equals("postgres") ? claims(changes) : "";
        if (!claims.isEmpty()) {
            sql.add(Sql.of(CLAIM, literal(claims)));
        }
        return Sql.join("", sql);
    }

    private static String claims(ChangeList changes) {
        List<Long> inserted = changes.tables("inserted_into_table", "inlined_insert");
        List<Long> compacted = changes.tables("merge_adjacent", "rewrite_delete");
        return changes.tables(RIVALS).stream()
                .filter(table -> !inserted.contains(table))
                .map(table -> ",inline_flush:" + table + (compacted.contains(table) ? "" : ",merge_adjacent:" + table))
                .collect(joining());
    }

    private static Sql notOvertaken(ChangeList changes, long snapshot) {
        List<Sql> patterns = changes.tables(RIVALS).stream()
                .flatMap(table -> Stream.of(RIVALS).map(kind -> Sql.of("('%,$1:$2,%')", Sql.word(kind), number(table))))
                .toList();
        return patterns.isEmpty()
                ? Sql.empty()
                : Failure.OVERTAKEN.ifAny(RIVALLED, Sql.list(patterns), number(snapshot));
    }
}
