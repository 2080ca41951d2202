package io.lakegate.config.yaml;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Reads {@code lake.attach_options}, and refuses those that would go round a key of Lakegate's own. */
final class AttachOptions {
    private static final Map<String, String> REMEDIES = Map.of(
            "DATA_PATH", "use storage.path",
            "DATA_INLINING_ROW_LIMIT", "use lake.data_inlining_row_limit",
            "AUTOMATIC_MIGRATION", "use lake.migrate, which makes a backup first",
            "MIGRATE_IF_REQUIRED", "use lake.migrate, which makes a backup first",
            "CREATE_IF_NOT_EXISTS", "a lake is created only where the catalog holds none",
            "METADATA_SCHEMA", "use catalog.schema",
            "METADATA_PATH", "use the catalog block",
            "META_SECRET", "use catalog.secret_name",
            "META_TYPE", "use catalog.type",
            "METADATA_CATALOG", "the catalog's tables stay hidden from clients");

    private AttachOptions() {}

    static Map<String, String> read(Section section) {
        Map<String, String> options = new LinkedHashMap<>();
        for (String key : section.keys()) {
            String name = SecretReader.optionName(section, key).toUpperCase(Locale.ROOT);
            if (REMEDIES.containsKey(name)) {
                throw section.error(key, "Lakegate sets this option itself; " + REMEDIES.get(name));
            }
            if (name.equals("WRITE_DELETION_VECTORS")
                    && !section.text(key).orElseThrow().equalsIgnoreCase("false")) {
                throw section.error(
                        key, "with deletion vectors, this DuckLake loses the deletes of older snapshots; remove it");
            }
            if (options.put(name, section.text(key).orElseThrow()) != null) {
                throw section.error(key, "given twice, in different letter case");
            }
        }
        return Collections.unmodifiableMap(options);
    }
}
