package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query whose rows are held, and which later stages read by its name.
 *
 * @param checks if there are any, the last column is {@link #FAULT}: NULL, or the index of the one that the row has
 * @param target the table that the faults are of
 */
public record Subplan(
        String name,
        Sql query,
        List<RowCheck> checks,
        @Nullable ChangedTable target) {
    public static final String FAULT_NAME = "@fault";
    public static final String FAULT = '"' + FAULT_NAME + '"';
}
