package io.lakegate.it.bench;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** One order by its key, beside an embedded DuckDB on the same lake. */
final class PointQuery implements Workload {
    private static final int REPEATS = 50;

    @Override
    public String name() {
        return "point-query";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        String query = "SELECT o_custkey FROM %s WHERE o_orderkey = ".formatted(stage.lakeTable("orders"));
        var rounds = new Rounds<Double>();
        try (WireClient lakegate = stage.lakegate().connect();
                Connection embedded = PlainDuckDb.openLake(stage.copyOfCatalog())) {
            List<String> orders = Jdbc.lines(
                    embedded,
                    "SELECT o_orderkey, o_custkey FROM %s ORDER BY hash(o_orderkey) LIMIT %d"
                            .formatted(stage.lakeTable("orders"), REPEATS));
            CopiedQueries.awaitCopies(lakegate, query + 1);
            rounds.add(
                    Server.LAKEGATE,
                    lookUps(orders, key -> lakegate.query(query + key).value()));
            rounds.add(
                    Rounds.EMBEDDED,
                    lookUps(
                            orders,
                            key -> Unchecked.get(() -> Jdbc.lines(embedded, query + key))
                                    .getFirst()));
            rounds.run(stage.scaled(30), stage.rounds(), report);
        }
        report.beside(
                Goal.atMost("Point query, time over embedded DuckDB's", 0.15, "x"),
                "ms",
                rounds.spreads(micros -> micros / 1e3),
                Rounds.EMBEDDED);
    }

    private static Callable<Double> lookUps(List<String> orders, UnaryOperator<String> customerOf) {
        var next = new AtomicInteger();
        return Rounds.meanMicroseconds(REPEATS, () -> {
            String[] order = orders.get(next.getAndIncrement() % orders.size()).split("\\|");
            Answers.expect(order[1], customerOf.apply(order[0]));
        });
    }
}
