package io.lakegate.worker.catalog;

import io.lakegate.worker.history.Snapshots;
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
                SELECT 'SCHEMA', schema_id, 0, 0, 0, schema_name, '', '', false, {changed} {catalog}.ducklake_schema {since}
                UNION ALL
                SELECT 'TABLE', table_id, 0, schema_id, 0, table_name, '', '', false,
                       {changed} {catalog}.ducklake_table {since}
                UNION ALL
                SELECT 'VIEW', view_id, 0, schema_id, 0, view_name, sql, '', false,
                       {changed} {catalog}.ducklake_view {since}
                UNION ALL
                SELECT 'COLUMN', table_id, column_id, coalesce(parent_column, 0), column_order, column_name, column_type,
                       CASE WHEN default_value IS NULL OR default_value = 'NULL' THEN ''
                            WHEN default_value_type = 'expression' THEN default_value
                            ELSE '''' || replace(default_value, '''', '''''') || '''' END,
                       NOT coalesce(nulls_allowed::BOOLEAN, true), {changed} {catalog}.ducklake_column {since}
                UNION ALL
                SELECT 'COMMENT', object_id, 0, 0, 0, '', value, '', false,
                       {changed} {catalog}.ducklake_tag {since} AND key = 'comment'
                UNION ALL
                SELECT 'COMMENT', table_id, column_id, 0, 0, '', value, '', false,
                       {changed} {catalog}.ducklake_column_tag {since} AND key = 'comment'
                UNION ALL
                SELECT 'BASE', 0, 0, 0, 0, '', '', '', false, {from}, NULL
                FROM {catalog}.ducklake_snapshot WHERE snapshot_id = {from})
            SELECT kind, id::VARCHAR, part::VARCHAR, parent::VARCHAR, place::VARCHAR, name, coalesce(text, ''), default_sql,
                   not_null::VARCHAR, born::VARCHAR, present::VARCHAR
            FROM (SELECT *, born <= {to} AND coalesce(ended > {to}, true) AS present FROM versioned)
            WHERE kind = 'BASE' OR present <> (born <= {from} AND coalesce(ended > {from}, true))""";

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
            long born) {}

    /** Reads only what differs, in either direction. */
    LakeRows at(long target, Snapshots snapshots) {
        List<List<String>> difference = snapshots.ask(DIFFERENCE
                .replace("{changed}", "begin_snapshot, end_snapshot FROM")
                .replace(
                        "{since}",
                        "WHERE (begin_snapshot > %1$d OR end_snapshot > %1$d)".formatted(Math.min(snapshot, target)))
                .replace("{from}", Long.toString(snapshot))
                .replace("{to}", Long.toString(target)));
        // With a snapshot, expiry removes the rows that tell what has been dropped since.
        if (snapshot >= 0
                && difference.stream().noneMatch(cells -> cells.getFirst().equals("BASE"))) {
            return NONE.at(target, snapshots);
        }
        Map<Long, List<Entry>> changed = new HashMap<>();
        for (List<String> cells : difference) {
            if (!cells.getFirst().equals("BASE")) {
                List<Entry> rows = changed.computeIfAbsent(
                        Long.valueOf(cells.get(1)), id -> new ArrayList<>(objects.getOrDefault(id, List.of())));
                if (Boolean.parseBoolean(cells.getLast())) {
                    rows.add(row(cells));
                } else {
                    rows.remove(row(cells));
                }
            }
        }
        Map<Long, List<Entry>> all = new HashMap<>(objects);
        all.putAll(changed);
        all.values().removeIf(List::isEmpty);
        return new LakeRows(target, all);
    }

    private static Entry row(List<String> cells) {
        return new Entry(
                Kind.valueOf(cells.get(0)),
                Long.parseLong(cells.get(2)),
                Long.parseLong(cells.get(3)),
                Long.parseLong(cells.get(4)),
                cells.get(5),
                cells.get(6),
                cells.get(7),
                Boolean.parseBoolean(cells.get(8)),
                Long.parseLong(cells.get(9)));
    }
}
