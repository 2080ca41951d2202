package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Servers;
import io.lakegate.it.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class NodePostgresJob {
    private static final Path FOLDER = Tools.SCRIPTS.resolve("node-postgres");
    private static final String PACKAGES = Tools.read(FOLDER.resolve("package.json"));

    @Test
    void bindsPagesAndStreams() {
        String modules = modules().toString();
        Trial.of("node-postgres", PACKAGES.replaceAll("(?s).*\"pg\": \"(.*?)\".*", "$1"))
                .run(server -> Command.of("node", FOLDER.resolve("job.js").toString())
                        .env(server.environment())
                        .env("NODE_PATH", modules)
                        .run()
                        .succeeded()
                        .out());
    }

    @Test
    void theScriptIsFormatted() {
        Command.of(modules().resolve(".bin/prettier").toString(), "--check", ".")
                .in(FOLDER)
                .run()
                .succeeded();
    }

    private static Path modules() {
        return Servers.cached("node-postgres-%08x".formatted(PACKAGES.hashCode()), home -> {
                    Unchecked.run(() -> Files.writeString(home.resolve("package.json"), PACKAGES));
                    Command.of("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts")
                            .in(home)
                            .timeout(Tools.TIME_TO_INSTALL)
                            .run()
                            .succeeded();
                })
                .resolve("node_modules");
    }
}
