package io.lakegate.worker.sql.schema;

import java.util.function.Supplier;

/** The content of a table that a plain DuckDB has renamed, so that its record still goes by its former name. */
public record ExternallyRenamed(String recordName, Supplier<Relation.Content> content)
        implements Supplier<Relation.Content> {
    @Override
    public Relation.Content get() {
        return content.get();
    }
}
