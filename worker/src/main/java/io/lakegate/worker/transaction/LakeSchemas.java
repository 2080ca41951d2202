package io.lakegate.worker.transaction;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives DuckDB a search path. PostgreSQL skips a schema that does not exist and DuckDB refuses it, so the lake's schemas
 * must be known. The last list that any session saw serves as a first guess, which keeps a query out of most logins.
 */
public final class LakeSchemas {
    private static final String OWN_SCHEMA = "$user";

    /** Nobody waits for one of these to be made. */
    private static final Set<String> OPTIONAL =
            Set.of(OWN_SCHEMA, "public", "pg_catalog", "pg_temp", "information_schema", "");

    private final String alias;
    private volatile Set<String> lastSeen = Set.of();

    public LakeSchemas(String alias) {
        this.alias = alias;
    }

    /** Returns false if a schema is missing that the client is likely to be waiting for. */
    boolean apply(Connection connection, List<String> path, String user, boolean schemasChanged) {
        if (!schemasChanged && !lastSeen.isEmpty() && complete(path, lastSeen)) {
            try {
                set(connection, path, user, lastSeen);
                return true;
            } catch (EngineException e) {
                e.rethrowUnless(ErrorKind.CATALOG);
            }
        }
        Set<String> existing = Set.copyOf(connection
                .query("SELECT schema_name FROM duckdb_schemas() WHERE database_name = $1", Sql.literal(alias))
                .texts());
        lastSeen = existing;
        set(connection, path, user, existing);
        return complete(path, existing);
    }

    private static boolean complete(List<String> path, Set<String> existing) {
        return path.stream().allMatch(name -> existing.contains(name) || OPTIONAL.contains(name));
    }

    static List<String> searched(List<String> path, String user) {
        return Stream.concat(path.stream().map(name -> name.equals(OWN_SCHEMA) ? user : name), Stream.of("main"))
                .distinct()
                .toList();
    }

    private void set(Connection connection, List<String> path, String user, Set<String> existing) {
        Stream<String> found =
                searched(path, user).stream().filter(name -> existing.contains(name) || name.equals("main"));
        Sql entries = Sql.join(",", found.toList(), name -> Sql.name(List.of(alias, name)));
        connection.execute("SET search_path = $1", Sql.literal(entries.text()));
    }
}
