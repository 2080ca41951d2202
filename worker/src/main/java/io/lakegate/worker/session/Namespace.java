package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A session's statements or portals, by name. The one with the empty name is replaced without being closed first. */
final class Namespace<T> {
    private static final int MAX_STATEMENTS = 10_000;
    private static final int MAX_PORTALS = 1_000;

    private final Map<String, T> entries = new ConcurrentHashMap<>();
    private final Set<String> changed = new HashSet<>();
    private final String noun;
    private final int limit;
    private final SqlState missing;
    private final SqlState duplicate;
    private final Consumer<T> release;
    private @Nullable UnaryOperator<T> wake;

    private Namespace(String noun, int limit, SqlState missing, SqlState duplicate, Consumer<T> release) {
        this.noun = noun;
        this.limit = limit;
        this.missing = missing;
        this.duplicate = duplicate;
        this.release = release;
    }

    static Namespace<Statement> statements() {
        return new Namespace<>(
                "prepared statement",
                MAX_STATEMENTS,
                SqlState.INVALID_SQL_STATEMENT_NAME,
                SqlState.DUPLICATE_PREPARED_STATEMENT,
                statement -> statement.plan().close());
    }

    static Namespace<Portal> portals() {
        return new Namespace<>(
                "portal", MAX_PORTALS, SqlState.INVALID_CURSOR_NAME, SqlState.DUPLICATE_CURSOR, Portal::close);
    }

    T add(String name, Supplier<T> make) {
        if (name.isEmpty()) {
            close(name);
        } else if (entries.containsKey(name)) {
            throw new SqlException(duplicate, "%s \"%s\" already exists".formatted(noun, name));
        } else if (entries.size() - (entries.containsKey("") ? 1 : 0) >= limit) {
            throw new SqlException(
                            SqlState.PROGRAM_LIMIT_EXCEEDED, "a session can have at most %d %ss".formatted(limit, noun))
                    .withHint("Close those that are no longer needed.");
        }
        T entry = make.get();
        entries.put(name, entry);
        noteChange(name);
        return entry;
    }

    T named(String name) {
        T entry = entries.get(name);
        if (entry == null) {
            throw new SqlException(missing, "%s \"%s\" does not exist".formatted(noun, name));
        }
        if (wake != null) {
            entry = wake.apply(entry);
            entries.put(name, entry);
        }
        return entry;
    }

    /** From now on its changes are noted for {@link #takeChanged}, and an entry is woken when it is asked for. */
    void makeMovable(UnaryOperator<T> waking) {
        wake = waking;
    }

    private void noteChange(String name) {
        if (wake != null) {
            changed.add(name);
        }
    }

    void takeChanged(Consumer<String> names) {
        if (!changed.isEmpty()) {
            changed.forEach(names);
            changed.clear();
        }
    }

    /** DuckDB's threads read it for the system views, and entries may be closed while it is walked. */
    Map<String, T> all() {
        return entries;
    }

    boolean has(String name) {
        return entries.containsKey(name);
    }

    void close(String name) {
        T entry = entries.remove(name);
        if (entry != null) {
            noteChange(name);
            release.accept(entry);
        }
    }

    void closeAll() {
        if (!entries.isEmpty()) {
            List.copyOf(entries.keySet()).forEach(this::close);
        }
    }
}
