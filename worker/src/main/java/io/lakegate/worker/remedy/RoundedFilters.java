package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Fails a scan whose filter DuckDB would round to an older file's type: see {@link WidenedColumns}. A translated query
 * keeps such a filter out of the scan, but DuckDB's dialect, a macro and an older view do not.
 */
public final class RoundedFilters {
    private static final String MARK = "lakegate_rounded_filter";

    /**
     * A filter on a struct counts as one on every field. Inlined rows cannot be looked for here, so there may be older
     * ones until a repair has passed. DuckLake takes the first rows that it gets for the scan's files, so this gives
     * none. It fails by naming an unknown setting, since other errors would abort the catalog's transaction.
     */
    private static final String CHECK = """
            SET VARIABLE lakegate_verdict = (
            WITH c AS (FROM {METADATA_CATALOG}.ducklake_column WHERE table_id = $1),
            last AS (SELECT max(changed) AS changed FROM ($2) w JOIN c ON c.column_id = w.column_id
              WHERE changed <= {SNAPSHOT_ID} AND (c.column_id IN ($3) OR parent_column IS NOT NULL
                AND EXISTS (FROM c WHERE column_id IN ($3) AND column_type = 'struct')))
            SELECT CASE WHEN EXISTS (FROM {METADATA_CATALOG}.ducklake_data_file
                WHERE table_id = $1 AND begin_snapshot <= changed AND coalesce(end_snapshot > {SNAPSHOT_ID}, true))
              OR changed IS NOT NULL AND EXISTS (FROM {METADATA_CATALOG}.ducklake_inlined_data_tables WHERE table_id = $1)
                AND NOT EXISTS (FROM {METADATA_CATALOG}.ducklake_metadata
                  WHERE key = $4 AND TRY_CAST(value AS BIGINT) BETWEEN changed AND {SNAPSHOT_ID})
              THEN $5 ELSE 'threads' END FROM last);
            SET VARIABLE lakegate_verdict = current_setting(getvariable('lakegate_verdict'));
            """;

    private record Note(long version, boolean mayBeWidened) {}

    private final Map<Long, Note> notes = new ConcurrentHashMap<>();

    /**
     * Must be told before a session reads a new version of a table's columns. Scans of most tables then cost nothing.
     *
     * @param version the snapshot of its newest column
     */
    public void note(long table, long version, boolean mayBeWidened) {
        notes.merge(
                table,
                new Note(version, mayBeWidened),
                (old, next) -> version > old.version() || (version == old.version() && !mayBeWidened) ? next : old);
    }

    /** A statement to run before a scan that filters these columns, or nothing. */
    Sql check(long table, List<Long> columns) {
        Note note = notes.get(table);
        if (note != null && !note.mayBeWidened()) {
            return Sql.empty();
        }
        Sql widened = WidenedColumns.query(Sql.of("c"), Sql.bool(true));
        Sql ids = Sql.list(columns, Sql::number);
        return Sql.of(CHECK, number(table), widened, ids, WidenedColumns.REWRITTEN_UNTIL, literal(MARK));
    }

    public static Optional<SqlException> explain(EngineException error) {
        return Optional.of(error)
                .filter(_ -> error.hasMarker("DuckLake: unrecognized configuration parameter \"" + MARK))
                .map(_ -> new SqlException(
                                SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                                "DuckDB would round a filter on a column whose type is wider than in its older files",
                                error)
                        .withHint("Run CALL lakegate.repair_bounds() and CHECKPOINT,"
                                + " or query the table itself with lakegate.dialect = postgres."));
    }
}
