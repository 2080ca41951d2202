package io.lakegate.it.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.config.Folders;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The deltalake package writes every table once, and the tests move tables and commits into place. */
class DeltaIT {
    private static final String SECOND_COMMIT = "_delta_log/00000000000000000001.json";
    private static final Path WRITTEN = Scratch.directory();
    private static final Path TEAM = Scratch.directory();

    private static TenantGateway gateway;
    private static WireClient client;

    @BeforeAll
    static void startWithNoDeltaFolder() {
        Python.run("""
                import os, sys, pyarrow
                from deltalake import DeltaTable, write_deltalake
                def write(name, columns, **options):
                    write_deltalake(f"{sys.argv[1]}/{name}", pyarrow.table(columns), **options)
                for name in ["it's \\"Odd\\" é", "growing", "widening", "healthy", "damaged", "replaced", "alone"]:
                    write(name, {"id": [1, 2]})
                write("growing", {"id": [3]}, mode="append")
                write("widening", {"id": [3], "note": ["new"]}, mode="append", schema_mode="merge")
                write("successor", {"word": ["other"]})
                write("orders", {"id": [1, 2, 3], "region": ["n", "s", "s"]}, partition_by=["region"])
                DeltaTable(f"{sys.argv[1]}/orders").delete("id = 3")
                os._exit(0)
                """, WRITTEN.toString());
        gateway = TenantGateway.start(
                "",
                Map.of(
                        "t", "storage: {path: '%s/ducklake/'}, delta: {enabled: true}".formatted(TEAM),
                        "one", "delta: {enabled: true, path: '%s/alone'}".formatted(WRITTEN)));
        client = gateway.tenant("t").wire();
        client.query("CREATE TABLE names AS FROM (VALUES (1, 'one'), (2, 'two'), (3, 'three')) v(id, name)")
                .succeeded();
    }

    @AfterAll
    static void stopGateway() {
        client.close();
        gateway.close();
    }

    private static Path publish(String table) throws IOException {
        return Files.move(
                WRITTEN.resolve(table),
                Files.createDirectories(TEAM.resolve("delta")).resolve(table));
    }

    private static String count(String table) {
        return client.query("SELECT count(*) FROM " + table).value();
    }

    @Test
    void tableAddedLaterJoinsWithLakeTables() throws IOException {
        assertThat(client.query("FROM delta.orders").error().sqlState()).isEqualTo("42P01");

        publish("orders");

        assertThat(client.query("SELECT name, region FROM delta.orders JOIN names USING (id) ORDER BY id")
                        .lines())
                .containsExactly("one|n", "two|s");
        assertThat(count("delta.main.orders")).isEqualTo("2");
    }

    @Test
    void folderNameStaysAName() throws IOException {
        publish("it's \"Odd\" é");

        assertThat(count("delta.\"it's \"\"Odd\"\" é\"")).isEqualTo("2");
    }

    @Test
    void transactionKeepsItsSnapshotWhileTheTableGrows() throws IOException {
        Path commit = Files.move(WRITTEN.resolve("growing").resolve(SECOND_COMMIT), WRITTEN.resolve("growth"));
        Path table = publish("growing");
        client.query("BEGIN").succeeded();
        assertThat(count("delta.growing")).isEqualTo("2");

        Files.move(commit, table.resolve(SECOND_COMMIT));

        assertThat(gateway.tenant("t").lines("SELECT count(*) FROM delta.growing"))
                .containsExactly("3");
        assertThat(count("delta.growing")).isEqualTo("2");
        client.query("COMMIT").succeeded();
        assertThat(count("delta.growing")).isEqualTo("3");
    }

    @Test
    void columnAddedLaterAppears() throws IOException {
        Path commit = Files.move(WRITTEN.resolve("widening").resolve(SECOND_COMMIT), WRITTEN.resolve("width"));
        Path table = publish("widening");
        assertThat(count("delta.widening")).isEqualTo("2");

        Files.move(commit, table.resolve(SECOND_COMMIT));

        assertThat(client.query("FROM delta.widening ORDER BY id").lines())
                .containsExactly("1|NULL", "2|NULL", "3|new");
    }

    @Test
    void tableMadeAnewIsReadWithItsOwnColumns() throws IOException {
        Path table = publish("replaced");
        assertThat(count("delta.replaced")).isEqualTo("2");

        Folders.delete(table);
        Files.move(WRITTEN.resolve("successor"), table);

        assertThat(client.query("FROM delta.replaced").lines()).containsExactly("other");
    }

    @Test
    void brokenTableHarmsNothingElseAndReturnsWhenRepaired() throws IOException {
        publish("healthy");
        Path table = publish("damaged");
        assertThat(count("delta.damaged")).isEqualTo("2");

        Files.writeString(table.resolve(SECOND_COMMIT), "{not json");

        assertThat(client.query("FROM delta.damaged").error().message()).contains("damaged");
        assertThat(count("delta.healthy")).isEqualTo("2");
        assertThat(client.query("FROM misspelt").error().sqlState()).isEqualTo("42P01");
        assertThat(client.query("SELECT view_name FROM duckdb_views()").lines()).contains("healthy");

        Files.delete(table.resolve(SECOND_COMMIT));
        assertThat(count("delta.damaged")).isEqualTo("2");
    }

    @Test
    void pathThatIsItselfATableIsCalledDelta() {
        assertThat(gateway.tenant("one").lines("SELECT id FROM delta.delta ORDER BY id"))
                .containsExactly("1", "2");
    }
}
