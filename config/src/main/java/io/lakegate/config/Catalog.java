package io.lakegate.config;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The database that holds a lake's metadata. */
public sealed interface Catalog {
    record DuckDb(Path path) implements Catalog {}

    /** The options are further libpq keywords, such as sslmode. None of them is a secret. */
    record Postgres(
            String host,
            int port,
            String database,
            String user,
            @Nullable Secret password,
            String schema,
            Map<String, String> options)
            implements Catalog {}

    /** Whether several processes may have it open at once. */
    default boolean isShared() {
        return switch (this) {
            case DuckDb _ -> false;
            case Postgres _ -> true;
        };
    }

    /** Where it is, for messages. */
    default String describe() {
        return switch (this) {
            case DuckDb file -> "DuckDB file " + file.path();
            case Postgres server ->
                "PostgreSQL database %s at %s:%d".formatted(server.database(), server.host(), server.port());
        };
    }
}
