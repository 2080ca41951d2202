package io.lakegate.it.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * A resource under {@code bench}: a script that makes a table, a line of dashes, and then one entry on each line.
 */
record QueryFile(String script, List<String> entries) {
    static QueryFile read(String name) throws IOException {
        try (InputStream file = QueryFile.class.getResourceAsStream("/bench/" + name + ".sql")) {
            String[] parts = new String(file.readAllBytes(), UTF_8).split("\n----+\n", 2);
            return new QueryFile(
                    parts[0],
                    parts[1].lines()
                            .filter(line -> !line.isBlank() && !line.startsWith("--"))
                            .toList());
        }
    }
}
