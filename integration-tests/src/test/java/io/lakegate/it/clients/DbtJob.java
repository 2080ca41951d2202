package io.lakegate.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Scratch;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DbtJob {
    static final Map<String, String> NO_TELEMETRY =
            Map.of("DO_NOT_TRACK", "1", "DBT_SEND_ANONYMOUS_USAGE_STATS", "false");

    @Test
    @Timeout(value = 40, unit = TimeUnit.MINUTES)
    void buildsAProjectOnTwoDays() {
        String python = Tools.python("dbt").resolve("python").toString();
        Trial.of("dbt-postgres", Tools.pinned("dbt", "dbt-postgres")).run(endpoint -> {
            String transcript = Command.of(
                            python, Tools.SCRIPTS.resolve("dbt/job.py").toString())
                    .env(endpoint.environment())
                    .env(NO_TELEMETRY)
                    .in(Scratch.directory())
                    .timeout(Duration.ofMinutes(10))
                    .run()
                    .succeeded()
                    .out();
            assertThat(transcript).doesNotContain("FAILED");
            return transcript;
        });
    }
}
