package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.Set;

/**
 * What a statement does to one table.
 *
 * @param subplan the name of the one that has the rows, with the table's columns. Unless they are all inserted, they also have
 *     {@link #ACTION} and a {@link Locator}'s columns
 * @param assigned the columns that an update sets
 * @param settled the keys that ON CONFLICT has already looked for in the table
 */
public record RowChange(
        ChangedTable target, String subplan, Set<Action> actions, List<String> assigned, Set<String> settled) {
    public static final Sql ACTION = Sql.name("@action");

    /** In the order in which they are applied. */
    public enum Action implements Fragment {
        DELETE,
        UPDATE,
        INSERT;

        @Override
        public Sql sql() {
            return Sql.literal(name());
        }
    }

    /** The name under which the rows have the value that an assigned column had before. It is NULL in an inserted row. */
    public static Sql old(String column) {
        return Sql.name("@was " + column);
    }

    public boolean onlyInserts() {
        return actions.equals(Set.of(Action.INSERT));
    }

    /** The keys that no part of the statement itself has checked. */
    public List<UniqueKey> uncheckedKeys() {
        return target.keys().stream()
                .filter(key -> !settled.contains(key.name()) && !actions.equals(Set.of(Action.DELETE)))
                .toList();
    }
}
