package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.function.Supplier;

/**
 * A table, and what must hold of its rows.
 *
 * @param keys those that are enforced and that the statement may break
 * @param rowText gives SQL for a row's values in a message
 */
public record ChangedTable(Relation table, Sql sql, List<UniqueKey> keys, Supplier<Sql> rowText) {
    /** What SQL about one row calls it. It has the table's columns by name. */
    public static final String ROW = "_row";

    public boolean isTemporary() {
        return table.origin() == Relation.Origin.TEMPORARY;
    }

    public List<Sql> columns() {
        return table.columns().stream().map(column -> Sql.name(column.name())).toList();
    }
}
