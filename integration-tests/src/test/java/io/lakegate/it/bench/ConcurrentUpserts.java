package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;

/** Many clients in autocommit, each upserting a few keys of its own again and again. */
final class ConcurrentUpserts implements Workload {
    private static final int CLIENTS = 32;
    private static final int KEYS_EACH = 10;

    @Override
    public String name() {
        return "autocommit-upserts";
    }

    @Override
    public void run(Stage stage, Report report) {
        int clients = Math.max(4, stage.scaled(CLIENTS));
        var rounds = new Rounds<Writers>();
        for (Server server : stage.servers()) {
            rounds.addBounded(server.name(), () -> upsert(stage, server, clients));
        }
        rounds.run(stage.scaled(2), stage.rounds(), report);
        String title = "Autocommit upserts from %d clients".formatted(clients);
        Writers.report(report, title, rounds);
        report.ratio(
                Goal.atMost(title + ", time over PostgreSQL's", 15, "x"),
                rounds.spreads(round -> round.seconds() / round.committed()));
    }

    private static Writers upsert(Stage stage, Server server, int clients) throws Exception {
        String table = Events.create(stage, server, "counted", true).table();
        byte[] parse = Frontend.parse(
                "upsert",
                "INSERT INTO %s AS t VALUES ($1, $2, 1) ON CONFLICT (id) DO UPDATE SET name = excluded.name, amount = t.amount + 1"
                        .formatted(table));
        Writers writers = Writers.run(
                stage,
                server,
                clients,
                client -> client.exchange(parse, Frontend.sync()).succeeded(),
                (client, number, commits) -> client.exchange(
                        Frontend.bind(
                                "", "upsert", "" + (number * KEYS_EACH + commits % KEYS_EACH), "event " + commits),
                        Frontend.execute(""),
                        Frontend.sync()));
        Answers.expect(
                (long) writers.committed() + "|0",
                server.row("SELECT coalesce(sum(amount), 0), count(*) - count(DISTINCT id) FROM " + table));
        return writers;
    }
}
