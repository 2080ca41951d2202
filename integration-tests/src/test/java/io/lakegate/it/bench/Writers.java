package io.lakegate.it.bench;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What clients achieved who each ran one transaction after another for a while, and tried none twice. */
record Writers(double committed, double failed, double seconds) {
    private static final int ROUND_MILLIS = 4_000;

    interface Transaction {
        /** Returns the reply that ended it: that of the commit, or of the first error. */
        Reply run(WireClient client, int clientNumber, int commitsSoFar);
    }

    static Writers run(Stage stage, Server server, int count, Consumer<WireClient> preparation, Transaction transaction)
            throws InterruptedException, ExecutionException {
        List<WireClient> clients = Stream.generate(server::connect).limit(count).toList();
        var committed = new AtomicLong();
        var failed = new AtomicLong();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            clients.forEach(preparation);
            long start = System.nanoTime();
            long end = start + Math.max(100, stage.scaled(ROUND_MILLIS)) * 1_000_000L;
            List<Callable<Void>> loops = new ArrayList<>();
            for (WireClient client : clients) {
                int number = loops.size();
                loops.add(() -> {
                    int commits = 0;
                    while (System.nanoTime() < end) {
                        if (isError(transaction.run(client, number, commits))) {
                            failed.incrementAndGet();
                            client.query("ROLLBACK").succeeded();
                        } else {
                            commits++;
                        }
                    }
                    committed.addAndGet(commits);
                    return null;
                });
            }
            for (Future<Void> loop : threads.invokeAll(loops)) {
                loop.get();
            }
            return new Writers(committed.get(), failed.get(), (System.nanoTime() - start) / 1e9);
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    static boolean isError(Reply reply) {
        return !reply.all(Backend.ErrorResponse.class).isEmpty()
                || reply.messages().contains(Backend.Signal.DISCONNECTED);
    }

    /** Prints the rates, and holds the failures of Lakegate's worst round against a goal of none. */
    static Map<String, Spread> report(Report report, String title, Rounds<Writers> rounds) {
        Map<String, Spread> rates = rounds.spreads(round -> round.committed / round.seconds);
        report.table(title, "commits/s", rates);
        Spread failures = rounds.spreads(round -> 100 * round.failed / (round.committed + round.failed))
                .get(Server.LAKEGATE);
        if (failures != null) {
            report.figure(Goal.atMost(title + ", failures in the worst round", 0, "%"), failures.most());
        }
        return rates;
    }
}
