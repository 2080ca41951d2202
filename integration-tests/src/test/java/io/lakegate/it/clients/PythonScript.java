package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;

/** A job that is a Python script, whose steps are printed by transcript.py. */
final class PythonScript {
    private PythonScript() {}

    static Function<Endpoint, String> of(String folder, String script, String... arguments) {
        return server -> {
            Path home = Scratch.directory();
            boolean isPostgres = server.port() == Postgres.shared().endpoint().port();
            return Command.of(Tools.python(folder).resolve("python").toString())
                    .arguments(Tools.SCRIPTS.resolve(folder).resolve(script).toString())
                    .arguments(arguments)
                    .env(server.environment())
                    .env("PYTHONPATH", Tools.SCRIPTS.resolve("python-path").toString())
                    .env("EVERY_STEP_MUST_PASS", Boolean.toString(isPostgres))
                    .env("RUNTIME__DLTHUB_TELEMETRY", "false")
                    .env("DLT_DATA_DIR", home.toString())
                    .in(home)
                    .timeout(Duration.ofMinutes(5))
                    .run()
                    .succeeded()
                    .out();
        };
    }
}
