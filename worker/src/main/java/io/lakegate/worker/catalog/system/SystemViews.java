package io.lakegate.worker.catalog.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakegate.worker.sql.schema.SystemSources;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The system relations that are queries over the others. Each has a file of PostgreSQL's SQL among the resources. */
final class SystemViews {
    private static final String STANDARD = """
            schemata tables columns views table_constraints key_column_usage constraint_column_usage
            referential_constraints table_privileges role_table_grants column_privileges view_table_usage sequences
            routines check_constraints constraint_table_usage character_sets information_schema_catalog_name""";
    private static final String OF_POSTGRES = """
            pg_tables pg_views pg_matviews pg_indexes pg_stat_all_tables pg_stat_user_tables pg_statio_all_tables
            pg_stat_all_indexes pg_stat_user_indexes pg_statio_all_indexes pg_statio_user_indexes
            pg_statio_user_tables pg_sequences""";

    private SystemViews() {}

    static void addTo(SystemSources sources) {
        add(sources, "information_schema.", STANDARD);
        add(sources, "pg_catalog.", OF_POSTGRES);
    }

    private static void add(SystemSources sources, String schema, String names) {
        for (String name : names.split("\\s", -1)) {
            sources.view(schema + name, () -> read("views/" + schema + name + ".sql"));
        }
    }

    private static String read(String file) {
        try (InputStream in = requireNonNull(SystemViews.class.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
