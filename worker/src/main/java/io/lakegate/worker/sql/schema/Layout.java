package io.lakegate.worker.sql.schema;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as DuckDB holds it, in DuckDB's SQL: enough to make it again.
 *
 * @param clauses actions of ALTER TABLE that partition and sort it
 * @param withoutNulls the columns for which DuckLake's statistics show that there has never been a NULL
 */
public record Layout(List<Column> columns, List<String> clauses, Set<String> withoutNulls) {
    public record Column(String name, String type, boolean notNull, @Nullable String defaultSql) {}

    public Column column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst().orElseThrow();
    }
}
