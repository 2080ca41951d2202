package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.catalog.LakeRows.Entry;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.remedy.WidenedColumns;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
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
record RecordHistory(Metadata metadata) {
    private static final String FORMER_TABLES = """
            SELECT schema_id, table_name, table_id, begin_snapshot, end_snapshot
            FROM {table} WHERE end_snapshot > $1 AND table_id IN (
                SELECT table_id FROM {table} GROUP BY table_id HAVING count(*) > 1)""";

    private static final String FORMER_COLUMNS = """
            SELECT column_id, column_name, coalesce(default_value, 'NULL'), coalesce(nulls_allowed::BOOLEAN, true)
            FROM {column} c WHERE table_id = $1 AND parent_column IS NULL AND $2""";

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
        for (Row former : metadata.query(FORMER_TABLES, number(oldest))) {
            String schema = schemas.get(former.number(0));
            Entry record = schema == null ? null : byName.get(Declarations.viewName(schema, former.text(1)));
            if (record != null && former.number(3) <= record.born() && record.born() < former.number(4)) {
                subjects.put(record, Optional.of(former.number(2)));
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
        Map<Long, Row> present = formerColumns(
                table, columns.stream().mapToLong(Entry::born).max().orElseThrow());
        Map<String, String> newNames = new HashMap<>();
        for (Row before : formerColumns(table, record.born()).values()) {
            Row now = present.get(before.number(0));
            String name = before.text(1);
            if (now == null) {
                declared = declared.dropping(name);
                continue;
            }
            Declarations.Column column = declared.column(name);
            declared = declared.with(
                    name,
                    column.withDefault(before.text(2).equals(now.text(2)) ? column.defaultText() : null)
                            .withNotNull(before.text(3).equals(now.text(3)) && column.notNull()));
            newNames.put(name, now.text(1));
        }
        return declared.renaming(newNames);
    }

    /** The types to which a column of the table has been widened, and whose values its older type would round. */
    Set<BaseType> widenedTypes(long table) {
        Sql query = WidenedColumns.query(metadata.sql("{column}"), Sql.of("table_id = $1", number(table)));
        return metadata.query(query).stream()
                .map(row -> StoredTypes.ofLake(row.text(2), List.of()))
                .map(type -> ColumnTypes.of(type).base())
                .collect(Collectors.toSet());
    }

    private Map<Long, Row> formerColumns(long table, long snapshot) {
        return metadata.query(FORMER_COLUMNS, number(table), Metadata.liveAt("c", snapshot)).stream()
                .collect(Collectors.toMap(row -> row.number(0), row -> row, (first, _) -> first));
    }
}
