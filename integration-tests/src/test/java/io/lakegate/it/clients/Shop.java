package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Scratch;
import java.nio.file.Path;
import java.time.Duration;

/** The database that the jobs of libpq's programs start from, and the way that they run. */
final class Shop {
    static final Path SCRIPTS = Tools.SCRIPTS.resolve("libpq");

    private Shop() {}

    static Endpoint loadInto(Endpoint server) {
        server.psqlCommand("--set=ON_ERROR_STOP=1", "--single-transaction", "--file=" + SCRIPTS.resolve("shop.sql"))
                .run()
                .succeeded();
        return server;
    }

    /** Runs a program on this server, in an empty folder, and returns all that it printed. */
    static String transcript(Endpoint server, Command program) {
        Output output = program.env(server.environment())
                .in(Scratch.directory())
                .timeout(Duration.ofMinutes(10))
                .run()
                .succeeded();
        return output.out() + output.err();
    }

    /** psql on a script, with errors in their places among the results. */
    static Command psql(String script, String... arguments) {
        return Command.of("sh", "-c", "psql --no-psqlrc \"$@\" 2>&1", "psql")
                .arguments(arguments)
                .input(Tools.read(SCRIPTS.resolve(script)));
    }

    /** Of one of PostgreSQL's programs, such as 15.18. */
    static String version(String program) {
        return Command.of(program, "--version").run().lines().getFirst().split("\\s+", -1)[2];
    }
}
