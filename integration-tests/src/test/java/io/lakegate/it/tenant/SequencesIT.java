package io.lakegate.it.tenant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Sequences between workers, and across their ends. The tests that end workers come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SequencesIT {
    private static final List<String> TENANTS = List.of("file", "lite", "pooled");
    private static final Path SQLITE = Scratch.directory().resolve("catalog.sqlite");
    private static final Endpoint CATALOG = Postgres.shared().freshDatabase();

    private static Gateway gateway;

    /** Each is on a worker of its own, which reaches the catalog through PgBouncer. */
    private static WireClient one;

    private static WireClient other;

    @BeforeAll
    static void start() {
        String pooled = PgBouncer.shared().before(CATALOG).catalogYaml().replace("}", ", via_pgbouncer: true}");
        gateway = Gateway.start("""
                users:
                  u: {password: p, tenants: {file: owner, lite: owner, pooled: owner}}
                  reader: {password: p, tenants: {file: read}}
                tenants:
                  file: {lake: {checkpoint_interval: 0}}
                  lite: {catalog: {type: sqlite, path: '%s'}, lake: {checkpoint_interval: 0}}
                  pooled: {catalog: %s, workers: {sessions: 1, max: 2}, lake: {checkpoint_interval: 0}}
                """.formatted(SQLITE, pooled));
        one = tenant("pooled").wire();
        other = tenant("pooled").wire();
    }

    @AfterAll
    static void stop() {
        one.close();
        other.close();
        gateway.close();
    }

    private static Endpoint tenant(String name) {
        return gateway.endpoint(name, "u", "p");
    }

    @Order(1)
    @Test
    void twoWorkersCountInOrderAndNeverRepeat() {
        one.query("CREATE SEQUENCE shared").succeeded();
        assertThat(Stream.of(one, other, one, other)
                        .map(client -> client.query("SELECT nextval('shared')").value()))
                .containsExactly("1", "2", "3", "4");

        List<CompletableFuture<List<String>>> runs = Stream.of(one, other)
                .map(client -> CompletableFuture.supplyAsync(() -> draw(client), Thread::startVirtualThread))
                .toList();

        assertThat(runs.stream().flatMap(run -> run.join().stream()).distinct().count())
                .isEqualTo(20_000);
        assertThat(CATALOG.lines("SELECT max(revision) < 400 FROM lakegate_sequences_v1"))
                .containsExactly("t");
    }

    private static List<String> draw(WireClient client) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            values.addAll(client.query("SELECT nextval('shared') FROM generate_series(1, 1000)")
                    .lines());
        }
        return values;
    }

    @Order(2)
    @Test
    void setvalAndRestartVoidTheOtherWorkersBlock() {
        draw(other);
        one.query("SELECT setval('shared', 1000000)").succeeded();
        assertThat(other.query("SELECT nextval('shared')").value()).isEqualTo("1000001");

        draw(other);
        one.query("ALTER SEQUENCE shared RESTART WITH 7").succeeded();
        assertThat(other.query("SELECT nextval('shared')").value()).isEqualTo("7");
    }

    @Order(3)
    @Test
    void checkpointForgetsOnlyOldSeriesThatNoSnapshotHas() {
        one.query("BEGIN; CREATE SEQUENCE undone; SELECT nextval('undone'); ROLLBACK")
                .succeeded();
        String count = "SELECT count(*) FROM lakegate_sequences_v1";
        one.query("CHECKPOINT").succeeded();
        assertThat(CATALOG.lines(count)).containsExactly("3");

        CATALOG.execute("UPDATE lakegate_sequences_v1 SET changed = 0");
        one.query("CHECKPOINT").succeeded();

        assertThat(CATALOG.lines(count)).containsExactly("2");
        assertThat(one.query("SELECT nextval('shared')").value()).isEqualTo("8");
    }

    @Order(5)
    @Test
    void reservationBreaksNoOpenTransactionOnSqliteAndMakesNoSnapshot() {
        try (WireClient writer = tenant("lite").wire()) {
            writer.query("CREATE TABLE t (id serial, n int)").succeeded();
            writer.query("BEGIN; INSERT INTO t (n) SELECT g FROM generate_series(1, 100) g")
                    .succeeded();
            List<String> snapshots = tenant("lite").lines("SELECT count(*) FROM lakegate.snapshots");

            assertThat(tenant("lite").lines("SELECT max(nextval('t_id_seq')) FROM generate_series(1, 900)"))
                    .containsExactly("1000");

            assertThat(tenant("lite").lines("SELECT count(*) FROM lakegate.snapshots"))
                    .isEqualTo(snapshots);
            assertThat(writer.query("COMMIT; SELECT count(*) FROM t WHERE id = n")
                            .value())
                    .isEqualTo("100");
        }
    }

    @Order(6)
    @Test
    void readerAndPastSnapshotCannotCount() {
        tenant("file").execute("CREATE SEQUENCE guarded");
        try (WireClient reader = gateway.endpoint("file", "reader", "p").wire();
                WireClient owner = tenant("file").wire()) {
            owner.query("SET lakegate.snapshot = '2999-01-01'").succeeded();

            for (String call : List.of("SELECT nextval('guarded')", "SELECT setval('guarded', 5)")) {
                assertThat(reader.query(call).error().sqlState()).isEqualTo("42501");
                assertThat(owner.query(call).error().sqlState()).isEqualTo("25006");
            }
            assertThat(reader.query("SELECT last_value, is_called FROM guarded").lines())
                    .containsExactly("1|f");
        }
    }

    @Order(7)
    @Test
    void killedWorkerRepeatsNoValue() {
        other.close();
        String draw = "CREATE SEQUENCE kept; SELECT nextval('kept') FROM generate_series(1, 100)";
        TENANTS.forEach(name -> tenant(name).execute(draw));

        List<ProcessHandle> workers = gateway.workers();
        workers.forEach(ProcessHandle::destroyForcibly);
        workers.forEach(worker -> worker.onExit().join());

        for (String name : TENANTS) {
            await().ignoreExceptions().untilAsserted(() -> tenant(name).execute("SELECT 1"));
            assertThat(tenant(name).lines("SELECT nextval('kept') > 100")).containsExactly("t");
        }
    }

    @Order(8)
    @Test
    void orderlyEndLeavesNoGapAndPutsTheCountIntoTheSqliteCatalog() throws IOException {
        String draw = "SELECT setval('kept', 1000); SELECT nextval('kept') FROM generate_series(1, 100)";
        TENANTS.forEach(name -> tenant(name).execute(draw));

        gateway.stop();
        Files.delete(Path.of(SQLITE + "-sequences"));
        gateway.start();

        assertThat(TENANTS)
                .allSatisfy(name ->
                        assertThat(tenant(name).lines("SELECT nextval('kept')")).containsExactly("1101"));
    }
}
