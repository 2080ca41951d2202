package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session's statements or portals, by name. The one with the empty name is replaced without being closed first. */
abstract class Namespace<T> {
    /** DuckDB's threads read it for the system views, and entries may be closed while it is walked. */
    final Map<String, T> entries = new ConcurrentHashMap<>();

    private final String noun;
    private final int limit;
    private final SqlState missing;

    Namespace(String noun, int limit, SqlState missing) {
        this.noun = noun;
        this.limit = limit;
        this.missing = missing;
    }

    abstract SqlException duplicate(String name);

    /** For an entry that has been removed. */
    abstract void release(String name, T entry);

    T add(String name, Supplier<T> make) {
        if (name.isEmpty()) {
            close(name);
        } else if (has(name)) {
            throw duplicate(name);
        } else if (entries.size() - (has("") ? 1 : 0) >= limit) {
            throw new SqlException(
                            SqlState.PROGRAM_LIMIT_EXCEEDED, "a session can have at most %d %ss".formatted(limit, noun))
                    .withHint("Close those that are no longer needed.");
        }
        T entry = make.get();
        entries.put(name, entry);
        return entry;
    }

    Optional<T> find(String name) {
        return Optional.ofNullable(entries.get(name));
    }

    T named(String name) {
        return find(name).orElseThrow(() -> SqlException.missing(missing, noun, name));
    }

    boolean has(String name) {
        return entries.containsKey(name);
    }

    void close(String name) {
        T entry = entries.remove(name);
        if (entry != null) {
            release(name, entry);
        }
    }

    /** The rows of a system view, which lists all but the unnamed entry. */
    List<@Nullable Object[]> rows(BiFunction<String, T, @Nullable Object[]> row) {
        return entries.entrySet().stream()
                .filter(entry -> !entry.getKey().isEmpty())
                .<@Nullable Object[]>map(entry -> row.apply(entry.getKey(), entry.getValue()))
                .toList();
    }
}
