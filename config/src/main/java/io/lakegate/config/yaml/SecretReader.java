package io.lakegate.config.yaml;

import io.lakegate.config.Secret;
import io.lakegate.config.SecretOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads {@code secret_name}, {@code secret_parameters} and {@code scope}. */
final class SecretReader {
    private static final Set<String> OWN_KEYS = Set.of("type", "provider", "scope");

    private SecretReader() {}

    /** With {@code alone}, the section gives no login, so a name is that of a secret that DuckDB has stored. */
    static SecretOptions read(Section section, boolean alone) {
        String name = section.value(
                        "secret_name", Values.matching("[\\w-]{1,200}", "a name of letters, digits, _ and -"))
                .map(text -> text.toLowerCase(Locale.ROOT))
                .orElse(null);
        Section given = section.section("secret_parameters");
        Map<String, Secret> parameters = new LinkedHashMap<>();
        for (String key : given.keys()) {
            String parameter = optionName(given, key).toLowerCase(Locale.ROOT);
            if (OWN_KEYS.contains(parameter)) {
                throw given.error(key, "give this as the key \"%s\" of the block above".formatted(parameter));
            }
            if (parameters.put(parameter, given.secret(key).orElseThrow()) != null) {
                throw given.error(key, "given twice, in different letter case");
            }
        }
        return new SecretOptions(
                name,
                name != null && alone ? storedFile(section, name) : null,
                section.text("scope").orElse(null),
                Collections.unmodifiableMap(parameters));
    }

    private static Path storedFile(Section section, String name) {
        String home = section.source().environment().getOrDefault("HOME", System.getProperty("user.home"));
        Path file = Path.of(home, ".duckdb", "stored_secrets", name + ".duckdb_secret");
        if (!Files.isReadable(file)) {
            throw section.error(
                    "secret_name",
                    "cannot read the stored DuckDB secret %s; make it with CREATE PERSISTENT SECRET, or give the login here"
                            .formatted(file));
        }
        return file;
    }

    /** A name that goes into a statement as it is. */
    static String optionName(Section section, String key) {
        if (!key.matches("[A-Za-z]\\w*")) {
            throw section.error(key.replaceFirst("(?s)(\\W).+", "$1..."), "a name here is letters, digits and _");
        }
        return key;
    }
}
