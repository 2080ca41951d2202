package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.function.Supplier;

/**
 * The table that a staged write changes.
 *
 * @param keys those that are enforced and that the statement may break
 * @param rowText gives SQL for a row's values in a message
 */
public record ChangedTable(Relation table, Sql sql, List<UniqueKey> keys, Supplier<Sql> rowText) {
    /** What SQL about one row calls it. It has the table's columns by name. */
    public static final String ROW_NAME = "_row";

    public static final Sql ROW = Sql.name(ROW_NAME);

    public boolean isTemporary() {
        return table.origin() == Relation.Origin.TEMPORARY;
    }

    /** Whether another transaction can take one of its keys. */
    public boolean hasSharedKeys() {
        return !isTemporary() && !keys.isEmpty();
    }
}
