package io.lakegate.it.clients;

import io.lakegate.it.harness.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Keeps a row for each trial, and writes them into docs/clients.md. */
public final class ClientTable {
    static final String NOT_RUN = "Queries checked, program not run";

    private static final Path CHECKOUT = Path.of(System.getProperty("lakegate.checkout"));
    private static final Path ROWS = CHECKOUT.resolve("integration-tests/target/clients");
    private static final String START = "<!-- bin/test clients writes this table. -->\n";
    private static final String HEADER =
            "\n| Tool | Version | Same as on PostgreSQL | Differences |\n|---|---|---|---|\n";

    private ClientTable() {}

    static void record(String tool, String version, String passed, String differences) {
        String row = "| %s | %s | %s | %s |".formatted(tool, version, passed, differences);
        Unchecked.run(() -> Files.writeString(Files.createDirectories(ROWS).resolve(tool.replaceAll("\\W", "_")), row));
    }

    public static void main(String[] arguments) throws IOException {
        List<String> rows;
        try (Stream<Path> files = Files.list(ROWS)) {
            rows = files.map(file -> Unchecked.get(() -> Files.readString(file)))
                    .sorted(Comparator.comparing((String row) -> row.contains(NOT_RUN))
                            .thenComparing(String.CASE_INSENSITIVE_ORDER))
                    .toList();
        }
        Path page = CHECKOUT.resolve("docs/clients.md");
        String text = Files.readString(page);
        Files.writeString(
                page, text.substring(0, text.indexOf(START)) + START + HEADER + String.join("\n", rows) + "\n");
    }
}
