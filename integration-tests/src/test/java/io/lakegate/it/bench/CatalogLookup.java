package io.lakegate.it.bench;

import static java.util.stream.Collectors.joining;

import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One table's columns from pg_catalog, as a tool asks for them, among 500 tables and then among 5,000. */
final class CatalogLookup implements Workload {
    private static final int COLUMNS = 20;
    private static final int TABLES_IN_A_COMMIT = 500;
    private static final int REPEATS = 30;
    private static final String QUERY = """
            SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull
            FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = '%s' AND c.relname = 'wide%d' AND a.attnum > 0 ORDER BY a.attnum""";
    private static final List<String> ANSWER =
            IntStream.range(0, COLUMNS).mapToObj(i -> "c" + i + "|integer|f").toList();

    @Override
    public String name() {
        return "catalog";
    }

    @Override
    public void run(Stage stage, Report report) {
        Map<String, Spread> few = measure(stage, report, 0, 500);
        report.ratio(Goal.atMost("One table's columns among 500, time over PostgreSQL's", 20, "x"), few);
        try (var early = new NewProcess(stage)) {
            create(stage, early.server(), 0, 500);
            early.measure(report, "One table's columns among 500", "ms", 20, server -> {
                try (WireClient client = server.connect()) {
                    return NewProcess.medianMicroseconds(lookUp(stage, client, 500)) / 1e3;
                }
            });
        }
        Map<String, Spread> many = measure(stage, report, 500, 5000);
        if (few.containsKey(Server.LAKEGATE) && many.containsKey(Server.LAKEGATE)) {
            report.figure(
                    Goal.atMost("The same among 5,000, time over that among 500", 3, "x"),
                    many.get(Server.LAKEGATE).median()
                            / few.get(Server.LAKEGATE).median());
        }
    }

    private static Map<String, Spread> measure(Stage stage, Report report, int existing, int tables) {
        var rounds = new Rounds<Double>();
        var clients = new ArrayList<WireClient>();
        for (Server server : stage.servers()) {
            create(stage, server, existing, tables);
            if (server == stage.postgres()) {
                server.execute("ANALYZE pg_class, pg_attribute, pg_namespace");
            }
            WireClient client = server.connect();
            clients.add(client);
            rounds.add(server.name(), Rounds.meanMicroseconds(REPEATS, lookUp(stage, client, tables)));
        }
        rounds.run(5, stage.rounds(), report);
        clients.forEach(WireClient::close);
        Map<String, Spread> times = rounds.spreads(micros -> micros / 1000);
        report.table("One table's columns among %d tables".formatted(tables), "ms", times);
        return times;
    }

    private static void create(Stage stage, Server server, int existing, int tables) {
        String columns =
                IntStream.range(0, COLUMNS).mapToObj(i -> "c" + i + " int").collect(joining(", "));
        for (int first = existing; first < tables; first += TABLES_IN_A_COMMIT) {
            server.execute(IntStream.range(first, first + TABLES_IN_A_COMMIT)
                    .mapToObj(i -> "CREATE TABLE %s.wide%d (%s)".formatted(stage.schema(), i, columns))
                    .collect(joining(";")));
        }
    }

    private static Rounds.Operation lookUp(Stage stage, WireClient client, int tables) {
        var asked = IntStream.iterate(0, i -> (i + 37) % tables).iterator();
        return () -> Answers.expect(
                ANSWER,
                client.query(QUERY.formatted(stage.schema(), asked.nextInt())).lines());
    }
}
