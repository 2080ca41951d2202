package io.lakegate.worker.sql.schema;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of pg_catalog and information_schema come from. Each of PostgreSQL's relations exists with its own
 * columns and types, and is empty unless it is a view or has a source here. A name is {@code pg_type} or
 * {@code information_schema.tables}.
 *
 * <p>A row has a cell for each column that its source names, and the others are NULL, or else zero, false or empty
 * if they are NOT NULL. A cell is null, a Boolean, a Number, an Instant, a Duration, a List for an array, or PostgreSQL's text.
 */
public final class SystemSources {
    /** How long a source's rows stay true. */
    public enum Lifetime {
        /** They are made once. */
        FIXED,
        /** They follow from {@link Catalog#schemas} alone, and sessions share them. */
        SCHEMAS,
        /** They also follow from the owners, grants and policies of today, but not from who asks. */
        GRANTS,
        /** They are made for each statement. */
        STATEMENT
    }

    public record Table(List<String> columns, List<@Nullable Object[]> rows) {}

    public record Rows(Lifetime lifetime, Function<Catalog, Table> table) {}

    private final Map<String, List<Rows>> rows = new HashMap<>();

    /** Several sources of one relation are appended to each other. */
    public void add(String relation, Lifetime lifetime, Function<Catalog, Table> source) {
        String qualified = relation.contains(".") ? relation : "pg_catalog." + relation;
        rows.computeIfAbsent(qualified, _ -> new ArrayList<>()).add(new Rows(lifetime, source));
    }

    /** @param columns names with spaces between them */
    public void rows(
            String relation, String columns, Lifetime lifetime, Function<Catalog, List<@Nullable Object[]>> source) {
        List<String> names = List.of(columns.strip().split("\\s+"));
        add(relation, lifetime, catalog -> new Table(names, source.apply(catalog)));
    }

    public List<Rows> rowsOf(Relation relation) {
        return rows.getOrDefault(relation.schema() + "." + relation.name(), List.of());
    }
}
