package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.stream.Stream;

/** The doctor's remedies that edit the catalog, which no client's SQL may. Each commits by itself. */
public final class Repairs {
    private final LakeConnection lake;

    public Repairs(Connection connection, String alias, UpkeepPlan plan) {
        lake = new LakeConnection(connection, alias, plan);
    }

    /** Takes files out of every snapshot. The ids are separated by commas. */
    public void giveUpFiles(String kind, String ids) {
        boolean areIds = Stream.of(ids.split(",", -1)).allMatch(id -> id.strip().matches("[0-9]{1,18}"));
        if (!List.of("data", "delete").contains(kind) || !areIds) {
            throw SqlException.invalidParameter("these are not a kind of file and a list of ids")
                    .withHint("Use the statement that lakegate doctor prints.");
        }
        Sql list = Sql.list(List.of(ids.split(",")), id -> number(Long.parseLong(id.strip())));
        Sql files = lake.metadata().table("ducklake_" + kind + "_file");
        lake.change(Sql.of(
                "UPDATE $1 SET end_snapshot = begin_snapshot WHERE $2_file_id IN ($3)", files, Sql.word(kind), list));
    }

    /** Writes what is missing of a mapping, from the columns that the table had when its first file was added. */
    public void mapByName(long mapping) {
        Rows users = lake.query(
                "SELECT table_id, min(begin_snapshot) FROM {data_file} WHERE mapping_id = $1 GROUP BY table_id",
                number(mapping));
        if (users.isEmpty()) {
            throw SqlState.UNDEFINED_OBJECT.error("no file uses the name mapping " + mapping);
        }
        Sql table = number(users.getFirst().number(0));
        Sql mappingRow = lake.sql("""
                INSERT INTO {column_mapping} SELECT $1, $2, 'map_by_name'
                WHERE $1 NOT IN (SELECT mapping_id FROM {column_mapping})""", number(mapping), table);
        Sql live = Metadata.liveAt("c", users.getFirst().number(1));
        Sql nameRows = lake.sql("""
                INSERT INTO {name_mapping} SELECT $1, column_id, column_name, column_id, parent_column, false FROM {column} c
                WHERE table_id = $2 AND $3 AND $1 NOT IN (SELECT mapping_id FROM {name_mapping})
                ORDER BY column_id""", number(mapping), table, live);
        lake.change(mappingRow, nameRows);
    }
}
