package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The small table that the insert workloads fill. Its rows follow from their ids, which count from one. */
record Events(Server server, String table) {
    record Inserted(long rows, double seconds) {}

    static Events create(Stage stage, Server server, String name, boolean keyed) {
        String columns = "id bigint%s, name text, amount bigint".formatted(keyed ? " PRIMARY KEY" : "");
        return new Events(server, stage.emptyTable(server, name, columns));
    }

    static String describe(boolean keyed) {
        return keyed ? "with a primary key" : "without a key";
    }

    String insertion() {
        return "INSERT INTO " + table + " VALUES ($1, $2, $3)";
    }

    static byte[] bind(long id) {
        return Frontend.bind("", "insert", "" + id, "event " + id, "" + 2 * id);
    }

    void loadAtOnce(long rows) {
        server.execute("INSERT INTO %s SELECT n, 'event ' || n, 2 * n FROM generate_series(1::bigint, %d) n"
                .formatted(table, rows));
    }

    /** Has every client insert one row after another, each in its own transaction, up to either bound. */
    Inserted insertConcurrently(int count, long rows, Duration limit) throws InterruptedException, ExecutionException {
        List<WireClient> clients = Stream.generate(this::connect).limit(count).toList();
        var ids = new AtomicLong();
        long start = System.nanoTime();
        List<Callable<Void>> loops = new ArrayList<>();
        for (WireClient client : clients) {
            loops.add(() -> {
                while (ids.get() < rows && System.nanoTime() - start < limit.toNanos()) {
                    List<String> tags = client.exchange(
                                    bind(ids.incrementAndGet()), Frontend.execute(""), Frontend.sync())
                            .succeeded()
                            .tags();
                    Answers.expect(List.of("INSERT 0 1"), tags);
                }
                return null;
            });
        }
        try (ExecutorService threads = Executors.newFixedThreadPool(clients.size())) {
            for (Future<Void> loop : threads.invokeAll(loops)) {
                loop.get();
            }
            return new Inserted(ids.get(), (System.nanoTime() - start) / 1e9);
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    /** A session that has prepared the insertion. */
    WireClient connect() {
        WireClient client = server.connect();
        client.exchange(Frontend.parse("insert", insertion()), Frontend.sync()).succeeded();
        return client;
    }

    String digestQuery() {
        return "SELECT count(*), sum(amount), max(id), count(*) FILTER (WHERE name = 'event ' || id) FROM " + table;
    }

    static String digest(long rows) {
        return "%1$d|%2$d|%1$d|%1$d".formatted(rows, rows * (rows + 1));
    }

    void expectRows(long rows) {
        Answers.expect(digest(rows), server.row(digestQuery()));
    }
}
