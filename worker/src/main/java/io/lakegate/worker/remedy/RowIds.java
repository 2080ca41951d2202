package io.lakegate.worker.remedy;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the ids of updated rows through a merge, so that the change feed can pair a row's two versions.
 *
 * <p>An update's file holds its rows' ids, but also gets a range of new ones. If the ranges of some files adjoin,
 * DuckLake merges them without their own ids. So a commit that may have updated rows leaves a gap round each range.
 */
final class RowIds {
    private static final String NEW_FILES =
            "{METADATA_CATALOG}.ducklake_data_file WHERE table_id = $1 AND begin_snapshot = {SNAPSHOT_ID}";
    private static final String SPREAD = """
            UPDATE {METADATA_CATALOG}.ducklake_data_file
            SET row_id_start = row_id_start + 1 + data_file_id - (SELECT min(data_file_id) FROM $2)
            WHERE table_id = $1 AND begin_snapshot = {SNAPSHOT_ID};
            UPDATE {METADATA_CATALOG}.ducklake_table_stats SET next_row_id = next_row_id + 1 + (SELECT count(*) FROM $2)
            WHERE table_id = $1;""";

    private RowIds() {}

    /** The SQL to end a commit with, given its statement that lists its changes. */
    static Sql guard(ChangeList changes) {
        List<Long> updated = new ArrayList<>(changes.tables("deleted_from_table", "inlined_delete"));
        updated.retainAll(changes.tables("inserted_into_table"));
        // Inlined rows have the ids that follow the files'.
        updated.removeAll(changes.tables("inlined_insert"));
        return Sql.join("", updated, table -> Sql.of(SPREAD, number(table), Sql.of(NEW_FILES, number(table))));
    }
}
