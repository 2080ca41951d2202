package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;

import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.remedy.WidenedColumns;
import java.util.List;

/** Puts back the defaults that a widening has lost. It must come before DuckLake reads the schema, which it keeps. */
final class LostDefaults {
    private LostDefaults() {}

    static void restore(LakeConnection metadata, CommitLock commitLock, String tables) {
        String columns = "(FROM {column} WHERE " + tables + ")";
        for (List<String> row : metadata.rows(metadata.withTables(WidenedColumns.LOST_DEFAULTS.formatted(columns)))) {
            String update =
                    "UPDATE %s SET initial_default = %s WHERE table_id = %s AND column_id = %s AND begin_snapshot = %s"
                            .formatted(
                                    metadata.table("column"), literal(row.get(0)), row.get(1), row.get(2), row.get(3));
            commitLock.exclusively(metadata.connection(), () -> {
                metadata.connection().execute(update);
                return true;
            });
        }
    }
}
