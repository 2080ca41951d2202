package io.lakegate.worker.sql.schema;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table as DuckDB holds it, in DuckDB's SQL: enough to make it again.
 *
 * @param clauses actions of ALTER TABLE that partition and sort it
 * @param moved the columns that were missing, or in another position, at some earlier commit
 */
public record Layout(List<Column> columns, List<String> clauses, Supplier<List<String>> moved) {
    /** What a page is to ctid and relpages. */
    public static final int ROWS_PER_PAGE = 32_768;

    public record Column(
            String name,
            String type,
            boolean notNull,
            @Nullable String defaultSql) {
        public Sql typeSql() {
            return Sql.verbatim(type);
        }

        public @Nullable Sql fallback() {
            return defaultSql == null ? null : Sql.verbatim(defaultSql);
        }
    }

    public Column column(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
