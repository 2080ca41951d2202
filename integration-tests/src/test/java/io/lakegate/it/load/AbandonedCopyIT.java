package io.lakegate.it.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A large COPY that does not reach its end leaves no row and no file. */
class AbandonedCopyIT {
    private static final String ROWS =
            IntStream.rangeClosed(1, 450_000).mapToObj(n -> n + "\n").collect(Collectors.joining());

    enum Ending {
        BAD_VALUE,
        REPEATED_KEY,
        COPY_FAIL,
        DISCONNECT
    }

    @ParameterizedTest
    @CsvSource({
        "DUCKDB, int, BAD_VALUE",
        "POSTGRES, int, BAD_VALUE",
        "DUCKDB, int, COPY_FAIL",
        "DUCKDB, int, DISCONNECT",
        "POSTGRES, int PRIMARY KEY, REPEATED_KEY",
        "DUCKDB, int PRIMARY KEY, DISCONNECT"
    })
    void nothingIsLeft(Catalog catalog, String type, Ending ending) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute("CREATE TABLE big (n " + type + ")");
        File tenant = SharedGateway.deltaDirectory(catalog).getParent().toFile();
        try (WireClient client = lake.wire()) {
            client.send(Frontend.query("COPY big FROM STDIN")).readUntil(Backend.CopyInResponse.class::isInstance);
            client.send(Frontend.copyData(ROWS));
            if (type.equals("int")) {
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> !dataFiles(tenant, lake).isEmpty());
            }
            switch (ending) {
                case BAD_VALUE ->
                    assertThat(lastRow(client, "oops").where()).isEqualTo("COPY big, line 450001, column n: \"oops\"");
                case REPEATED_KEY -> assertThat(lastRow(client, "7").where()).isEqualTo("COPY big, line 450001");
                case COPY_FAIL ->
                    assertThat(client.exchange(Frontend.copyFail("no")).error().sqlState())
                            .isEqualTo("57014");
                case DISCONNECT -> client.close();
            }
        }
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(dataFiles(tenant, lake)).isEmpty());
        assertThat(lake.lines("SELECT count(*) FROM big")).containsExactly("0");
    }

    @Test
    void aRollbackDeletesItsFilesAlsoWhileAnotherSessionCommits() {
        Endpoint lake = SharedGateway.freshSchema(Catalog.DUCKDB);
        Endpoint elsewhere = SharedGateway.freshSchema(Catalog.DUCKDB);
        lake.execute("CREATE TABLE undone (n int)");
        elsewhere.execute("CREATE TABLE busy (n int)");
        File tenant = SharedGateway.deltaDirectory(Catalog.DUCKDB).getParent().toFile();
        try (WireClient client = lake.wire();
                WireClient other = elsewhere.wire()) {
            for (int round = 0; round < 15; round++) {
                client.query("BEGIN; SET LOCAL lakegate.dialect = duckdb; INSERT INTO undone FROM range(100)")
                        .succeeded();
                other.query("BEGIN; INSERT INTO busy SELECT generate_series(1, 100)")
                        .succeeded();
                other.send(Frontend.query("COMMIT"));
                for (int step = 0; step < 2 * round; step++) {
                    client.query("SELECT 1").succeeded();
                }
                client.query("ROLLBACK").succeeded();
                other.readUntilReady().succeeded();
            }
        }
        assertThat(dataFiles(tenant, lake)).isEmpty();
    }

    private static Backend.ErrorResponse lastRow(WireClient client, String value) {
        return client.exchange(Frontend.copyData(value + "\n"), Frontend.copyDone())
                .error();
    }

    private static List<String> dataFiles(File tenant, Endpoint lake) {
        return filesUnder(new File(tenant, "ducklake/" + lake.schema())).toList();
    }

    /** Files.walk would fail on a file that is deleted meanwhile. */
    private static Stream<String> filesUnder(File folder) {
        File[] entries = folder.listFiles();
        return entries == null
                ? Stream.empty()
                : Stream.of(entries).flatMap(entry -> entry.isFile() ? Stream.of(entry.getName()) : filesUnder(entry));
    }
}
