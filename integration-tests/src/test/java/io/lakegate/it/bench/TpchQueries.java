package io.lakegate.it.bench;

import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The 22 queries: beside an embedded DuckDB on the same lake, the same while a client writes, or beside PostgreSQL. */
record TpchQueries(String name) implements Workload {
    static final Workload PLAIN = new TpchQueries("tpch");
    static final Workload WITH_COMMITS = new TpchQueries("tpch-commits");
    static final Workload BESIDE_POSTGRES = new TpchQueries("tpch-postgres");

    /** It writes some orders and their lines again as they were, so that every answer stays the same. */
    private static final String REWRITE = """
        BEGIN;
        UPDATE orders SET o_comment = o_comment WHERE o_orderkey BETWEEN %1$d AND %1$d + 100;
        UPDATE lineitem SET l_comment = l_comment WHERE l_orderkey BETWEEN %1$d AND %1$d + 100;
        COMMIT""";

    private static final List<String> TABLES =
            List.of("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem");

    /** Without them PostgreSQL takes hours over the correlated subqueries. */
    private static final List<String> INDEXES = List.of(
            "supplier (s_suppkey)",
            "customer (c_custkey)",
            "part (p_partkey)",
            "partsupp (ps_partkey, ps_suppkey)",
            "orders (o_orderkey)",
            "orders (o_custkey)",
            "lineitem (l_orderkey)",
            "lineitem (l_partkey, l_suppkey)");

    @Override
    public void run(Stage stage, Report report) throws Exception {
        for (String table : TABLES) {
            stage.lakeTable(table);
        }
        var queries = new CopiedQueries(
                stage,
                "TPC-H",
                stage.schema(),
                CopiedQueries.numbered(stage.data().queries(), _ -> true));
        if (equals(PLAIN)) {
            queries.run(report, 3);
        } else if (equals(WITH_COMMITS)) {
            withCommits(stage, report, queries);
        } else {
            besidePostgres(stage, report, queries);
        }
    }

    private static void withCommits(Stage stage, Report report, CopiedQueries tpch) throws Exception {
        try (WireClient lakegate = tpch.session();
                WireClient writer = tpch.session();
                Connection embedded = tpch.embedded();
                ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor()) {
            tpch.queries().values().forEach(query -> CopiedQueries.awaitCopies(lakegate, query));
            var random = new Random(1);
            int keys = (int) (6_000_000 * stage.data().scale());
            Future<?> writes = clock.scheduleAtFixedRate(
                    () -> writer.query(REWRITE.formatted(random.nextInt(keys))).succeeded(), 0, 1, TimeUnit.SECONDS);
            var times = new QueryTimes(stage, report, "TPC-H queries, with a commit each second", Rounds.EMBEDDED);
            for (var query : tpch.queries().entrySet()) {
                List<String> answer = Jdbc.lines(embedded, query.getValue());
                times.time(
                        query.getKey(),
                        2,
                        stage.rounds(),
                        CopiedQueries.checked(lakegate, query.getValue(), answer),
                        () -> Answers.expect(
                                answer.size(),
                                Jdbc.lines(embedded, query.getValue()).size()));
            }
            if (!writes.cancel(false)) {
                writes.get();
            }
            report.figure(
                    Goal.atMost("TPC-H with a commit each second, over embedded DuckDB", 0.65, "x"),
                    times.mean(Rounds.EMBEDDED));
        }
    }

    /** PostgreSQL is slow enough for one run to do. */
    private static void besidePostgres(Stage stage, Report report, CopiedQueries tpch) throws Exception {
        for (String table : TABLES) {
            stage.table(table);
        }
        for (String index : INDEXES) {
            stage.postgres().execute("CREATE INDEX ON %s.%s".formatted(stage.schema(), index));
        }
        try (WireClient lakegate = tpch.session();
                WireClient postgres = stage.session(stage.postgres())) {
            tpch.queries().values().forEach(query -> CopiedQueries.awaitCopies(lakegate, query));
            var times = new QueryTimes(stage, report, "TPC-H queries, beside PostgreSQL", Server.POSTGRES);
            tpch.queries().forEach((name, query) -> {
                List<String> answer = lakegate.query(query).lines();
                times.time(
                        name,
                        0,
                        1,
                        CopiedQueries.checked(lakegate, query, answer),
                        CopiedQueries.checked(postgres, query, answer));
            });
            report.figure(
                    Goal.atLeast("TPC-H, geometric mean of speeds over PostgreSQL's", 1, "x"),
                    1 / times.mean(Server.POSTGRES));
        }
    }
}
