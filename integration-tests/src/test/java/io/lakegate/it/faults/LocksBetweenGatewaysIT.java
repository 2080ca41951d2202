package io.lakegate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Two gateways serve one lake, one of them through PgBouncer. The catalog has short time limits of its own. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LocksBetweenGatewaysIT {
    private static final Endpoint CATALOG = Postgres.shared().freshDatabase();

    private static Gateway direct;
    private static Gateway pooled;

    private WireClient one;
    private WireClient other;

    @BeforeAll
    static void start() {
        CATALOG.execute(
                "ALTER DATABASE %s SET idle_in_transaction_session_timeout = '1900ms'".formatted(CATALOG.database()),
                "ALTER DATABASE %s SET default_transaction_isolation = serializable".formatted(CATALOG.database()));
        String yaml = """
                users:
                  u: {password: p, tenants: {lake: owner}}
                tenants:
                  lake: {catalog: %s, storage: {path: '%s/'}, lake: {checkpoint_interval: 0}}
                """;
        Path files = Scratch.directory();
        String bouncer = PgBouncer.shared().before(CATALOG).catalogYaml().replace("}", ", via_pgbouncer: true}");
        direct = Gateway.start(yaml.formatted(CATALOG.catalogYaml(), files));
        pooled = Gateway.start(yaml.formatted(bouncer, files));
    }

    @AfterAll
    static void stop() {
        direct.close();
        pooled.close();
    }

    @BeforeEach
    void connect() {
        one = lake(direct).wire();
        other = lake(pooled).wire();
    }

    @AfterEach
    void disconnect() {
        one.close();
        other.close();
    }

    private static Endpoint lake(Gateway gateway) {
        return gateway.endpoint("lake", "u", "p");
    }

    @Order(1)
    @Test
    void lockIsRefusedWhileItIsHeldAndFreeAsSoonAsItIsReleased() {
        one.query("SELECT pg_advisory_lock(1), pg_advisory_lock_shared(2)").succeeded();
        assertThat(other.query("""
                SELECT pg_try_advisory_lock_shared(1), pg_try_advisory_lock(2),
                    pg_try_advisory_lock_shared(2), pg_try_advisory_lock(0, 1)""").lines()).containsExactly("f|f|t|t");

        for (int turn = 0; turn < 300; turn++) {
            assertThat((turn % 2 == 0 ? one : other)
                            .query("SELECT pg_try_advisory_xact_lock(3)")
                            .value())
                    .isEqualTo("t");
        }
        assertThat(CATALOG.lines("SELECT count(*) < 300 FROM lakegate_locks_v1"))
                .containsExactly("t");
    }

    @Order(2)
    @Test
    void viewsShowWhoWaitsForWhomAndADeadlockHasOneVictim() {
        one.query("BEGIN; SELECT pg_advisory_xact_lock(4)").succeeded();
        other.query("BEGIN; SELECT pg_advisory_xact_lock(5)").succeeded();
        startWaiting(other, 4, one);
        int holder = one.key().processId();
        int waiter = other.key().processId();

        assertThat(one.query("SELECT pid, granted, waitstart <= clock_timestamp() FROM pg_locks WHERE objid = 4")
                        .lines())
                .hasSize(2)
                .anyMatch(line -> line.startsWith(holder + "|t"))
                .contains(waiter + "|f|t");
        assertThat(lake(pooled).lines("SELECT pid, wait_event FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
                .containsExactly(waiter + "|advisory");
        List<Backend.ErrorResponse> errors = Stream.of(
                        one.query("SELECT pg_advisory_xact_lock(5)"), other.readUntilReady())
                .flatMap(reply -> reply.all(Backend.ErrorResponse.class).stream())
                .toList();

        assertThat(errors).extracting(Backend.ErrorResponse::sqlState).containsExactly("40P01");
        assertThat(errors.getFirst().fields().get('D'))
                .contains("Process %d waits for ExclusiveLock on advisory lock [".formatted(holder))
                .contains(",0,5,1]; blocked by process %d.".formatted(waiter))
                .contains(",0,4,1]; blocked by process %d.".formatted(holder));
    }

    @Order(3)
    @Test
    void lockOutlastsTheConnectionOfItsLease() {
        String leases = """
                SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database
                WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock' AND datname = current_database()""";
        one.query("SELECT pg_advisory_lock(6)").succeeded();
        await().until(() -> CATALOG.lines(leases).size() == 1);

        CATALOG.lines("SELECT pg_terminate_backend(pid, 5000) FROM (%s) AS held".formatted(leases));

        await().until(() -> CATALOG.lines(leases).size() == 1);
        assertThat(other.query("SELECT pg_try_advisory_lock(6)").value()).isEqualTo("f");
        assertThat(one.query("SELECT pg_advisory_unlock(6)").value()).isEqualTo("t");
    }

    @Order(4)
    @Test
    void killedWorkersLocksAreFreed() {
        other.query("SELECT pg_advisory_lock(7)").succeeded();
        one.query("SET lock_timeout = '30s'; BEGIN").succeeded();
        startWaiting(one, 7, other);

        pooled.workers().forEach(ProcessHandle::destroyForcibly);

        one.readUntilReady().succeeded();
        await().ignoreExceptions()
                .until(() ->
                        lake(pooled).lines("SELECT pg_try_advisory_lock(7)").equals(List.of("f")));
    }

    @Order(5)
    @Test
    void frozenHolderLosesItsLocksAndItsSessionWhileALiveOneKeepsThem() {
        one.query("SELECT pg_advisory_lock(9)").succeeded();
        other.query("SELECT pg_advisory_lock(8)").succeeded();
        List<ProcessHandle> frozen = List.of(pooled.process(), Workers.of(pooled, "lake"));
        try {
            frozen.forEach(Workers::freeze);

            one.query("SET lock_timeout = '30s'; SELECT pg_advisory_lock(8)").succeeded();
        } finally {
            frozen.reversed()
                    .forEach(process -> Command.of("kill", "-CONT", "" + process.pid())
                            .run()
                            .succeeded());
        }

        assertThat(other.readUntil(Backend.ErrorResponse.class::isInstance).toString())
                .contains("FATAL", "advisory locks");
        await().ignoreExceptions()
                .until(() -> lake(pooled)
                        .lines("SELECT pg_try_advisory_lock(8), pg_try_advisory_lock(9)")
                        .equals(List.of("f|f")));
    }

    private static void startWaiting(WireClient waiter, int key, WireClient holder) {
        waiter.send(Frontend.query("SELECT pg_advisory_xact_lock(%d)".formatted(key)));
        String blockers = "SELECT pg_blocking_pids(%d)".formatted(waiter.key().processId());
        await().until(() ->
                holder.query(blockers).value().equals("{" + holder.key().processId() + "}"));
    }
}
