package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.worker.sql.fragment.Sql;

/**
 * Finds the columns that DuckLake has widened in place, as a plain DuckDB may, and as Lakegate once did. DuckDB casts a
 * filter's constant to the type that each file has, and so misreads the older files if that cast rounds.
 */
public final class WidenedColumns {
    /** The catalog's key for the snapshot up to which all such older rows have been written again. */
    public static final Sql REWRITTEN_UNTIL = literal("lakegate_files_checked_1");

    private WidenedColumns() {}

    /**
     * Takes the table of columns and a condition on {@code table_id}. It gives the table, the column, its new type, and
     * the snapshot of the change. A wider integer is no such change.
     */
    public static Sql query(Sql columns, Sql tables) {
        return Sql.of("""
                SELECT table_id, column_id, later.column_type, later.begin_snapshot AS changed
                FROM (FROM $1 WHERE $2) earlier JOIN (FROM $1 WHERE $2) later USING (table_id, column_id)
                WHERE later.begin_snapshot = earlier.end_snapshot AND later.column_type <> earlier.column_type
                  AND regexp_matches(later.column_type, '^(decimal|float|timestamp)')""", columns, tables);
    }

    /**
     * Takes the table of columns. Rows older than a column stand for its first default. A widening may lose that, or
     * read a real's digits as a double. This gives the right text, and the table, column and snapshot that lack it.
     */
    public static Sql lostDefaults(Sql columns) {
        return Sql.of("""
                SELECT wanted, table_id, column_id, begin_snapshot FROM (
                  SELECT *, first(initial_default) OVER versions AS original,
                    if(column_type = 'float64' AND bool_or(column_type = 'float32') OVER versions,
                       TRY_CAST(original AS REAL)::DOUBLE::VARCHAR, original) AS wanted,
                    column_type <> first(column_type) OVER versions AS is_widened
                  FROM $1 WINDOW versions AS (PARTITION BY table_id, column_id ORDER BY begin_snapshot))
                WHERE is_widened AND wanted IS NOT NULL AND (initial_default IS NULL
                  OR column_type = 'float64' AND TRY_CAST(initial_default AS DOUBLE) <> TRY_CAST(wanted AS DOUBLE))""", columns);
    }
}
