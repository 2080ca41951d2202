package io.lakegate.it.bench;

import static java.util.stream.Collectors.joining;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Time and memory at one size, and then at ten times that, each kind of growth on a new Lakegate. */
final class Growth implements Workload {
    private static final int FACTOR = 10;
    private static final String CONFIG = """
            users: {bench: {password: bench, tenants: {bench: owner}}}
            tenants: {bench: {workers: {min: 1}, settings: {lakegate.result_cache: "off"}}}
            """;

    /** Brings the lake to a size, and gives the job that is then timed. */
    private interface Job extends BiFunction<Server, Integer, Rounds.Operation> {}

    @Override
    public String name() {
        return "growth";
    }

    @Override
    public void run(Stage stage, Report report) {
        report.heading("Ten times the size. Memory is the peak of the gateway and its worker together");
        report.header("", "Size", "Median, ms", "At 10x, ms", "Memory, MB", "At 10x, MB");
        measure(stage, report, "rows, read them all", 1_000_000, Growth::rows);
        measure(stage, report, "tables, list their columns", 200, Growth::tables);
        measure(stage, report, "snapshots, write a row and read it", 200, Growth::snapshots);
        measure(stage, report, "connections, open them all and ask on each", 200, Growth::connections);
    }

    private static void measure(Stage stage, Report report, String name, int fullSize, Job job) {
        int size = stage.scaled(fullSize);
        double[] millis = new double[2];
        double[] megabytes = new double[2];
        try (Gateway gateway = Gateway.start(CONFIG)) {
            Server server = new Server(Server.LAKEGATE, gateway.endpoint("bench", "bench", "bench"), false);
            for (int step = 0; step < 2; step++) {
                var rounds = new Rounds<Double>();
                rounds.add(
                        server.name(), Rounds.meanMicroseconds(1, job.apply(server, step == 0 ? size : FACTOR * size)));
                try (var front = new PeakMemory(gateway.process());
                        var worker = new PeakMemory(gateway.workers().getFirst())) {
                    rounds.run(step == 0 ? 5 : 1, stage.rounds(), report);
                    megabytes[step] = front.megabytes() + worker.megabytes();
                }
                Spread times = rounds.spreads(micros -> micros / 1e3).get(server.name());
                if (times == null) {
                    return;
                }
                millis[step] = times.median();
            }
        }
        report.row(name, size, millis[0], millis[1], megabytes[0], megabytes[1]);
        String grown = "10x the " + name.substring(0, name.indexOf(','));
        report.figure(Goal.atMost(grown + ", growth in time", FACTOR, "x"), millis[1] / millis[0]);
        report.figure(Goal.atMost(grown + ", growth in memory", FACTOR, "x"), megabytes[1] / megabytes[0]);
    }

    private static Rounds.Operation rows(Server server, int count) {
        server.execute("CREATE TABLE rows%d AS SELECT i, md5(i::text) FROM generate_series(1, %<d) i".formatted(count));
        return () -> Answers.expect(
                (long) count,
                RowScanner.scan(server, "SELECT * FROM rows" + count).size().rows());
    }

    private static Rounds.Operation tables(Server server, int count) {
        int existing = Integer.parseInt(server.row("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"));
        server.execute(IntStream.range(existing, count)
                .mapToObj("CREATE TABLE t%d (a int, b text)"::formatted)
                .collect(joining(";")));
        return () -> Answers.expect(
                2L * count,
                RowScanner.scan(server, "SELECT * FROM information_schema.columns WHERE table_schema = 'public'")
                        .size()
                        .rows());
    }

    private static Rounds.Operation snapshots(Server server, int count) {
        server.execute("CREATE TABLE IF NOT EXISTS events (n int)");
        try (WireClient client = server.connect()) {
            for (int n = Integer.parseInt(
                            client.query("SELECT count(*) FROM events").value());
                    n < count;
                    n++) {
                client.query("INSERT INTO events VALUES (%d)".formatted(n)).succeeded();
            }
        }
        var keys = IntStream.iterate(-count, n -> n - 1).iterator();
        return () -> {
            int key = keys.nextInt();
            server.execute("INSERT INTO events VALUES (%d)".formatted(key));
            Answers.expect("1", server.row("SELECT count(*) FROM events WHERE n = " + key));
        };
    }

    private static Rounds.Operation connections(Server server, int count) {
        return () -> {
            List<WireClient> clients = new ArrayList<>();
            try {
                while (clients.size() < count) {
                    clients.add(server.connect());
                }
                clients.forEach(
                        client -> Answers.expect("1", client.query("SELECT 1").value()));
            } finally {
                clients.forEach(WireClient::close);
            }
        };
    }
}
