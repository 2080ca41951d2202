package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.types.NeededDigits;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The values that a session's running statement could not put into plain numeric columns. An error would end DuckDB's
 * transaction, and tell of only one value. So while someone watches, such a value is noted here and replaced by NULL,
 * and the watcher must then throw the rows away. DuckDB's threads call {@link #note}.
 */
public final class Misfits {

    /** By the name of the table, and then of the column. Null while nobody watches. */
    private @Nullable Map<Declarations.Name, Map<String, NeededDigits>> noted;

    /** For a watcher that writes again by itself. */
    private Needs forgotten = new Needs();

    /**
     * What all the attempts of one write have needed. An attempt tells only of the values that did not fit, so room for
     * those alone could push the others out, and the point would go back and forth for ever.
     */
    public static final class Needs {
        private final Map<Declarations.Name, Map<String, NeededDigits>> tables = new HashMap<>();

        /** Gives all that the table has needed so far. */
        public Map<String, NeededDigits> adding(Declarations.Name table, Map<String, NeededDigits> columns) {
            Map<String, NeededDigits> all = tables.computeIfAbsent(table, _ -> new HashMap<>());
            columns.forEach((column, digits) -> all.merge(column, digits, NeededDigits::and));
            return Map.copyOf(all);
        }
    }

    /** Ends watched work that has met values which do not fit. */
    public static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1;

        public final transient Map<Declarations.Name, Map<String, NeededDigits>> tables;

        private Found(Map<Declarations.Name, Map<String, NeededDigits>> tables) {
            super(null, null, false, false);
            this.tables = Map.copyOf(tables);
        }

        /** For a watcher that cannot make room. */
        public SqlException refusal() {
            Map.Entry<String, NeededDigits> first =
                    tables.values().iterator().next().entrySet().iterator().next();
            return Misfits.refusal(first.getKey(), first.getValue());
        }
    }

    /** Throws {@link Found} in the place of giving the result, if anything has been noted and not forgotten. */
    public <T> T watch(Supplier<T> work) {
        Map<Declarations.Name, Map<String, NeededDigits>> outer = exchange(new HashMap<>());
        try {
            T result = work.get();
            requireNone();
            return result;
        } finally {
            exchange(outer);
        }
    }

    private synchronized @Nullable Map<Declarations.Name, Map<String, NeededDigits>> exchange(
            @Nullable Map<Declarations.Name, Map<String, NeededDigits>> next) {
        Map<Declarations.Name, Map<String, NeededDigits>> before = noted;
        noted = next;
        forgotten = before == null ? new Needs() : forgotten;
        return before;
    }

    /** @param table one with an empty name stands for a column whose point nobody will move */
    synchronized void note(Declarations.Name table, String column, NeededDigits digits) {
        if (noted == null || table.name().isEmpty()) {
            throw refusal(column, digits);
        }
        noted.computeIfAbsent(table, _ -> new HashMap<>()).merge(column, digits, NeededDigits::and);
    }

    public synchronized boolean any() {
        return noted != null && !noted.isEmpty();
    }

    public synchronized void requireNone() {
        if (noted != null && !noted.isEmpty()) {
            throw new Found(noted);
        }
    }

    /** Empty if its values have fitted. Otherwise it includes what earlier attempts needed. */
    public synchronized Map<String, NeededDigits> of(Declarations.Name table) {
        Map<String, NeededDigits> columns = noted == null ? null : noted.get(table);
        return columns == null ? Map.of() : forgotten.adding(table, columns);
    }

    /** For a watcher that has made room, and will write the rows again. */
    public synchronized void forget(Declarations.Name table) {
        if (noted != null) {
            noted.remove(table);
        }
    }

    private static SqlException refusal(String column, NeededDigits digits) {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
                "numeric column \"%s\" has no room for %d digits before the point and %d after, and this statement cannot move its point",
                column, digits.whole(), digits.fraction());
    }
}
