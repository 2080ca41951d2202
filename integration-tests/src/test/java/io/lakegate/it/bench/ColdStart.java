package io.lakegate.it.bench;

import static org.awaitility.Awaitility.await;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** The first answer from a tenant that has no worker, beside a new Java program that attaches the same lake and asks. */
final class ColdStart implements Workload {
    private static final String BARE = "A bare Java program";
    private static final String QUERY = "SELECT sum(n) FROM public.t";

    @Override
    public String name() {
        return "cold-start";
    }

    @Override
    public void run(Stage stage, Report report) {
        var rounds = new Rounds<Double>();
        try (Gateway gateway = Gateway.start("""
                users: {bench: {password: bench, tenants: {bench: owner}}}
                tenants: {bench: {workers: {idle_timeout: 1ms}, settings: {lakegate.result_cache: "off"}}}
                """)) {
            Endpoint lake = gateway.endpoint("bench", "bench", "bench");
            lake.execute("CREATE TABLE t AS SELECT generate_series(1, 100) AS n");
            Command bare = Command.of(
                            System.getProperty("java.home") + "/bin/java",
                            "--enable-native-access=ALL-UNNAMED",
                            "-XX:+UseSerialGC")
                    .arguments(
                            Bare.class.getName(),
                            Installation.extension("ducklake").toString(),
                            gateway.dataDirectory()
                                    .resolve("tenants/bench/catalog.ducklake")
                                    .toString())
                    .env("CLASSPATH", System.getProperty("java.class.path"));
            rounds.add(Server.LAKEGATE, whenCold(gateway, () -> lake.lines(QUERY)));
            rounds.add(BARE, whenCold(gateway, () -> bare.run().lines()));
            rounds.run(1, stage.rounds(), report);
        }
        report.beside(
                Goal.atMost("First answer with no worker, time over a bare program's", 1.5, "x"),
                "ms",
                rounds.spreads(micros -> micros / 1e3),
                BARE);
    }

    private static Callable<Double> whenCold(Gateway gateway, Supplier<List<String>> ask) {
        return () -> {
            await().until(() -> gateway.workers().isEmpty());
            return Rounds.meanMicroseconds(1, () -> Answers.expect(List.of("5050"), ask.get()))
                    .call();
        };
    }

    static final class Bare {
        private Bare() {}

        static void main(String[] arguments) throws SQLException {
            try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                    Statement statement = duck.createStatement()) {
                statement.execute(
                        "LOAD '%s'; ATTACH 'ducklake:%s' AS lake; USE lake".formatted(arguments[0], arguments[1]));
                ResultSet answer = statement.executeQuery(QUERY);
                answer.next();
                System.out.println(answer.getString(1));
            }
        }
    }
}
