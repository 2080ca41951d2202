package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;

/** How one kind of catalog goes into a backup and comes back. */
interface CatalogDump {
    @FunctionalInterface
    interface Step {
        void run() throws IOException, SQLException, InterruptedException;
    }

    /** Gives nothing if the catalog holds nothing of a lake. The draft folder is for temporary files. */
    Optional<LakeFacts> write(BackupWriter out, Path draft) throws IOException, SQLException, InterruptedException;

    /** Replaces the catalog. {@code saveCurrent} runs before any change, and stops the restore by throwing. */
    void restore(BackupFile backup, Step saveCurrent, Consumer<String> progress)
            throws IOException, SQLException, InterruptedException;

    static CatalogDump of(TenantConfig tenant, CatalogWorker worker) {
        return switch (tenant.catalog()) {
            case Catalog.File file -> new FileDump(file, worker);
            case Catalog.Postgres server -> new PostgresDump(server);
            case Catalog.MotherDuck _ ->
                throw new SqlException(
                        SqlState.FEATURE_NOT_SUPPORTED,
                        "Lakegate cannot back up, restore or migrate the MotherDuck catalog of tenant \"%s\""
                                .formatted(tenant.name()));
        };
    }
}
