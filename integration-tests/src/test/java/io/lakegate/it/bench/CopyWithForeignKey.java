package io.lakegate.it.bench;

import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One COPY into a keyed table whose rows each refer to a parent. */
final class CopyWithForeignKey implements Workload {
    private static final int PARENTS = 100_000;

    @Override
    public String name() {
        return "copy-foreign-key";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException {
        long rows = stage.scaled(CopyLoad.ROWS);
        int parents = stage.scaled(PARENTS);
        Stream<String> lines =
                LongStream.rangeClosed(1, rows).mapToObj(id -> id + "," + (id * 7919 % parents + 1) + ",item " + id);
        Path csv = Files.write(Scratch.directory().resolve("children.csv"), (Iterable<String>) lines::iterator);
        var rounds = new Rounds<Double>();
        for (Server server : stage.servers()) {
            Events parent = Events.create(stage, server, "parents", true);
            parent.loadAtOnce(parents);
            rounds.addBounded(server.name(), () -> {
                String table = stage.emptyTable(
                        server,
                        "children",
                        "id bigint PRIMARY KEY, parent bigint REFERENCES %s, name text".formatted(parent.table()));
                long start = System.nanoTime();
                Answers.expect(rows, server.copy(table, csv, 1));
                double seconds = (System.nanoTime() - start) / 1e9;
                expectOrphanToFail(server, table);
                Answers.expect("" + rows, server.row("SELECT count(*) FROM " + table));
                return seconds;
            });
        }
        rounds.run(1, stage.rounds(), report);
        Map<String, Spread> rates = rounds.spreads(seconds -> rows / seconds / 1e6);
        String title = "COPY of %d rows with a foreign key".formatted(rows);
        report.table(title, "M rows/s", rates);
        report.ratio(Goal.atLeast(title + ", rate over PostgreSQL's", 1, "x"), rates);
    }

    private static void expectOrphanToFail(Server server, String table) {
        try (WireClient client = server.connect()) {
            Reply reply =
                    client.copyIn("COPY " + table + " FROM STDIN", "0\t0\torphan\n".getBytes(StandardCharsets.UTF_8));
            Answers.expect("23503", reply.error().sqlState());
        }
    }
}
