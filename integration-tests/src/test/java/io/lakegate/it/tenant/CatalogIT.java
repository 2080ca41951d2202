package io.lakegate.it.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the differential cases cannot show: psql's commands, and the catalog across sessions, workers and tenants. */
class CatalogIT {
    private static final Path FILES = Scratch.directory();

    private static Endpoint metadata;
    private static TenantGateway gateway;
    private static Endpoint shop;
    private static Endpoint other;

    @BeforeAll
    static void start() {
        Python.run("""
                import os, sys, pyarrow
                from deltalake import write_deltalake
                write_deltalake(f"{sys.argv[1]}/delta/clicks", pyarrow.table({"id": [1], "page": ["home"]}))
                os._exit(0)
                """, FILES.toString());
        metadata = Postgres.shared().freshDatabase();
        gateway = TenantGateway.start(
                "",
                Map.of(
                        "shop",
                        "storage: {path: '%s/ducklake/'}, delta: {enabled: true}".formatted(FILES),
                        "other",
                        "catalog: " + metadata.catalogYaml()));
        shop = gateway.tenant("shop");
        other = gateway.tenant("other");
        shop.execute(
                "CREATE TABLE orders (id int NOT NULL, code varchar(7) DEFAULT 'new')",
                "COMMENT ON COLUMN orders.code IS 'as printed'",
                "CREATE VIEW open_orders AS SELECT id FROM orders");
        other.execute("CREATE TABLE elsewhere (id int)");
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static List<String> psql(String command) {
        return shop.psql(command).succeeded().lines();
    }

    private static String columnsOf(String table) {
        return ("SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                        + " WHERE attrelid = to_regclass('%s') AND attnum > 0 ORDER BY attnum")
                .formatted(table);
    }

    @Test
    void psqlListsObjects() {
        assertThat(psql("\\l")).singleElement().asString().startsWith("shop|pg_database_owner|UTF8|");
        assertThat(psql("\\dn"))
                .contains("delta|pg_database_owner", "public|pg_database_owner")
                .noneMatch(line -> line.startsWith("_lakegate"));
        assertThat(psql("\\dt")).containsExactly("public|orders|table|u");
        assertThat(psql("\\dv")).containsExactly("public|open_orders|view|u");
        assertThat(psql("\\df public.*")).isEmpty();
        assertThat(psql("\\df upper")).anyMatch(line -> line.startsWith("pg_catalog|upper|text|text|"));
        assertThat(psql("\\du")).anyMatch(line -> line.startsWith("u|"));
    }

    @Test
    void psqlDescribesATable() {
        assertThat(psql("\\d orders"))
                .containsExactly("id|integer||not null|", "code|character varying(7)|||'new'::character varying");
        assertThat(psql("\\d+ orders").get(1)).contains("|extended|").endsWith("|as printed");
    }

    @Test
    void tabCompletionFindsVisibleNames() {
        assertThat(shop.lines("""
                SELECT c.relname, NULL::pg_catalog.text FROM pg_catalog.pg_class c
                WHERE c.relkind IN ('r', 'v') AND (c.relname) LIKE 'o%' AND pg_catalog.pg_table_is_visible(c.oid)
                  AND c.relnamespace <> (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = 'pg_catalog')
                UNION ALL
                SELECT NULL::pg_catalog.text, n.nspname FROM pg_catalog.pg_namespace n
                WHERE n.nspname LIKE 'o%' AND n.nspname NOT LIKE E'pg\\\\_%'
                LIMIT 1000"""))
                .map(line -> line.substring(0, line.indexOf('|')))
                .containsExactlyInAnyOrder("orders", "open_orders");
    }

    @Test
    void deltaTablesAreListed() {
        assertThat(psql("\\dt delta.*")).containsExactly("delta|clicks|table|pg_database_owner");
        assertThat(shop.lines(columnsOf("delta.clicks"))).containsExactly("id|bigint", "page|text");
    }

    @Test
    void noOtherTenantShows() {
        assertThat(other.lines("SELECT datname FROM pg_database")).containsExactly("other");
        assertThat(other.lines("SELECT DISTINCT datname FROM pg_stat_activity")).containsExactly("other");
        assertThat(other.lines("SELECT relname FROM pg_class WHERE relname IN ('orders', 'clicks', 'elsewhere')"))
                .containsExactly("elsewhere");
        assertThat(other.lines("SELECT relname FROM pg_class WHERE relname LIKE 'ducklake%'"))
                .isEmpty();
    }

    @Test
    void systemRelationsCannotBeWritten() {
        try (WireClient client = shop.wire()) {
            assertThat(client.query("DELETE FROM pg_class").error().sqlState()).isEqualTo("42501");
        }
    }

    @Test
    void ddlByAPlainDuckDbShowsAtOnce() throws SQLException {
        try (WireClient client = other.wire();
                Connection plain = PlainDuckDb.openLake(metadata)) {
            assertThat(client.query(columnsOf("outside")).lines()).isEmpty();

            Jdbc.execute(plain, "CREATE TABLE public.outside (a UTINYINT, b STRUCT(x INTEGER), c VARCHAR[])");
            assertThat(client.query(columnsOf("outside")).lines()).containsExactly("a|smallint", "b|jsonb", "c|text[]");

            Jdbc.execute(plain, "DROP TABLE public.outside");
            assertThat(client.query(columnsOf("outside")).lines()).isEmpty();
        }
    }

    @Test
    void repeatableReadKeepsItsCatalog() {
        try (WireClient client = other.wire()) {
            client.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM pg_class")
                    .succeeded();
            other.execute("CREATE TABLE later (id int)");

            assertThat(client.query(columnsOf("later")).lines()).isEmpty();
            client.query("COMMIT").succeeded();
            assertThat(client.query(columnsOf("later")).lines()).containsExactly("id|integer");
        }
    }

    @Test
    void preparedQuerySeesLaterDdl() throws SQLException {
        try (Connection connection = other.jdbc(Map.of("prepareThreshold", "1"));
                PreparedStatement query =
                        connection.prepareStatement("SELECT count(*) FROM pg_class WHERE relname LIKE 'step%'")) {
            for (int tables = 0; tables < 3; tables++) {
                try (ResultSet rows = query.executeQuery()) {
                    rows.next();
                    assertThat(rows.getInt(1)).isEqualTo(tables);
                }
                other.execute("CREATE TABLE step%d (id int)".formatted(tables));
            }
        }
    }

    @Test
    void oidOutlastsARenameAndTheWorker() {
        other.execute("CREATE TABLE first_name (id int)");
        List<String> oid = other.lines("SELECT 'first_name'::regclass::oid");
        other.execute("ALTER TABLE first_name RENAME TO second_name");

        List<ProcessHandle> workers = gateway.workers("other");
        workers.forEach(ProcessHandle::destroyForcibly);
        TenantGateway.eventually(() -> workers.stream().noneMatch(ProcessHandle::isAlive)
                && other.psql("SELECT 1").exitCode() == 0);

        assertThat(other.lines("SELECT 'second_name'::regclass::oid")).isEqualTo(oid);
    }
}
