package io.lakegate.it.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Transfers, a job queue and cascading deletes from eight clients on two workers: first beside merges, where nothing
 * may fail that would not on PostgreSQL, and then while workers are killed. The seed fixes each client's choices, but
 * not their timing.
 */
class InvariantsIT {
    private static final long SEED = Long.getLong("lakegate.fuzz.seed", 1);
    private static final int CLIENTS = 8;
    private static final int KILLS = 2;
    private static final int COMMITS_BETWEEN = 50;
    private static final String MERGES = "SELECT count(*) FROM lakegate.snapshots WHERE changes::text LIKE '%merge%'";

    @Test
    void everyRuleHoldsAndNoAcknowledgedCommitIsLost() throws InterruptedException {
        if ("postgres".equals(System.getProperty("lakegate.on"))) {
            onPostgres();
            return;
        }
        try (var lake = new TwoWorkers(CLIENTS / 2 + 1)) {
            Endpoint endpoint = lake.endpoint();
            endpoint.execute(Business.TABLES);
            List<WireClient> clients = lake.alternating();
            clients.subList(CLIENTS, clients.size()).forEach(WireClient::close);
            var random = new Random(SEED);
            check(endpoint, clients.subList(0, CLIENTS), crowd -> merge(endpoint, crowd), () -> {
                List<ProcessHandle> workers = await().until(lake::processes, found -> !found.isEmpty());
                ProcessHandle victim = workers.get(random.nextInt(workers.size()));
                victim.destroyForcibly();
                victim.onExit().join();
            });
        }
    }

    /** Shows that the test asks for no more than PostgreSQL gives. */
    private static void onPostgres() throws InterruptedException {
        Endpoint endpoint = Postgres.shared().freshDatabase();
        endpoint.execute(Business.TABLES);
        check(
                endpoint,
                Stream.generate(endpoint::wire).limit(CLIENTS).toList(),
                crowd -> crowd.awaitCommits(3_000),
                () -> endpoint.execute("""
                        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                        WHERE datname = current_database() AND state = 'idle in transaction'"""));
    }

    /** Goes on until the workers have merged files by themselves, and then has all tables merged and rewritten. */
    private static void merge(Endpoint endpoint, Crowd crowd) {
        await("a merge in the background")
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(500))
                .until(() -> !crowd.faults.isEmpty() || !endpoint.lines(MERGES).equals(List.of("0")));
        endpoint.execute("CHECKPOINT");
    }

    private static void check(Endpoint endpoint, List<WireClient> clients, Consumer<Crowd> calm, Runnable kill)
            throws InterruptedException {
        var crowd = new Crowd(endpoint, clients, SEED);
        try (crowd) {
            calm.accept(crowd);
            crowd.awaitCommits(COMMITS_BETWEEN);
            crowd.expectDeaths();
            for (int kills = 0; kills < KILLS && crowd.faults.isEmpty(); kills++) {
                kill.run();
                crowd.awaitCommits(COMMITS_BETWEEN);
            }
        }
        assertThat(crowd.faults).as("faults with -Dlakegate.fuzz.seed=%d", SEED).isEmpty();

        // No lock has outlived its holder.
        endpoint.execute(
                "SET lock_timeout = '30s'", "BEGIN; LOCK journal, accounts, jobs, parents, children, toys; COMMIT");
        assertThat(endpoint.lines(Business.BREACHES)).isEmpty();
        Set<Integer> stored = endpoint.lines("SELECT token FROM journal").stream()
                .map(Integer::valueOf)
                .collect(Collectors.toSet());
        assertThat(crowd.acknowledged.stream().filter(token -> !stored.contains(token)))
                .as("acknowledged commits that are lost")
                .isEmpty();
        assertThat(stored.stream()
                        .filter(token -> !crowd.acknowledged.contains(token) && !crowd.inDoubt.contains(token)))
                .as("failed transactions that are stored")
                .isEmpty();
        assertThat(endpoint.lines("SELECT DISTINCT kind FROM journal"))
                .contains("transfer", "enqueue", "run", "parent", "child", "toy", "remove");
    }
}
