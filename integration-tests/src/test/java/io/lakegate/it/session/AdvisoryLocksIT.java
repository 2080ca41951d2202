package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Between the sessions of one worker. Each test has keys of its own. */
class AdvisoryLocksIT {
    @ParameterizedTest
    @EnumSource
    void blockThatWaitedSeesWhatTheLastHolderCommitted(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        try (WireClient holder = lake.wire();
                WireClient waiter = lake.wire()) {
            holder.query("BEGIN; SELECT pg_advisory_xact_lock(101)").succeeded();
            String began = waiter.query("BEGIN; SELECT now()").value();
            startWaiting(waiter, "SELECT pg_advisory_xact_lock(101)", holder);

            holder.query("CREATE TABLE history AS SELECT 1 AS version; COMMIT").succeeded();

            waiter.readUntilReady().succeeded();
            assertThat(waiter.query("SELECT version, now() FROM history").lines())
                    .containsExactly("1|" + began);
            waiter.query("INSERT INTO history VALUES (2); COMMIT").succeeded();
            assertThat(holder.query("SELECT pg_try_advisory_xact_lock(101), count(*) FROM history")
                            .lines())
                    .containsExactly("t|2");
        }
    }

    @Test
    void waitEndsWithACancelOrATimeoutAndLeavesNoClaim() {
        try (WireClient holder = SharedGateway.endpoint().wire();
                WireClient waiter = SharedGateway.endpoint().wire()) {
            holder.query("SELECT pg_advisory_lock_shared(102)").succeeded();
            startWaiting(waiter, "SELECT pg_advisory_lock(102)", holder);
            assertThat(holder.query("SELECT pg_blocking_pids(%d)"
                                    .formatted(waiter.key().processId()))
                            .value())
                    .isEqualTo("{" + holder.key().processId() + "}");
            waiter.cancel();

            assertThat(waiter.readUntilReady().error().sqlState()).isEqualTo("57014");
            assertThat(waiter.query("SET LOCAL lock_timeout = 50; SELECT pg_advisory_lock(102)")
                            .error()
                            .sqlState())
                    .isEqualTo("55P03");
            waiter.query("SET statement_timeout = 100").succeeded();
            assertThat(waiter.extended("SELECT pg_advisory_lock($1)", "102")
                            .error()
                            .sqlState())
                    .isEqualTo("57014");
            assertThat(holder.query("SELECT mode FROM pg_locks WHERE objid = 102")
                            .lines())
                    .containsExactly("ShareLock");
        }
    }

    @Test
    void locksEndWithDiscardAllAndWithTheSession() {
        try (WireClient other = SharedGateway.endpoint().wire()) {
            try (WireClient holder = SharedGateway.endpoint().wire()) {
                holder.query("SELECT pg_advisory_lock(103)").succeeded();
                holder.query("DISCARD ALL").succeeded();
                holder.query("SELECT pg_advisory_lock(104)").succeeded();

                assertThat(other.query("SELECT pg_try_advisory_lock(103), pg_try_advisory_lock(104)")
                                .lines())
                        .containsExactly("t|f");
                assertThat(other.query("SELECT pg_advisory_unlock(104)")
                                .first(Backend.NoticeResponse.class)
                                .fields())
                        .containsEntry('M', "you don't own a lock of type ExclusiveLock");
            }
            other.query("SELECT pg_advisory_lock(104)").succeeded();
        }
    }

    @Test
    void rollbackToASavepointFreesTheTransactionsLaterLocks() {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            client.query("BEGIN; SELECT pg_advisory_xact_lock(107); SAVEPOINT s")
                    .succeeded();
            client.query("SELECT pg_advisory_xact_lock(107), pg_advisory_xact_lock(108); ROLLBACK TO s")
                    .succeeded();

            assertThat(SharedGateway.endpoint()
                            .lines("SELECT pg_try_advisory_xact_lock(107), pg_try_advisory_xact_lock(108)"))
                    .containsExactly("f|t");
        }
    }

    @Test
    void manyWaitersHoldUpNobodyElseAndAreServedInTurn() {
        Endpoint lake = SharedGateway.freshSchema();
        List<WireClient> waiters = Stream.generate(lake::wire).limit(6).toList();
        try (WireClient holder = lake.wire()) {
            holder.query("SELECT pg_advisory_lock(105)").succeeded();
            waiters.forEach(waiter -> startWaiting(waiter, "SELECT pg_advisory_lock(105)", holder));

            holder.query("CREATE TABLE t AS SELECT g FROM generate_series(1, 1000) g; SELECT pg_advisory_unlock_all()")
                    .succeeded();

            for (WireClient waiter : waiters) {
                waiter.readUntilReady().succeeded();
                assertThat(waiter.query("SELECT pg_advisory_unlock(105)").value())
                        .isEqualTo("t");
            }
        } finally {
            waiters.forEach(WireClient::close);
        }
    }

    @Test
    void deadlockFailsOneSideAndLetsTheOtherGoOn() {
        try (WireClient one = SharedGateway.endpoint().wire();
                WireClient other = SharedGateway.endpoint().wire()) {
            one.query("BEGIN; SELECT pg_advisory_xact_lock_shared(106)").succeeded();
            other.query("BEGIN; SELECT pg_advisory_xact_lock_shared(106)").succeeded();

            one.send(Frontend.query("SELECT pg_advisory_xact_lock(106)"));
            other.send(Frontend.query("SELECT pg_advisory_xact_lock(106)"));

            assertThat(Stream.of(one, other)
                            .flatMap(client -> client.readUntilReady().all(Backend.ErrorResponse.class).stream())
                            .map(Backend.ErrorResponse::sqlState))
                    .containsExactly("40P01");
        }
    }

    private static void startWaiting(WireClient waiter, String sql, WireClient watcher) {
        waiter.send(Frontend.query(sql));
        String waits = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid = "
                + waiter.key().processId();
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> watcher.query(waits).value().equals("1"));
    }
}
