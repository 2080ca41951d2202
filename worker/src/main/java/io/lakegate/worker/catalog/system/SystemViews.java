package io.lakegate.worker.catalog.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.sql.schema.Relation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system relations that are queries over the others. Each has a file of PostgreSQL's SQL among the resources. Its
 * columns are matched with the relation's by name and cast to their types, and those that it lacks are NULL.
 */
final class SystemViews {
    private static final Map<String, Optional<String>> QUERIES = new ConcurrentHashMap<>();

    private SystemViews() {}

    static Optional<String> queryOf(Relation relation) {
        return QUERIES.computeIfAbsent(
                "views/" + relation.schema() + "." + relation.name() + ".sql", SystemViews::read);
    }

    private static Optional<String> read(String file) {
        try (InputStream in = SystemViews.class.getResourceAsStream(file)) {
            return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
