package io.lakegate.worker.settings;

import io.lakegate.config.Installation;
import io.lakegate.worker.reference.ReferenceTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A parameter's definition, in the terms of {@code pg_settings}.
 *
 * @param initial the value that a session starts with, in the parameter's own unit
 */
public record Setting(
        String name,
        String type,
        String context,
        String initial,
        String unit,
        String minimum,
        String maximum,
        List<String> choices) {
    /** Where Lakegate differs from a PostgreSQL that has not been configured. */
    private static final Map<String, String> OWN_VALUES = Map.of(
            "server_version", "15.0 (Lakegate " + Installation.LAKEGATE_VERSION + ")",
            "server_version_num", "150000",
            "server_encoding", "UTF8",
            "client_encoding", "UTF8",
            "TimeZone", "UTC",
            "timezone_abbreviations", "Default");

    private static final Map<String, Setting> ALL = load();

    /** For names in their usual spelling, which every statement looks up. */
    private static final Map<String, Setting> EXACT = Map.copyOf(ALL);

    static Optional<Setting> named(String name) {
        return Optional.ofNullable(EXACT.get(name)).or(() -> Optional.ofNullable(ALL.get(name)));
    }

    public static Collection<Setting> all() {
        return ALL.values();
    }

    static Setting text(String name, String context, String initial) {
        return new Setting(name, "string", context, initial, "", "", "", List.of());
    }

    private static Map<String, Setting> load() {
        Map<String, Setting> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String[] f : ReferenceTable.SETTINGS.rows()) {
            List<String> choices = f[7].isEmpty() ? List.of() : List.of(f[7].split(",", -1));
            String initial = OWN_VALUES.getOrDefault(f[0], f[3]);
            settings.put(f[0], new Setting(f[0], f[1], f[2], initial, f[4], f[5], f[6], choices));
        }
        // PostgreSQL has these too, but for our own, and leaves them out of pg_settings.
        for (Setting hidden : List.of(
                text("is_superuser", "internal", "off"),
                text("session_authorization", "user", ""),
                text("role", "user", "none"),
                text(Settings.SNAPSHOT, "user", ""),
                new Setting(Settings.DIALECT, "enum", "user", "postgres", "", "", "", List.of("postgres", "duckdb")),
                new Setting(Settings.RESULT_CACHE, "bool", "user", "on", "", "", "", List.of()),
                new Setting(Settings.TABLE_CACHE, "bool", "user", "on", "", "", "", List.of()),
                new Setting("ssl_renegotiation_limit", "integer", "user", "0", "", "0", "0", List.of()),
                new Setting("default_with_oids", "bool", "user", "off", "", "", "", List.of()))) {
            settings.put(hidden.name(), hidden);
        }
        return settings;
    }
}
