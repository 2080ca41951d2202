package io.lakegate.worker.session;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.schema.SystemSources;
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
    private final String sqlNoun;
    private final int limit;
    private final SqlState missing;
    private final SqlState duplicate;

    /** @param sqlNoun what SQL's statements call an entry, where the protocol's messages use the other noun */
    Namespace(String noun, String sqlNoun, int limit, SqlState missing, SqlState duplicate) {
        this.noun = noun;
        this.sqlNoun = sqlNoun;
        this.limit = limit;
        this.missing = missing;
        this.duplicate = duplicate;
    }

    /** For an entry that has been removed. */
    abstract void release(String name, T entry);

    T add(String name, Supplier<T> make) {
        if (name.isEmpty()) {
            close(name);
        } else if (has(name)) {
            throw duplicate.error("%s \"%s\" already exists", sqlNoun, name);
        } else if (entries.size() - (has("") ? 1 : 0) >= limit) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED
                    .error("a session can have at most %d %ss", limit, noun)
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

    T namedInSql(String name) {
        return find(name).orElseThrow(() -> SqlException.missing(missing, sqlNoun, name));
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

    void closeAll() {
        entries.keySet().forEach(this::close);
    }

    /** Carries out CLOSE or DEALLOCATE, and returns its tag. With no name, it closes all the entries. */
    String closeBy(String command, @Nullable String name) {
        if (name == null) {
            closeAll();
            return command + " ALL";
        }
        namedInSql(name);
        close(name);
        return command;
    }

    /** Supplies a system view, which lists all but the unnamed entry. */
    void listIn(SystemSources sources, String view, String columns, BiFunction<String, T, @Nullable Object[]> row) {
        Supplier<List<@Nullable Object[]>> rows = () -> entries.entrySet().stream()
                .filter(entry -> !entry.getKey().isEmpty())
                .<@Nullable Object[]>map(entry -> row.apply(entry.getKey(), entry.getValue()))
                .toList();
        sources.rows(view, columns, STATEMENT, _ -> rows.get());
    }
}
