package io.lakegate.it.concurrency;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A gateway with a tenant on two workers and a PostgreSQL catalog, and another on one worker and a catalog file. */
final class TwoWorkers implements AutoCloseable {
    private final int sessionsEach;
    private final Gateway gateway;

    TwoWorkers(int sessionsEach) {
        this.sessionsEach = sessionsEach;
        gateway = Gateway.start("""
                limits: {park_after: 1h}
                users: {u: {password: p, admin: true, tenants: {one: owner, two: owner}}}
                tenants:
                  one: {}
                  two: {catalog: %s, workers: {max: 2, sessions: %d}}
                """.formatted(Postgres.shared().freshDatabase().catalogYaml(), sessionsEach));
    }

    Endpoint endpoint() {
        return gateway.endpoint("two", "u", "p");
    }

    Endpoint onOneWorker() {
        return gateway.endpoint("one", "u", "p");
    }

    List<ProcessHandle> processes() {
        return gateway.workers();
    }

    /** Takes every place on both workers, once earlier sessions have ended. Neighbours in the list are apart. */
    List<WireClient> alternating() {
        await().atMost(Duration.ofSeconds(20))
                .pollDelay(Duration.ZERO)
                .until(() -> workerOfSession().isEmpty());
        List<WireClient> clients = new ArrayList<>();
        while (clients.size() < 2 * sessionsEach) {
            clients.add(endpoint().wire());
            clients.getLast().query("SELECT 1").succeeded();
        }
        Map<String, String> workers = workerOfSession();
        List<List<WireClient>> halves = List.copyOf(clients.stream()
                .collect(Collectors.groupingBy(
                        client -> "" + workers.get("" + client.key().processId())))
                .values());
        if (halves.size() != 2 || halves.getFirst().size() != sessionsEach) {
            throw new AssertionError("the sessions are not on two workers: " + workers);
        }
        return IntStream.range(0, clients.size())
                .mapToObj(index -> halves.get(index % 2).get(index / 2))
                .toList();
    }

    private Map<String, String> workerOfSession() {
        try (WireClient console = gateway.endpoint("lakegate_admin", "u", "p").wire()) {
            Reply sessions = console.query("SHOW SESSIONS");
            List<String> columns =
                    sessions.fields().stream().map(Backend.Field::name).toList();
            return sessions.rows().stream()
                    .filter(row -> "two".equals(row.get(columns.indexOf("tenant"))))
                    .collect(Collectors.toMap(
                            row -> row.get(columns.indexOf("pid")), row -> "" + row.get(columns.indexOf("worker"))));
        }
    }

    @Override
    public void close() {
        gateway.close();
    }
}
