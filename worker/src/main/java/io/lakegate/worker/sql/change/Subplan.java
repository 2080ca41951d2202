package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query whose rows are buffered, and which later subplans read by its name.
 *
 * @param checks if there are any, the last column is {@link #VIOLATION}: NULL, or the index of the one that the row fails
 * @param target the table that the checks are of
 */
public record Subplan(
        String name,
        Sql query,
        List<RowCheck> checks,
        @Nullable ChangedTable target) {
    public static final String VIOLATION = "@violation";
}
