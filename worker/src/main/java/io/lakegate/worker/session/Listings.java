package io.lakegate.worker.session;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The rows of pg_cursors and pg_prepared_statements. */
record Listings(Namespace<Statement> statements, Portals portals) {
    void addTo(SystemSources sources) {
        sources.rows(
                "pg_cursors",
                "name statement is_holdable is_binary is_scrollable creation_time",
                STATEMENT,
                _ -> rows(portals.all(), (name, portal) -> new @Nullable Object[] {
                    name,
                    portal.statement().text(),
                    portal.isHoldable(),
                    portal.isBinary(),
                    portal.scrolls(),
                    portal.created()
                }));
        sources.rows(
                "pg_prepared_statements",
                "name statement prepare_time parameter_types from_sql",
                STATEMENT,
                _ -> rows(statements.all(), (name, statement) -> new @Nullable Object[] {
                    name,
                    statement.text(),
                    statement.created(),
                    statement.plan().parameterTypes().stream().map(PgType::oid).toList(),
                    statement.fromSql()
                }));
    }

    private static <T> List<@Nullable Object[]> rows(
            Map<String, T> entries, BiFunction<String, T, @Nullable Object[]> row) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        entries.forEach((name, entry) -> {
            if (!name.isEmpty()) {
                rows.add(row.apply(name, entry));
            }
        });
        return rows;
    }
}
