package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The table that a staged write changes.
 *
 * @param keys those that are enforced and that the statement may take or give up
 * @param triggered the rules that the statement may set off
 * @param rowText gives SQL for a row's values in a message
 */
public record ChangedTable(
        Relation table, Sql sql, List<UniqueKey> keys, List<TableRule.Triggered> triggered, Supplier<Sql> rowText) {
    /** What SQL about one row calls it. It has the table's columns by name. */
    public static final String ROW_NAME = "_row";

    public static final Sql ROW = Sql.name(ROW_NAME);

    public boolean isTemporary() {
        return table.origin() == Relation.Origin.TEMPORARY;
    }

    /** With the keys that another statement on the table has, too. */
    public ChangedTable withKeysOf(ChangedTable other) {
        Map<String, UniqueKey> all = new LinkedHashMap<>();
        Stream.concat(keys.stream(), other.keys.stream()).forEach(key -> all.putIfAbsent(key.name(), key));
        return all.size() == keys.size()
                ? this
                : new ChangedTable(table, sql, List.copyOf(all.values()), triggered, rowText);
    }

    /** Whether another transaction can take one of its keys. */
    public boolean hasSharedKeys() {
        return !isTemporary() && !keys.isEmpty();
    }
}
