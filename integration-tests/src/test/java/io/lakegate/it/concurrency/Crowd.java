package io.lakegate.it.concurrency;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.random.RandomGenerator;

/** Clients that run {@link Business} without a pause, audit it now and then, and remember how each commit ended. */
final class Crowd implements AutoCloseable {
    private static final int MOST_TRANSACTIONS_EACH = 100_000;
    private static final int AUDIT_EVERY = 20;
    private static final String DISCONNECTED = "08006";
    private static final Set<String> IN_DOUBT = Set.of("08007", "57P01", "57P02", DISCONNECTED);

    final Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
    final Set<Integer> inDoubt = ConcurrentHashMap.newKeySet();
    final Queue<String> faults = new ConcurrentLinkedQueue<>();

    private final Endpoint endpoint;
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean expectsDeaths;
    private volatile boolean stopped;

    Crowd(Endpoint endpoint, List<WireClient> connections, long seed) {
        this.endpoint = endpoint;
        var seeds = new SplittableRandom(seed);
        for (WireClient connection : connections) {
            Client client = new Client(connection, threads.size() * MOST_TRANSACTIONS_EACH, seeds.split());
            threads.add(Thread.startVirtualThread(client::work));
        }
    }

    /** From now on, the errors of a dying worker are no faults. */
    void expectDeaths() {
        expectsDeaths = true;
    }

    /** Returns early after a fault. A dead worker's locks may hold the others up for 30 seconds. */
    void awaitCommits(int more) {
        int goal = acknowledged.size() + more;
        await(more + " more commits")
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> acknowledged.size() >= goal || !faults.isEmpty());
    }

    @Override
    public void close() throws InterruptedException {
        stopped = true;
        for (Thread thread : threads) {
            if (!thread.join(Duration.ofSeconds(35))) {
                faults.add("a client hangs");
                return;
            }
        }
    }

    private static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final String state;

        Refusal(String state, String text) {
            super(text);
            this.state = state;
        }
    }

    private final class Client {
        private final int firstToken;
        private final Business business;
        private WireClient connection;

        Client(WireClient connection, int firstToken, RandomGenerator random) {
            this.connection = connection;
            this.firstToken = firstToken;
            business = new Business(random, sql -> send(sql).lines());
        }

        void work() {
            try {
                for (int count = 0; count < MOST_TRANSACTIONS_EACH && !stopped && faults.isEmpty(); count++) {
                    attempt(firstToken + count);
                }
            } catch (RuntimeException | AssertionError e) {
                faults.add(e.toString());
            } finally {
                connection.close();
            }
        }

        private void attempt(int token) {
            Business.Work work = business.next(token);
            boolean committing = false;
            try {
                if (token % AUDIT_EVERY == AUDIT_EVERY - 1) {
                    faults.addAll(send(Business.BREACHES).lines());
                }
                send("BEGIN ISOLATION LEVEL " + work.isolation());
                Business.Entry entry = work.body().get();
                send("INSERT INTO journal VALUES (%d, '%s', %d, %d, %d)"
                        .formatted(token, entry.kind(), entry.x(), entry.y(), entry.amount()));
                committing = true;
                send("COMMIT");
                acknowledged.add(token);
            } catch (Refusal refusal) {
                boolean isDoubt = IN_DOUBT.contains(refusal.state);
                if (committing && isDoubt) {
                    inDoubt.add(token);
                }
                if (!refusal.state.equals(work.excuse())
                        && !(expectsDeaths && (isDoubt || refusal.state.equals("40001")))) {
                    faults.add(work.isolation() + ": " + refusal.getMessage());
                }
                recover();
            }
        }

        private void recover() {
            try {
                send("ROLLBACK");
            } catch (Refusal lost) {
                connection.close();
                connection = endpoint.wire();
            }
        }

        private Reply send(String sql) {
            Reply reply;
            try {
                reply = connection.query(sql);
            } catch (UncheckedIOException broken) {
                throw new Refusal(DISCONNECTED, sql + " gave " + broken);
            }
            if (!reply.all(Backend.ErrorResponse.class).isEmpty()) {
                throw new Refusal(reply.error().sqlState(), sql + " gave " + reply.error());
            }
            if (reply.messages().contains(Backend.Signal.DISCONNECTED)) {
                throw new Refusal(DISCONNECTED, sql + " lost the connection");
            }
            return reply;
        }
    }
}
