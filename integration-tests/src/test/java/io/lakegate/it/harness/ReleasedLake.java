package io.lakegate.it.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** A lake that the first release wrote, from the resources in "released". It is the tenant t, which u owns. */
public final class ReleasedLake {

    private ReleasedLake() {}

    /** The gateway has not been started. */
    public static Gateway configured(String name) throws IOException {
        Gateway gateway = Gateway.configured("""
                users:
                  u: {password: p, tenants: {t: owner}}
                tenants:
                  t:
                    catalog: {type: sqlite, path: catalog.sqlite}
                    storage: {path: data}
                    lake: {attach_options: {OVERRIDE_DATA_PATH: true}}
                """);
        try (ZipInputStream zip =
                new ZipInputStream(ReleasedLake.class.getResourceAsStream("/released/" + name + ".zip"))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                if (entry.isDirectory()) {
                    Files.createDirectories(gateway.directory().resolve(entry.getName()));
                } else {
                    Files.copy(zip, gateway.directory().resolve(entry.getName()));
                }
            }
        }
        return gateway;
    }

    public static Connection inPlainDuckDb(Gateway stopped) throws SQLException {
        String options = "DATA_PATH '%s/data/', OVERRIDE_DATA_PATH true".formatted(stopped.directory());
        Connection duck = PlainDuckDb.attach("sqlite:" + stopped.directory() + "/catalog.sqlite", options);
        Jdbc.execute(duck, "USE lake.public");
        return duck;
    }
}
