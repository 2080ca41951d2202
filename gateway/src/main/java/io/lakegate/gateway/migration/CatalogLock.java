package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * A lock on a lake that all gateways and commands see, and that ends with its process: an advisory lock in PostgreSQL,
 * or a lock on a file beside a catalog file.
 */
sealed interface CatalogLock extends AutoCloseable {
    /** Every release must use the same keys and names. Any number may be SERVING, which excludes RESTORING. */
    enum Purpose {
        MIGRATING(0x4C4B474D, ".migration-lock"),
        SERVING(0x4C4B4753, ".serving-lock"),
        RESTORING(0x4C4B4753, ".serving-lock");

        private final int key;
        private final String suffix;

        Purpose(int key, String suffix) {
            this.key = key;
            this.suffix = suffix;
        }
    }

    boolean isHeld() throws SQLException;

    @Override
    void close() throws IOException, SQLException;

    /** Gives nothing if another process has it. */
    static Optional<CatalogLock> tryTake(Catalog catalog, Purpose purpose) throws IOException, SQLException {
        return switch (catalog) {
            case Catalog.File file -> OnFile.tryTake(file.path(), purpose);
            case Catalog.Postgres server ->
                purpose == Purpose.SERVING
                        ? ServingConnection.tryTake(server, purpose.key)
                        : Advisory.tryTake(server, purpose);
            case Catalog.MotherDuck _ -> Optional.of(new Needless());
        };
    }

    record OnFile(FileChannel channel) implements CatalogLock {
        static Optional<CatalogLock> tryTake(Path catalog, Purpose purpose) throws IOException {
            Files.createDirectories(catalog.resolveSibling(""));
            FileChannel channel = FileChannel.open(
                    CatalogFiles.beside(catalog, purpose.suffix),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE);
            boolean taken = false;
            try {
                taken = channel.tryLock(0, Long.MAX_VALUE, purpose == Purpose.SERVING) != null;
                return taken ? Optional.of(new OnFile(channel)) : Optional.empty();
            } finally {
                if (!taken) {
                    channel.close();
                }
            }
        }

        @Override
        public boolean isHeld() {
            return channel.isOpen();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    record Advisory(PostgresCatalog catalog) implements CatalogLock {
        private static final int ANSWER_SECONDS = 10;

        /** Only a transaction's lock holds through PgBouncer. */
        static Optional<CatalogLock> tryTake(Catalog.Postgres server, Purpose purpose) throws SQLException {
            PostgresCatalog catalog = PostgresCatalog.connect(server);
            boolean taken = false;
            try {
                Connection connection = catalog.connection();
                String call = "SELECT pg_catalog.pg_try_advisory_xact_lock(%s, %s)"
                        .formatted(purpose.key, server.schema().hashCode());
                boolean granted = Queries.column(connection, call).contains("t");
                // Until the next statement the query keeps its snapshot, which would hold up VACUUM and index builds.
                Queries.execute(connection, "SET LOCAL statement_timeout = 0");
                taken = granted;
                return taken ? Optional.of(new Advisory(catalog)) : Optional.empty();
            } finally {
                if (!taken) {
                    catalog.close();
                }
            }
        }

        @Override
        public boolean isHeld() throws SQLException {
            return catalog.connection().isValid(ANSWER_SECONDS);
        }

        @Override
        public void close() throws SQLException {
            catalog.close();
        }
    }

    record Serving(ServingConnection shared, PostgresCatalog takenOn, String key) implements CatalogLock {
        @Override
        public boolean isHeld() throws SQLException {
            return shared.holds(takenOn);
        }

        @Override
        public void close() throws SQLException {
            shared.release(takenOn, key);
        }
    }

    /** For a catalog that Lakegate neither migrates nor restores. */
    record Needless() implements CatalogLock {
        @Override
        public boolean isHeld() {
            return true;
        }

        @Override
        public void close() {}
    }
}
