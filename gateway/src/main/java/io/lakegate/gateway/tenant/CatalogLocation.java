package io.lakegate.gateway.tenant;

import io.lakegate.config.Catalog;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.PostgresCatalog;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells a catalog from its copies, which hold the same lake and must not delete its files. What a catalog holds cannot
 * do that, so this goes by where it is. The words stay the same through a restore in place, a rename of its folder, a
 * failover and a change of address.
 */
final class CatalogLocation {
    private CatalogLocation() {}

    static List<String> of(TenantConfig tenant) throws IOException {
        List<String> places = new ArrayList<>();
        places.add(
                switch (tenant.catalog()) {
                    case Catalog.File file -> ofFile(file.path(), tenant.storage());
                    case Catalog.Postgres server -> ofServer(server);
                    case Catalog.MotherDuck hosted -> "motherduck:" + hosted.database();
                });
        if (tenant.catalog() instanceof Catalog.DuckDb(Path _, Catalog.Sync sync) && sync != null) {
            places.add("sync:" + sync.folder().dataPath() + sync.name());
        }
        return places.stream()
                .map(place -> URLEncoder.encode(place, StandardCharsets.UTF_8))
                .toList();
    }

    /** A path will not do, as two machines may have the same. An empty file's inode is not copied with its folder. */
    private static String ofFile(Path catalog, Storage storage) throws IOException {
        Path folder = Files.createDirectories(catalog.resolveSibling("")).toRealPath();
        if (storage instanceof Storage.Local(Path data)
                && Files.exists(data)
                && folder.equals(data.toRealPath().getParent())) {
            return "beside:" + catalog.getFileName();
        }
        Path anchor = Path.of(catalog + ".location");
        if (Files.notExists(anchor)) {
            if (!Files.isWritable(folder)) {
                return "read-only:" + catalog;
            }
            Files.write(anchor, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        return "file:%s:%d"
                .formatted(
                        Files.getAttribute(anchor, "unix:ino"),
                        Files.getLastModifiedTime(anchor).toMillis());
    }

    private static String ofServer(Catalog.Postgres server) throws IOException {
        String query = "SELECT system_identifier || ':' || current_database() FROM pg_catalog.pg_control_system()";
        try (PostgresCatalog catalog = PostgresCatalog.connect(server);
                Statement statement = catalog.connection().createStatement()) {
            try (ResultSet row = statement.executeQuery(query)) {
                row.next();
                return "postgres:%s:%s".formatted(row.getString(1), server.schema());
            } catch (SQLException e) {
                // The function is absent, or denied.
                if (!String.valueOf(e.getSQLState()).matches("42.*|0A.*")) {
                    throw e;
                }
                return "postgres:%s:%d:%s:%s"
                        .formatted(server.host(), server.port(), server.database(), server.schema());
            }
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
