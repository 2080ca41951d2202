package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows of DuckLake's metadata that describe the schema at one snapshot.
 *
 * @param objects by the id of a schema, table or view. The list of one that has not changed stays the same object
 */
record LakeRows(long snapshot, Map<Long, List<Entry>> objects) {
    static final LakeRows NONE = new LakeRows(-1, Map.of());

    /** The rows that just one of two snapshots has, and a row of the kind BASE unless the first has expired. */
    private static final String DIFFERENCE = """
            WITH versioned(kind, id, part, parent, place, name, text, default_sql, not_null, born, ended) AS (
                SELECT 'SCHEMA', schema_id, 0, 0, 0, schema_name, '', '', false,
                       begin_snapshot, end_snapshot FROM {schema} WHERE $3
                UNION ALL
                SELECT 'TABLE', table_id, 0, schema_id, 0, table_name, '', '', false,
                       begin_snapshot, end_snapshot FROM {table} WHERE $3
                UNION ALL
                SELECT 'VIEW', view_id, 0, schema_id, 0, view_name, sql, '', false,
                       begin_snapshot, end_snapshot FROM {view} WHERE $3
                UNION ALL
                SELECT 'COLUMN', table_id, column_id, coalesce(parent_column, 0), column_order, column_name, column_type,
                       CASE WHEN default_value IS NULL OR default_value = 'NULL' THEN ''
                            WHEN default_value_type = 'expression' THEN default_value
                            ELSE '''' || replace(default_value, '''', '''''') || '''' END,
                       NOT coalesce(nulls_allowed::BOOLEAN, true), begin_snapshot, end_snapshot FROM {column} WHERE $3
                UNION ALL
                SELECT 'COMMENT', object_id, 0, 0, 0, '', value, '', false,
                       begin_snapshot, end_snapshot FROM {tag} WHERE $3 AND key = 'comment'
                UNION ALL
                SELECT 'COMMENT', table_id, column_id, 0, 0, '', value, '', false,
                       begin_snapshot, end_snapshot FROM {column_tag} WHERE $3 AND key = 'comment'
                UNION ALL
                SELECT 'BASE', 0, 0, 0, 0, '', '', '', false, $1, NULL
                FROM {snapshot} WHERE snapshot_id = $1)
            SELECT kind, id, part, parent, place, name, text, default_sql, not_null, born, present
            FROM (SELECT *, born <= $2 AND coalesce(ended > $2, true) AS present FROM versioned)
            WHERE kind = 'BASE' OR present <> (born <= $1 AND coalesce(ended > $1, true))""";

    enum Kind {
        SCHEMA,
        TABLE,
        VIEW,
        COLUMN,
        COMMENT
    }

    /**
     * @param part a column's id, else 0
     * @param parent a relation's schema, or the column that a column is nested in
     * @param text a view's query, a column's type or a comment
     * @param born the snapshot that began it
     */
    record Entry(
            Kind kind,
            long part,
            long parent,
            long place,
            String name,
            String text,
            String defaultSql,
            boolean notNull,
            long born) {
        Entry(Row row) {
            this(
                    Kind.valueOf(row.text(0)),
                    row.number(2),
                    row.number(3),
                    row.number(4),
                    row.text(5),
                    row.text(6),
                    row.text(7),
                    row.isTrue(8),
                    row.number(9));
        }
    }

    /** Reads only what differs, in either direction. */
    LakeRows at(long target, Metadata metadata) {
        Sql changedSince = Sql.of("(begin_snapshot > $1 OR end_snapshot > $1)", number(Math.min(snapshot, target)));
        Rows difference = metadata.query(DIFFERENCE, number(snapshot), number(target), changedSince);
        // With a snapshot, expiry removes the rows that tell what has been dropped since.
        if (snapshot >= 0 && !difference.texts().contains("BASE")) {
            return NONE.at(target, metadata);
        }
        Map<Long, List<Entry>> changed = new HashMap<>();
        for (Row row : difference) {
            if (!row.text(0).equals("BASE")) {
                List<Entry> rows = changed.computeIfAbsent(
                        row.number(1), id -> new ArrayList<>(objects.getOrDefault(id, List.of())));
                if (row.isTrue(10)) {
                    rows.add(new Entry(row));
                } else {
                    rows.remove(new Entry(row));
                }
            }
        }
        Map<Long, List<Entry>> all = new HashMap<>(objects);
        all.putAll(changed);
        all.values().removeIf(List::isEmpty);
        return new LakeRows(target, all);
    }
}
