package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A session's statements or portals, by name. The one with the empty name is replaced without being closed first. */
final class Namespace<T> {
    private final Map<String, T> entries = new ConcurrentHashMap<>();
    private final String noun;
    private final SqlState missing;
    private final SqlState duplicate;
    private final Consumer<T> release;

    private Namespace(String noun, SqlState missing, SqlState duplicate, Consumer<T> release) {
        this.noun = noun;
        this.missing = missing;
        this.duplicate = duplicate;
        this.release = release;
    }

    static Namespace<Statement> statements() {
        return new Namespace<>(
                "prepared statement",
                SqlState.INVALID_SQL_STATEMENT_NAME,
                SqlState.DUPLICATE_PREPARED_STATEMENT,
                statement -> statement.plan().close());
    }

    static Namespace<Portal> portals() {
        return new Namespace<>("portal", SqlState.INVALID_CURSOR_NAME, SqlState.DUPLICATE_CURSOR, Portal::close);
    }

    T add(String name, Supplier<T> make) {
        if (name.isEmpty()) {
            close(name);
        } else if (entries.containsKey(name)) {
            throw new SqlException(duplicate, "%s \"%s\" already exists".formatted(noun, name));
        }
        T entry = make.get();
        entries.put(name, entry);
        return entry;
    }

    T named(String name) {
        T entry = entries.get(name);
        if (entry == null) {
            throw new SqlException(missing, "%s \"%s\" does not exist".formatted(noun, name));
        }
        return entry;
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
            release.accept(entry);
        }
    }

    void closeAll() {
        if (!entries.isEmpty()) {
            List.copyOf(entries.keySet()).forEach(this::close);
        }
    }
}
