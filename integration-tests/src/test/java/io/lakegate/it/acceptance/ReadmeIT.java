package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Runs the README's own text, so that it cannot fall behind the product. */
class ReadmeIT {
    @Test
    void newcomerPastesThePrintedCommandAndLoadsTheExample() throws IOException {
        assertThat(block("sh")).startsWith("bin/lakegate serve ");
        try (Gateway gateway = Gateway.unconfigured().start()) {
            String printed = await().until(gateway::log, log -> log.contains(" psql "))
                    .lines()
                    .filter(line -> line.contains(" psql "))
                    .findFirst()
                    .orElseThrow();

            Output session = Command.of("sh", "-c", printed + " --no-psqlrc --csv")
                    .in(Product.CHECKOUT)
                    .input(block("sql"))
                    .run();

            assertThat(session.err()).isEmpty();
            assertThat(session.lines())
                    .containsExactly(
                            "CREATE TABLE",
                            "COPY 5",
                            "product,total",
                            "coffee,46.50",
                            "tea,18.75",
                            "\"cocoa, dark\",8.75");
        }
    }

    @Test
    void exampleConfigurationPassesCheck() throws IOException {
        Gateway gateway = Gateway.configured(block("yaml")).env("ETL_PASSWORD", "from the environment");

        Output output = gateway.command("check", "--config", "lakegate.yaml").run();

        assertThat(output.succeeded().out()).contains("scratch: ok", "sales: ok");
    }

    private static String block(String language) throws IOException {
        String readme = Files.readString(Product.CHECKOUT.resolve("README.md"));
        return readme.split("```" + language + "\n", 2)[1].split("```", 2)[0];
    }
}
