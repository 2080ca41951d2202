package io.lakegate.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.DistantLake;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Counts what statements send to a PostgreSQL catalog and a store. A worker also talks to both in the background, and copies
 * take a while to be made, so a statement is repeated until it keeps its bound.
 */
class RoundTripsIT {
    private static final Map<String, String> NO_CACHES =
            Map.of("lakegate.result_cache", "off", "lakegate.table_cache", "off");
    private static final Map<String, String> COPIES = Map.of("lakegate.result_cache", "off");
    private static final String SUM = "SELECT sum(id) FROM t";

    private static Endpoint catalog;
    private static DistantLake lake;

    @BeforeAll
    static void start() throws IOException {
        catalog = Postgres.shared().freshDatabase();
        lake = new DistantLake(catalog, Duration.ZERO, Duration.ZERO);
        lake.endpoint()
                .execute(
                        "CREATE TABLE t AS SELECT id FROM generate_series(1, 100) id; CREATE VIEW v AS SELECT id FROM t WHERE id > 1");
    }

    @AfterAll
    static void stop() throws IOException {
        lake.close();
    }

    private static void assertSoon(Unchecked.Action check) {
        await().atMost(Duration.ofSeconds(20))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .untilAsserted(check::run);
    }

    private static void assertTrips(int most, Unchecked.Action work) {
        assertSoon(() -> assertThat(lake.during(work).trips()).isBetween(1L, (long) most));
    }

    private static void assertTrips(int most, WireClient client, String query, String answer) {
        assertTrips(most, () -> assertThat(client.query(query).value()).isEqualTo(answer));
    }

    @Test
    void readOfHotTablesTakesOne() throws SQLException {
        try (WireClient client = lake.endpoint().wire(COPIES);
                Connection jdbc = lake.endpoint().jdbc();
                PreparedStatement prepared = jdbc.prepareStatement("SELECT id FROM t WHERE id = ?")) {
            assertTrips(1, client, SUM, "5050");
            assertTrips(1, client, "SELECT sum(id) FROM v", "5049");
            assertTrips(
                    1,
                    () -> client.extended("SELECT id FROM t WHERE id = $1", "7").succeeded());
            assertTrips(1, () -> {
                try (WireClient fresh = lake.endpoint().wire(COPIES)) {
                    fresh.query(SUM).succeeded();
                }
            });
            Jdbc.execute(jdbc, "SET lakegate.result_cache = off");
            jdbc.setAutoCommit(false);
            prepared.setInt(1, 7);
            // The driver names the statement at its fifth use.
            for (int i = 0; i < 7; i++) {
                assertTrips(1, () -> {
                    prepared.executeQuery().close();
                    jdbc.commit();
                });
            }
        }
    }

    @Test
    void resultCacheHitTakesOne() {
        try (WireClient client = lake.endpoint().wire(Map.of("lakegate.table_cache", "off"))) {
            assertTrips(1, client, SUM, "5050");
            assertTrips(1, () -> client.query("BEGIN; " + SUM + "; COMMIT").succeeded());
        }
    }

    @Test
    void blockThatHasReadCopiesSeesLaterCommitsAndItsOwnWrites() {
        try (WireClient client = lake.endpoint().wire(COPIES);
                WireClient other = lake.endpoint().wire()) {
            String count = "SELECT count(*) FROM moving";
            other.query("CREATE TABLE moving AS SELECT 1 AS n; CREATE TABLE cold (n int)")
                    .succeeded();
            assertTrips(1, client, count, "1");
            client.query("BEGIN").succeeded();
            assertTrips(1, client, count, "1");

            other.query("INSERT INTO moving VALUES (2); INSERT INTO cold VALUES (1); CREATE VIEW late AS TABLE cold")
                    .succeeded();

            assertThat(client.query("SELECT (TABLE late), count(*) FROM moving").lines())
                    .containsExactly("1|2");
            client.query("DELETE FROM moving WHERE n = 2").succeeded();
            assertThat(client.query(count).value()).isEqualTo("1");
            client.query("COMMIT").succeeded();
            assertThat(other.query(count).value()).isEqualTo("1");
        }
    }

    @Test
    void readWithNoCopyTakesEightAndKeepsItsConnectionsToTheStore() {
        try (WireClient client = lake.endpoint().wire(NO_CACHES)) {
            assertTrips(7, client, SUM, "5050");
            assertTrips(8, client, "SELECT id FROM t WHERE id = 7", "7");
            DistantLake.Traffic traffic = lake.during(
                    () -> IntStream.range(0, 20).forEach(_ -> client.query(SUM).succeeded()));
            assertThat(traffic.connections()).isLessThanOrEqualTo(2);
        }
    }

    @Test
    void insertTakesFifteen() {
        try (WireClient client = lake.endpoint().wire()) {
            client.query("CREATE TABLE plain (n int); CREATE TABLE keyed (id serial PRIMARY KEY, n int)")
                    .succeeded();
            assertTrips(13, () -> client.query("INSERT INTO plain VALUES (1)").succeeded());
            assertTrips(
                    15, () -> client.query("INSERT INTO keyed (n) VALUES (1)").succeeded());
        }
    }

    @Test
    void columnsAfterADefinitionTakeNoneForEachSequenceOrView() {
        try (WireClient client = lake.endpoint().wire(NO_CACHES)) {
            client.query(IntStream.range(0, 25)
                            .mapToObj("CREATE TABLE s%1$d (id serial); CREATE VIEW v%1$d AS TABLE t"::formatted)
                            .collect(Collectors.joining(";")))
                    .succeeded();
            String columns = "SELECT attname FROM pg_attribute WHERE attrelid = 's7'::regclass AND attnum > 0";
            assertSoon(() -> {
                client.query("ALTER TABLE s0 ADD %s int".formatted(Scratch.name("c")))
                        .succeeded();
                DistantLake.Traffic traffic = lake.during(
                        () -> assertThat(client.query(columns).value()).isEqualTo("id"));
                assertThat(traffic.trips()).isLessThanOrEqualTo(60);
            });
        }
    }

    @Test
    void unchangedDeltaTableTakesTwoRequestsAndAChangeShowsAtOnce() throws Exception {
        lake.commitToDelta("events", 0, 10);
        lake.commitToDelta("others", 0, 10);
        try (WireClient client = lake.endpoint().wire(COPIES)) {
            String count = "SELECT count(*), sum(id) FROM delta.events";
            assertSoon(() -> assertThat(lake.during(() ->
                                    assertThat(client.query(count).lines()).containsExactly("10|55"))
                            .requests())
                    .isEqualTo(2));

            lake.commitToDelta("events", 1, 2);

            assertThat(client.query(count).lines()).containsExactly("12|58");
        }
    }

    @Test
    void pooledConnectionsThatTheCatalogHasEndedFailNoRead() {
        try (WireClient client = lake.endpoint().wire(NO_CACHES)) {
            assertTrips(7, client, SUM, "5050");
            catalog.execute("""
                    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                    WHERE datname = current_database() AND state = 'idle' AND query = 'COMMIT'""");

            assertThat(client.query(SUM).value()).isEqualTo("5050");
        }
    }
}
