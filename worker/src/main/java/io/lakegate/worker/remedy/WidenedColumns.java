package io.lakegate.worker.remedy;

/**
 * Finds the columns that DuckLake has widened in place, as a plain DuckDB may, and as Lakegate once did. DuckDB casts a
 * filter's constant to the type that each file has, and so misreads the older files if that cast rounds.
 */
public final class WidenedColumns {
    /**
     * Takes the table of columns and a condition on {@code table_id}. It gives the table, the column, its new type, and
     * the snapshot of the change, all as text. A wider integer is no such change.
     */
    public static final String QUERY = """
            SELECT table_id::VARCHAR AS table_id, column_id::VARCHAR AS column_id, later.column_type,
              later.begin_snapshot::VARCHAR AS changed
            FROM (FROM %1$s WHERE %2$s) earlier JOIN (FROM %1$s WHERE %2$s) later USING (table_id, column_id)
            WHERE later.begin_snapshot = earlier.end_snapshot AND later.column_type <> earlier.column_type
              AND regexp_matches(later.column_type, '^(decimal|float|timestamp)')""";

    private WidenedColumns() {}
}
