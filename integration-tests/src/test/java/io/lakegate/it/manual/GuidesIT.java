package io.lakegate.it.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Runs each guide's SQL in order, in one psql session on a new lake. */
class GuidesIT {
    private static final List<String> GUIDES = List.of("first-steps", "loading", "clients", "layout", "time-travel");

    /** A piece of SQL, and the text that the page shows straight after it as its output, or a part of that. */
    private static final Pattern EXAMPLE = Pattern.compile("(?s)```sql\n(.*?)```\n(?:\n```text\n(.*?)```)?");

    private static final String SEPARATOR = "end of an example";

    /** This stands for the guides' /srv. */
    private static final Path SERVER_FILES = Scratch.directory();

    @AutoClose
    private static Gateway gateway;

    private record Example(String sql, String shown) {}

    @BeforeAll
    static void start() throws IOException {
        Files.createDirectory(SERVER_FILES.resolve("exchange"));
        Python.run("""
                import sys, deltalake, pyarrow
                deltalake.write_deltalake(sys.argv[1], pyarrow.table({"id": [1, 2, 3]}))
                """, SERVER_FILES.resolve("delta/visits").toString());
        var yaml = new StringBuilder("users:\n  lake: {password: pw, tenants: {%s}}\ntenants:\n"
                .formatted(GUIDES.stream().map(guide -> guide + ": owner").collect(joining(", "))));
        // Each guide's tenant gets the keys that the guide gives to the tenant "lake".
        for (String guide : GUIDES) {
            yaml.append("  %s:\n    lake: {alias: lake}\n".formatted(guide));
            Pattern.compile("(?s)\ntenants:\n  lake:\n(.*?)```")
                    .matcher(page(guide))
                    .results()
                    .forEach(keys -> yaml.append(keys.group(1)));
        }
        gateway = Gateway.start(yaml.toString());
    }

    @ParameterizedTest
    @FieldSource("GUIDES")
    void examplesRunAndPrintWhatTheGuideShows(String guide) throws IOException {
        List<Example> examples = EXAMPLE.matcher(page(guide))
                .results()
                .map(found -> new Example(found.group(1), Objects.requireNonNullElse(found.group(2), "")))
                .toList();
        String script = examples.stream().map(Example::sql).collect(joining("\\echo " + SEPARATOR + "\n"));

        String[] outputs = Command.of("sh", "-c", "psql --no-psqlrc --no-password 2>&1")
                .env(gateway.endpoint(guide, "lake", "pw").environment())
                .in(Product.CHECKOUT)
                .input(script)
                .run()
                .succeeded()
                .out()
                .replaceAll(" +\n", "\n")
                .split(SEPARATOR + "\n", -1);

        assertThat(examples).hasSameSizeAs(outputs);
        for (int i = 0; i < outputs.length; i++) {
            Example example = examples.get(i);
            assertThat(outputs[i]).as(example.sql()).contains(example.shown());
            assertThat(outputs[i].replace(example.shown(), ""))
                    .as(example.sql())
                    .doesNotContainPattern("(?i)error:|warning:|invalid command");
        }
    }

    private static String page(String guide) throws IOException {
        return Files.readString(Product.CHECKOUT.resolve("docs/" + guide + ".md"))
                .replace("/srv/", SERVER_FILES + "/");
    }
}
