package io.lakegate.worker.catalog;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.catalog.LakeRows.Entry;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.remedy.WidenedColumns;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.declared.Declarations;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A record knows its table and columns by name, and a plain DuckDB may have changed them since. DuckLake keeps every
 * earlier version of a living table's rows, even after their snapshots expire, and those give the ids behind the names.
 */
record RecordHistory(Snapshots snapshots) {
    private static final String FORMER_TABLES = """
            SELECT schema_id::VARCHAR, table_name, table_id::VARCHAR, begin_snapshot::VARCHAR, end_snapshot::VARCHAR
            FROM {catalog}.ducklake_table WHERE end_snapshot > %d AND table_id IN (
                SELECT table_id FROM {catalog}.ducklake_table GROUP BY table_id HAVING count(*) > 1)""";

    private static final String FORMER_COLUMNS = """
            SELECT column_id::VARCHAR, column_name, coalesce(default_value, 'NULL'),
                coalesce(nulls_allowed::BOOLEAN, true)::VARCHAR
            FROM {catalog}.ducklake_column WHERE table_id = %1$d AND parent_column IS NULL
                AND begin_snapshot <= %2$d AND (end_snapshot IS NULL OR end_snapshot > %2$d)""";

    /**
     * The id of the table that each of these records was written for, if that table has been renamed.
     *
     * @param schemas names by id
     */
    Map<Entry, Optional<Long>> subjects(List<Entry> records, Map<Long, String> schemas) {
        Map<Entry, Optional<Long>> subjects = new HashMap<>();
        if (records.isEmpty()) {
            return subjects;
        }
        Map<String, Entry> byName = new HashMap<>();
        for (Entry record : records) {
            byName.put(record.name(), record);
            subjects.put(record, Optional.empty());
        }
        long oldest = records.stream().mapToLong(Entry::born).min().orElseThrow();
        for (List<String> cells : snapshots.ask(FORMER_TABLES.formatted(oldest))) {
            String schema = schemas.get(Long.valueOf(cells.get(0)));
            Entry record = schema == null ? null : byName.get(Declarations.viewName(schema, cells.get(1)));
            if (record != null
                    && Long.parseLong(cells.get(3)) <= record.born()
                    && record.born() < Long.parseLong(cells.get(4))) {
                subjects.put(record, Optional.of(Long.valueOf(cells.get(2))));
            }
        }
        return subjects;
    }

    /** What the record says of the table's present columns. */
    Declarations follow(long table, Entry record, List<Entry> columns) {
        Declarations declared = Declarations.parse(record.text());
        if (columns.stream().allMatch(column -> column.born() <= record.born())) {
            return declared;
        }
        Map<Long, List<String>> present = formerColumns(
                table, columns.stream().mapToLong(Entry::born).max().orElseThrow());
        Map<String, String> newNames = new HashMap<>();
        for (Map.Entry<Long, List<String>> former :
                formerColumns(table, record.born()).entrySet()) {
            List<String> before = former.getValue();
            List<String> now = present.get(former.getKey());
            String name = before.get(1);
            if (now == null) {
                declared = declared.dropping(name);
                continue;
            }
            Declarations.Column column = declared.column(name);
            declared = declared.with(
                    name,
                    column.withDefault(before.get(2).equals(now.get(2)) ? column.defaultText() : null)
                            .withNotNull(before.get(3).equals(now.get(3)) && column.notNull()));
            newNames.put(name, now.get(1));
        }
        return declared.renaming(newNames);
    }

    /** The types to which a column of the table has been widened, and whose values its older type would round. */
    Set<BaseType> widenedTypes(long table) {
        return snapshots
                .ask(WidenedColumns.QUERY.formatted("{catalog}.ducklake_column", "table_id = " + table))
                .stream()
                .map(cells -> ColumnTypes.of(StoredTypes.ofLake(cells.get(2), List.of()))
                        .base())
                .collect(Collectors.toSet());
    }

    private Map<Long, List<String>> formerColumns(long table, long snapshot) {
        return snapshots.ask(FORMER_COLUMNS.formatted(table, snapshot)).stream()
                .collect(
                        Collectors.toMap(cells -> Long.valueOf(cells.getFirst()), cells -> cells, (first, _) -> first));
    }
}
