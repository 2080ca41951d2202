package io.lakegate.it.bench;

import io.lakegate.it.harness.DistantLake;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Change-data sinks that write different keys of one table, with the catalog and the store as far as in a cloud. */
final class DistantWriters implements Workload {
    private static final int CLIENTS = 4;
    private static final int UPSERTS = 20;
    private static final int DELETES = 5;
    private static final int TABLE_ROWS = 100_000;
    private static final int KEYS_EACH = TABLE_ROWS / CLIENTS;

    @Override
    public String name() {
        return "distant-writers";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException {
        try (var lake = new DistantLake(stage.freshDatabase(), DistantReads.TO_CATALOG, DistantReads.TO_STORE)) {
            Server lakegate = new Server(Server.LAKEGATE, lake.endpoint(), false);
            lakegate.execute("CREATE SCHEMA " + stage.schema());
            for (boolean batched : List.of(true, false)) {
                var rounds = new Rounds<Writers>();
                for (Server server : List.of(lakegate, stage.postgres())) {
                    rounds.addBounded(server.name(), () -> write(stage, server, batched));
                }
                rounds.run(stage.scaled(2), stage.rounds(), report);
                String title = "Four writers on a distant lake, " + (batched ? "in batches" : "statement by statement");
                report.median(
                        Goal.atLeast(title + ", commits a second", 10, ""), Writers.report(report, title, rounds));
            }
        }
    }

    /** An upsert adds one to an amount, so the sum of the amounts counts the commits. */
    private static Writers write(Stage stage, Server server, boolean batched) throws Exception {
        String table = stage.emptyTable(server, "sunk", "id bigint PRIMARY KEY, amount bigint");
        server.execute("INSERT INTO %s SELECT n, 0 FROM generate_series(0, %d) n".formatted(table, TABLE_ROWS - 1));
        String upsert =
                "INSERT INTO %s AS t VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET amount = t.amount + excluded.amount";
        var deleted = new AtomicLong();
        Writers writers = Writers.run(
                stage,
                server,
                CLIENTS,
                client -> client.exchange(
                                Frontend.parse("upsert", upsert.formatted(table)),
                                Frontend.parse("delete", "DELETE FROM %s WHERE id = $1".formatted(table)),
                                Frontend.sync())
                        .succeeded(),
                (client, number, commits) -> transact(client, number * KEYS_EACH, commits, batched, deleted));
        Answers.expect(
                (long) writers.committed() * UPSERTS + "|" + (TABLE_ROWS - deleted.get()),
                server.row("SELECT sum(amount), count(*) FROM " + table));
        return writers;
    }

    /** It upserts even keys and deletes odd ones, and counts the rows that its commit removes. */
    private static Reply transact(WireClient client, int firstKey, int commits, boolean batched, AtomicLong deleted) {
        List<byte[]> upserts = IntStream.range(commits * UPSERTS, (commits + 1) * UPSERTS)
                .mapToObj(count -> Frontend.bind("", "upsert", "" + (firstKey + 2 * count % KEYS_EACH), "1"))
                .toList();
        List<byte[]> deletes = IntStream.range(commits * DELETES, (commits + 1) * DELETES)
                .mapToObj(count -> Frontend.bind("", "delete", "" + (firstKey + 2 * count % KEYS_EACH + 1)))
                .toList();
        List<List<byte[]>> exchanges = batched
                ? List.of(upserts, deletes)
                : Stream.concat(upserts.stream(), deletes.stream())
                        .map(List::of)
                        .toList();
        client.query("BEGIN").succeeded();
        int removed = 0;
        for (List<byte[]> binds : exchanges) {
            Reply reply = client.exchange(Stream.concat(
                            binds.stream().flatMap(bind -> Stream.of(bind, Frontend.execute(""))),
                            Stream.<byte[]>of(Frontend.sync()))
                    .toArray(byte[][]::new));
            if (Writers.isError(reply)) {
                return reply;
            }
            removed += Collections.frequency(reply.tags(), "DELETE 1");
        }
        Reply commit = client.query("COMMIT");
        deleted.addAndGet(Writers.isError(commit) ? 0 : removed);
        return commit;
    }
}
