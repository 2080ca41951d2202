package io.lakegate.config;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The database that holds a lake's metadata. */
public sealed interface Catalog {
    /** A catalog on this machine, which one worker has open at a time. */
    sealed interface File extends Catalog {
        Path path();
    }

    record DuckDb(Path path, @Nullable Sync sync) implements File {
        public DuckDb(Path path) {
            this(path, null);
        }
    }

    /**
     * Where a catalog file is kept in an object store: the object of this name in that folder.
     *
     * @param waits whether a commit is acknowledged only once the store has it
     */
    record Sync(Storage folder, String name, boolean waits) {}

    record Sqlite(Path path) implements File {
        /** After the catalog's name, it names the file that says how far each sequence has counted. */
        public static final String SEQUENCES = "-sequences";
    }

    /**
     * @param options further libpq keywords, such as sslmode. None of them is a secret
     * @param replica the server that {@code read} users are served from
     */
    record Postgres(
            String host,
            int port,
            String database,
            String user,
            @Nullable Secret password,
            String schema,
            Map<String, String> options,
            boolean viaPgBouncer,
            boolean disableThreadLocalCache,
            SecretOptions secret,
            @Nullable Postgres replica)
            implements Catalog {}

    record MotherDuck(
            String database, Secret token, @Nullable String region) implements Catalog {
        /** The database in which MotherDuck keeps the lake's metadata, as DuckDB attaches it. */
        public String metadataPath() {
            return "md:__ducklake_metadata_" + database;
        }
    }

    /** The type as the configuration spells it. */
    default String type() {
        return switch (this) {
            case DuckDb _ -> "duckdb";
            case Sqlite _ -> "sqlite";
            case Postgres _ -> "postgres";
            case MotherDuck _ -> "motherduck";
        };
    }

    /** Whether several processes may have it open at once. Most commits to SQLite fail when they do. */
    default boolean isShared() {
        return !(this instanceof File);
    }

    /** Where it is, for messages. */
    default String describe() {
        return switch (this) {
            case DuckDb file -> "DuckDB file " + file.path();
            case Sqlite file -> "SQLite file " + file.path();
            case Postgres server ->
                "PostgreSQL database %s at %s:%d".formatted(server.database(), server.host(), server.port());
            case MotherDuck hosted -> "MotherDuck database " + hosted.database();
        };
    }
}
