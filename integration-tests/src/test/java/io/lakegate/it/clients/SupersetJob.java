package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Servers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SupersetJob {
    private static final String PASSWORD = "admin's own";

    private final Path bin = Tools.python("superset");
    private final int port = Scratch.port();
    private final Map<String, String> settings = Map.of(
            "SUPERSET_HOME",
            Scratch.directory().toString(),
            "SUPERSET_SECRET_KEY",
            UUID.randomUUID().toString(),
            "SUPERSET_PORT",
            "" + port,
            "SUPERSET_PASSWORD",
            PASSWORD,
            "SCARF_ANALYTICS",
            "false");

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void browsesQueriesAndCharts() {
        program("superset", "db", "upgrade").run().succeeded();
        program("superset", "fab", "create-admin", "--username", "admin", "--password", PASSWORD)
                .arguments("--firstname", "A", "--lastname", "B", "--email", "admin@example.com")
                .run()
                .succeeded();
        program("superset", "init").run().succeeded();
        var _ = Servers.installed(program("superset", "run", "--port", "" + port), port);

        Trial.of("Apache Superset", Tools.pinned("superset", "apache-superset"))
                .run(endpoint -> program(
                                "python",
                                Tools.SCRIPTS.resolve("superset/job.py").toString())
                        .env(endpoint.environment())
                        .run()
                        .succeeded()
                        .out());
    }

    private Command program(String name, String... arguments) {
        return Command.of(bin.resolve(name).toString())
                .arguments(arguments)
                .env(settings)
                .timeout(Duration.ofMinutes(10));
    }
}
