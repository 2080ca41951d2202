package io.lakegate.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Clients that insert, upsert, COPY, run transactions and read, each on a connection of its own. They never repeat a
 * write. After an error they go on with the next, and connect again if they must.
 */
final class MixedLoad implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration BACKOFF = Duration.ofMillis(100);
    private static final int MOST_STEPS = 1_000_000;
    private static final int COPY_ROWS = 200;
    private static final int UPSERTS_IN_A_ROW = 20;
    private static final int READ_TRANSACTIONS = 500;
    private static final String BOTH = "(SELECT * FROM entries UNION ALL SELECT * FROM mirrors) AS both_tables";

    private final Endpoint lake;
    private final Ledger ledger = new Ledger();
    private final List<Thread> threads = new ArrayList<>();
    private final List<AtomicLong> successes = new ArrayList<>();
    private final Map<String, String> errors = new ConcurrentHashMap<>();
    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    private final ReadWriteLock turns = new ReentrantReadWriteLock(true);
    private volatile boolean stopping;

    /** The step of a client has met an error or lost its connection. */
    private static final class Setback extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Returns once each client has got something done. */
    MixedLoad(Endpoint database) {
        lake = database.freshSchema();
        lake.execute("""
                CREATE TABLE entries (txn bigint, part int, parts int);
                CREATE TABLE mirrors (txn bigint, part int, parts int);
                CREATE TABLE upserts (id bigint PRIMARY KEY, txns text)""");
        // Two, so that they share commits.
        add(this::insert);
        add(this::insert);
        add(this::transact);
        add(this::upsert);
        add(this::copy);
        add(this::read);
        awaitProgress();
    }

    Endpoint lake() {
        return lake;
    }

    /** Adds a client that takes this step again and again. */
    void add(Consumer<WireClient> step) {
        AtomicLong done = new AtomicLong();
        successes.add(done);
        threads.add(Thread.ofPlatform()
                .daemon()
                .uncaughtExceptionHandler((_, failure) -> faults.add(failure))
                .start(() -> repeat(step, done)));
    }

    private void repeat(Consumer<WireClient> step, AtomicLong done) {
        int steps = 0;
        while (!stopping && steps++ < MOST_STEPS) {
            try (WireClient client = WireClient.open(lake)) {
                checked(client.login());
                while (!stopping && steps++ < MOST_STEPS) {
                    turns.readLock().lock();
                    try {
                        step.accept(client);
                        done.incrementAndGet();
                    } catch (Setback e) {
                        backOff();
                        checked(client.query("ROLLBACK"));
                    } finally {
                        turns.readLock().unlock();
                    }
                }
            } catch (Setback | UncheckedIOException e) {
                backOff();
            }
        }
    }

    private void backOff() {
        LockSupport.parkNanos(BACKOFF.toNanos());
    }

    private Reply checked(Reply reply) {
        List<Backend.ErrorResponse> found = reply.all(Backend.ErrorResponse.class);
        found.forEach(error -> errors.putIfAbsent(error.sqlState(), error.toString()));
        if (!found.isEmpty() || reply.messages().contains(Backend.Signal.DISCONNECTED)) {
            throw new Setback();
        }
        return reply;
    }

    private void commit(long id, Function<String, Reply> send) {
        ledger.committing(id);
        Reply reply = send.apply(String.valueOf(id));
        ledger.answered(id, reply);
        checked(reply);
    }

    private void insert(WireClient client) {
        commit(ledger.open(2), id -> client.extended("INSERT INTO entries VALUES ($1, 0, 2), ($1, 1, 2)", id));
    }

    private void transact(WireClient client) {
        long id = ledger.open(3);
        checked(client.query("BEGIN"));
        checked(client.query("INSERT INTO entries VALUES (%d, 0, 3)".formatted(id)));
        checked(client.query("INSERT INTO mirrors SELECT %d, i, 3 FROM generate_series(1, 3) i".formatted(id)));
        checked(client.query("DELETE FROM mirrors WHERE txn = %d AND part = 3".formatted(id)));
        commit(id, _ -> client.query("COMMIT"));
    }

    private void upsert(WireClient client) {
        long id = ledger.open(1);
        commit(id, _ -> client.query("""
                INSERT INTO upserts VALUES (%d, '%d')
                ON CONFLICT (id) DO UPDATE SET txns = upserts.txns || ',' || excluded.txns""".formatted(id / UPSERTS_IN_A_ROW, id)));
    }

    private void copy(WireClient client) {
        commit(
                ledger.open(COPY_ROWS),
                id -> client.copyIn(
                        "COPY entries FROM STDIN",
                        IntStream.range(0, COPY_ROWS)
                                .mapToObj(part -> id + "\t" + part + "\t" + COPY_ROWS + "\n")
                                .collect(Collectors.joining())
                                .getBytes(UTF_8)));
    }

    private void read(WireClient client) {
        Reply partial =
                checked(client.query("SELECT txn FROM %s WHERE txn > %d GROUP BY txn HAVING count(*) <> max(parts)"
                        .formatted(BOTH, ledger.last() - READ_TRANSACTIONS)));
        assertThat(partial.lines()).as("transactions that a reader saw in part").isEmpty();
    }

    /** Waits until every client has finished a step that it began after this call. */
    void awaitProgress() {
        List<Long> before = successes.stream().map(AtomicLong::get).toList();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(!faults.isEmpty()
                                || IntStream.range(0, before.size())
                                        .allMatch(i -> successes.get(i).get() > before.get(i) + 1))
                        .as("progress from %s to %s, after %s", before, successes, errors)
                        .isTrue());
        assertThat(faults).isEmpty();
    }

    /** Waits until some client has met this error. */
    void awaitError(String state) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(errors).containsKey(state));
    }

    /** Runs the action while every client is between two steps. */
    void inALull(Runnable action) {
        turns.writeLock().lock();
        try {
            action.run();
        } finally {
            turns.writeLock().unlock();
        }
    }

    long steps() {
        return successes.stream().mapToLong(AtomicLong::get).sum();
    }

    /** Stops the clients once all are getting on again, and checks the lake against what they were told. */
    void verify(Set<String> allowedErrors) {
        awaitProgress();
        close();
        assertThat(faults).isEmpty();
        try (WireClient client = lake.wire()) {
            ledger.verify(client.query("""
                    SELECT txn, count(*), count(DISTINCT part) FROM (
                      SELECT txn, part FROM %s
                      UNION ALL SELECT unnest(string_to_array(txns, ','))::bigint, 0 FROM upserts) AS parts
                    GROUP BY txn""".formatted(BOTH)).rows());
            assertThat(client.query("SELECT id FROM upserts GROUP BY id HAVING count(*) > 1")
                            .lines())
                    .isEmpty();
        }
        // A transaction whose worker is lost gets 40001.
        assertThat(errors.entrySet())
                .filteredOn(error -> !error.getKey().equals("40001") && !allowedErrors.contains(error.getKey()))
                .isEmpty();
    }

    @Override
    public void close() {
        stopping = true;
        await().atMost(PATIENCE).until(() -> threads.stream().noneMatch(Thread::isAlive));
    }
}
