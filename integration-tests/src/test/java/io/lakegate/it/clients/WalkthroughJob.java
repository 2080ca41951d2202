package io.lakegate.it.clients;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the commands of docs/first-steps.md#walk-through in one shell, and looks for the output that it shows. */
class WalkthroughJob {
    private final String page =
            Tools.read(Product.CHECKOUT.resolve("docs/first-steps.md")).split("## Walk-through", 2)[1];

    @Test
    @Timeout(value = 60, unit = TimeUnit.MINUTES)
    void newcomerLoadsModelsChartsAndLooksBack() throws IOException {
        Path clone = Scratch.directory();
        Files.createSymbolicLink(clone.resolve("docs"), Product.CHECKOUT.resolve("docs"));
        try (Gateway gateway = Gateway.unconfigured().start()) {
            Files.createSymbolicLink(clone.resolve("lakegate-data"), gateway.dataDirectory());
            String script = blocks("sh").stream()
                    .map(block -> block.contains("-m venv") ? fromTheCache(block) : block)
                    .collect(joining())
                    .replace("PGPORT=5432", "PGPORT=" + gateway.port())
                    .replace("SUPERSET_PORT=8088", "SUPERSET_PORT=" + Scratch.port());

            String printed = Command.of("bash", "-ec", "trap 'jobs -p | xargs -r kill || true' EXIT\n" + script)
                    .env(DbtJob.NO_TELEMETRY)
                    .in(clone)
                    .timeout(Duration.ofMinutes(15))
                    .run()
                    .succeeded()
                    .out();

            assertThat(printed.replaceAll(" +\n", "\n")).containsSubsequence(blocks("text"));
        }
    }

    /** The other jobs have made the same environments, which takes minutes. */
    private static String fromTheCache(String installation) {
        StringBuilder links = new StringBuilder();
        for (String tool : List.of("dbt", "superset")) {
            assertThat(installation)
                    .contains(Tools.read(Tools.SCRIPTS.resolve(tool + "/requirements.txt"))
                            .lines()
                            .filter(line -> !line.startsWith("#"))
                            .toList());
            links.append("mkdir -p .venv; ln -s '%s' .venv/%s\n"
                    .formatted(Tools.python(tool).getParent(), tool));
        }
        return links.toString();
    }

    private List<String> blocks(String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
