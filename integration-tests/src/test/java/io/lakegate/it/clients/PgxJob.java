package io.lakegate.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Scratch;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PgxJob {
    private static final Path FOLDER = Tools.SCRIPTS.resolve("pgx");

    @Test
    void bindsBatchesAndCopies() {
        String program = Scratch.directory().resolve("job").toString();
        Command.of("go", "build", "-buildvcs=false", "-o", program, ".")
                .env("CGO_ENABLED", "0")
                .in(FOLDER)
                .timeout(Tools.TIME_TO_INSTALL)
                .run()
                .succeeded();
        Trial.of("pgx", Tools.read(FOLDER.resolve("go.mod")).replaceAll("(?s).*pgx/v5 v(\\S+).*", "$1"))
                .run(server -> Command.of(program)
                        .env(server.environment())
                        .run()
                        .succeeded()
                        .out());
    }

    @Test
    void theProgramIsFormatted() {
        assertThat(Command.of("gofmt", "-d", ".").in(FOLDER).run().lines()).isEmpty();
    }
}
