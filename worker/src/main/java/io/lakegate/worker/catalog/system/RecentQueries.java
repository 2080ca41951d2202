package io.lakegate.worker.catalog.system;

import io.lakegate.protocol.link.Topic;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import java.time.Instant;
import java.util.List;

/** The relation behind lakegate.queries. The gateway has its rows, since they outlive any worker. */
final class RecentQueries {
    static final String NAME = "lakegate.queries";

    private static final List<Attribute> COLUMNS = List.of(
            ColumnRows.column(1, "pid", BaseType.INT4),
            ColumnRows.column(2, "started", BaseType.TIMESTAMPTZ),
            ColumnRows.column(3, "duration_ms", BaseType.FLOAT8),
            ColumnRows.column(4, "rows", BaseType.INT8),
            ColumnRows.column(5, "sqlstate", BaseType.TEXT),
            ColumnRows.column(6, "query", BaseType.TEXT));

    private static final Relation.Content CONTENT = new Relation.Content(COLUMNS, null, List.of());

    static final Relation RELATION =
            new Relation(0, 0, "lakegate", "queries", Relation.Kind.VIEW, Relation.Origin.SYSTEM, null, () -> CONTENT);

    private RecentQueries() {}

    static void addTo(SystemSources sources, GatewayLine gateway, int pid) {
        RowList.source(sources, NAME, SystemSources.Lifetime.STATEMENT, (_, out) -> {
            for (List<String> row : gateway.ask(pid, Topic.QUERIES, 0)) {
                out.add("pid started", Integer.valueOf(row.get(0)), Instant.parse(row.get(1)))
                        .and("duration_ms rows", Double.valueOf(row.get(2)), Long.valueOf(row.get(3)))
                        .and("sqlstate query", row.get(4), row.get(5));
            }
        });
    }
}
