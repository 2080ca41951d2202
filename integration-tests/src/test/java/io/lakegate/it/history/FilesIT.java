package io.lakegate.it.history;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilesIT {
    private static final String TABLE = "CREATE TABLE t (a int, b text, c bool, d int[])";
    private static final String ROWS =
            "INSERT INTO t VALUES (1, E'x,\"y\"\\n', true, ARRAY[1, 2]), (2, '', NULL, NULL)";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "t.parquet|",
                "t.data|(FORMAT parquet, COMPRESSION zstd)",
                "t.json|(FORMAT json)",
                "new/t.csv|(FORMAT csv, HEADER)",
                "t.csv.gz|CSV",
                "t.txt|",
                "t.bin|(FORMAT binary)"
            })
    void exportedFileLoadsAgain(String name, String options) {
        String file = "'%s' ".formatted(Lakes.OUTBOX.resolve(name));
        String given = Objects.toString(options, "");
        try (WireClient client = Lakes.writer(Lakes.fresh(Catalog.DUCKDB))) {
            after(client, TABLE, ROWS, "CREATE TEMP TABLE u AS FROM t LIMIT 0");
            assertThat(client.query("COPY t TO " + file + given + "; COPY u FROM " + file
                                    + given.replace(", COMPRESSION zstd", ""))
                            .succeeded()
                            .tags())
                    .containsExactly("COPY 2", "COPY 2");
            assertThat(client.query("FROM u ORDER BY a").lines())
                    .isEqualTo(client.query("FROM t ORDER BY a").lines());
        }
    }

    @ParameterizedTest
    @CsvSource({"rules.parquet", "rules.json"})
    void fileInDuckDbsFormatsMeetsDefaultsLengthsAndKeys(String name) {
        String file = "'%s'".formatted(Lakes.OUTBOX.resolve(name));
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            after(
                    client,
                    "COPY (VALUES ('a'), ('bcd')) TO " + file,
                    "CREATE TABLE narrow (column1 varchar(2))",
                    "CREATE TABLE keyed (id serial, column1 char(3) UNIQUE)",
                    "COPY keyed (column1) FROM " + file);
            assertRefused(client, "23505", "COPY keyed (column1) FROM " + file);
            assertRefused(client, "22001", "COPY narrow FROM " + file);
            after(client, "COPY narrow FROM " + file + " WHERE column1 < 'b'");
            assertThat(client.query("SELECT * FROM keyed ORDER BY id").lines()).containsExactly("1|a  ", "2|bcd");
            assertThat(client.query("SELECT * FROM narrow").lines()).containsExactly("a");
        }
    }

    @Test
    void largeExportHasTheBytesThatAClientWouldGet() {
        Path file = Lakes.OUTBOX.resolve("large.csv");
        String copy = "COPY (SELECT i, repeat('x', 1000), i > 5 FROM range(20000) r(i)) TO %s CSV HEADER";
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            after(client, copy.formatted("'" + file + "'"));
            assertThat(file)
                    .hasBinaryContent(
                            client.query(copy.formatted("STDOUT")).copied().getBytes(UTF_8));
        }
    }

    @Test
    void exportOfAWriteHasTheRowsThatItReturns() {
        Path file = Lakes.OUTBOX.resolve("returned.csv");
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            after(client, TABLE, ROWS);
            assertThat(client.query("COPY (DELETE FROM t WHERE a = 2 RETURNING a) TO '%s' CSV".formatted(file))
                            .tags())
                    .containsExactly("COPY 1");
            assertThat(file).hasContent("2");
        }
    }

    @Test
    void pinnedSessionExportsThePast() {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            String then = after(client, "CREATE TABLE t AS SELECT 1 AS a");
            after(
                    client,
                    "UPDATE t SET a = 2",
                    "SET lakegate.snapshot = " + then,
                    "COPY t TO '%s/old.parquet'".formatted(Lakes.OUTBOX));
            assertThat(client.query("FROM read_parquet('%s/old.parquet')".formatted(Lakes.OUTBOX))
                            .lines())
                    .containsExactly("1");
            assertRefused(client, "25006", "COPY t FROM '%s/old.parquet'".formatted(Lakes.OUTBOX));
        }
    }

    @Test
    void copyStaysInsideTheTenantsPlaces() throws IOException {
        Path tenant = Lakes.folder(Catalog.DUCKDB);
        Path input = Files.writeString(Lakes.INBOX.resolve("in.csv"), "a\r\n7\r\n");
        Path link = Files.createSymbolicLink(Lakes.OUTBOX.resolve("link"), Lakes.INBOX);
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        try (WireClient owner = lake.wire();
                WireClient reader = Lakes.reader(lake)) {
            after(owner, TABLE, "COPY t (a) FROM '%s' CSV HEADER".formatted(input));
            assertThat(reader.query("SELECT a FROM t").lines()).containsExactly("7");
            for (Object path : List.of(
                    input,
                    link.resolve("in.csv"),
                    Lakes.OUTBOX + "/../" + Lakes.INBOX.getFileName() + "/in.csv",
                    Lakes.OUTBOX + "-next/x.parquet",
                    tenant.resolve("ducklake/x.parquet"),
                    tenant.resolve("delta/x.parquet"),
                    "relative.csv")) {
                assertRefused(owner, "42501", "COPY t TO '%s'".formatted(path));
            }
            assertRefused(
                    owner,
                    "42501",
                    "COPY t FROM '%s/ducklake/**/*.parquet'".formatted(tenant),
                    "COPY t TO PROGRAM 'true'");
            assertRefused(owner, "42601", "COPY t TO '%s/x.parquet' (FILENAME_PATTERN '../x')".formatted(Lakes.OUTBOX));
            assertRefused(owner, "58030", "COPY t FROM '%s/missing.csv'".formatted(Lakes.INBOX));
            assertRefused(
                    reader,
                    "42501",
                    "COPY t TO '%s/x.csv'".formatted(Lakes.OUTBOX),
                    "COPY t (a) FROM '%s' CSV HEADER".formatted(input));
            assertThat(input).hasContent("a\n7\n");
        }
    }
}
