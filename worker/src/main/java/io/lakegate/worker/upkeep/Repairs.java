package io.lakegate.worker.upkeep;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Connection;
import java.util.List;
import java.util.stream.Stream;

/** The doctor's remedies that edit the catalog, which no client's SQL may. Each commits by itself. */
public final class Repairs {
    private final LakeConnection metadata;

    public Repairs(Connection connection, String alias, UpkeepPlan plan) {
        metadata = new LakeConnection(connection, alias, plan.metadataSchema());
    }

    /** Takes files out of every snapshot. The ids are separated by commas. */
    public void giveUpFiles(String kind, String ids) {
        if (!List.of("data", "delete").contains(kind)
                || !Stream.of(ids.split(",", -1)).allMatch(Repairs::isId)) {
            throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "these are not a kind of file and a list of ids")
                    .withHint("Use the statement that lakegate doctor prints.");
        }
        metadata.change("UPDATE {%s_file} SET end_snapshot = begin_snapshot WHERE %1$s_file_id IN (%s)"
                .formatted(kind, Stream.of(ids.split(",")).map(String::strip).collect(joining(", "))));
    }

    private static boolean isId(String text) {
        return text.strip().matches("[0-9]{1,18}");
    }

    /** Writes what is missing of a mapping, from the columns that the table had when its first file was added. */
    public void mapByName(long mapping) {
        List<List<String>> users = metadata.rows(metadata.withTables(
                "SELECT table_id, min(begin_snapshot) FROM {data_file} WHERE mapping_id = %d GROUP BY table_id"
                        .formatted(mapping)));
        if (users.isEmpty()) {
            throw new SqlException(SqlState.UNDEFINED_OBJECT, "no file uses the name mapping " + mapping);
        }
        String table = users.getFirst().getFirst();
        metadata.change("""
                INSERT INTO {column_mapping} SELECT %d, %s, 'map_by_name'
                WHERE %1$d NOT IN (SELECT mapping_id FROM {column_mapping})""".formatted(mapping, table), """
                INSERT INTO {name_mapping} SELECT %d, column_id, column_name, column_id, parent_column, false FROM {column}
                WHERE table_id = %s AND begin_snapshot <= %s AND coalesce(end_snapshot > %3$s, true)
                  AND %1$d NOT IN (SELECT mapping_id FROM {name_mapping})
                ORDER BY column_id""".formatted(
                        mapping, table, users.getFirst().getLast()));
    }
}
