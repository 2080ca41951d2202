package io.lakegate.it.migration;

import static java.util.stream.Collectors.joining;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A tenant's lake outside any data folder. A PostgreSQL catalog has a database of its own, and an awkward schema. */
record TestLake(String name, String type, Path folder, Endpoint server, String catalogKeys, String lakeKeys) {
    static final String SCHEMA = "Lake One";

    private static final String DESCRIBE_POSTGRES = """
            SELECT concat_ws(' ', table_name, column_name, data_type, column_default, is_nullable)
            FROM information_schema.columns WHERE table_schema = '%s'
            UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = '%<s' AND indexname !~ '^(idx|lakegate)_'
            UNION ALL SELECT concat_ws(' ', table_name, grantee, privilege_type)
            FROM information_schema.table_privileges WHERE table_schema = '%<s'
            UNION ALL SELECT tablename || query_to_xml(format('SELECT t::text FROM %%I.%%I t ORDER BY 1', schemaname, tablename), true, true, '')
            FROM pg_tables WHERE schemaname = '%<s' ORDER BY 1""".formatted(SCHEMA);

    static TestLake of(String name, String type) {
        return new TestLake(
                name,
                type,
                Scratch.directory(),
                type.equals("postgres") ? Postgres.shared().freshDatabase() : null,
                "",
                "");
    }

    TestLake with(String keys) {
        return new TestLake(name, type, folder, server, catalogKeys, keys);
    }

    TestLake throughPgBouncer() {
        return new TestLake(name, type, folder, server, ", via_pgbouncer: true", lakeKeys);
    }

    TestLake synced() {
        return new TestLake(
                name, type, folder, server, ", sync: {path: '%s/'}".formatted(Scratch.directory()), lakeKeys);
    }

    /** Not started. The user {@code u} owns every tenant. */
    static Gateway gateway(List<TestLake> lakes) {
        Product.installExtensions();
        return Gateway.configured("users: {u: {password: p, tenants: {%s}}}\ntenants: {%s}"
                .formatted(
                        lakes.stream().map(lake -> lake.name + ": owner").collect(joining(", ")),
                        lakes.stream().map(TestLake::yaml).collect(joining(", "))));
    }

    private String yaml() {
        String catalog = server == null
                ? "{type: %s, path: '%s'%s}".formatted(type, file(), catalogKeys)
                : (catalogKeys.isEmpty() ? server : PgBouncer.shared().before(server))
                        .catalogYaml()
                        .replaceFirst("}$", ", schema: '" + SCHEMA + "'" + catalogKeys + "}");
        return "%s: {catalog: %s, storage: {path: '%s/data'}, lake: {checkpoint_interval: 0%s}}"
                .formatted(name, catalog, folder, lakeKeys.isEmpty() ? "" : ", " + lakeKeys);
    }

    Path file() {
        return folder.resolve("catalog.db");
    }

    String attach(String options) {
        String target = server == null ? (type.equals("sqlite") ? "sqlite:" : "") + file() : PlainDuckDb.target(server);
        return "ATTACH 'ducklake:%s' AS lake (DATA_PATH '%s/data/'%s%s)"
                .formatted(
                        target,
                        folder,
                        server == null ? "" : ", METADATA_SCHEMA '" + SCHEMA + "'",
                        options.isEmpty() ? "" : ", " + options);
    }

    Endpoint on(Gateway gateway) {
        return gateway.endpoint(name, "u", "p");
    }

    Output command(Gateway gateway, String command, String... further) {
        return gateway.command(command, name)
                .arguments(further)
                .arguments("--config", gateway.configFile().toString())
                .run();
    }

    List<Path> backups(Gateway gateway) throws IOException {
        Path backups = gateway.dataDirectory().resolve("backups");
        if (!Files.isDirectory(backups)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(backups)) {
            return files.filter(file -> file.getFileName().toString().startsWith(name + "-"))
                    .sorted()
                    .toList();
        }
    }

    /** The definitions and rows of a PostgreSQL or SQLite catalog. */
    List<String> contents() {
        return server != null
                ? server.lines(DESCRIBE_POSTGRES)
                : Python.run(
                                "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).iterdump(), sep='\\n')",
                                file().toString())
                        .lines();
    }

    @Override
    public String toString() {
        return name;
    }
}
