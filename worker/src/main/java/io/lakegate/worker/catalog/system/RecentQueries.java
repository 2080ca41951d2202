package io.lakegate.worker.catalog.system;

import io.lakegate.protocol.link.Topic;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.types.SqlType;
import java.time.Instant;
import java.util.List;

/** The relation behind lakegate.queries. The gateway has its rows, since they outlive any worker. */
final class RecentQueries {
    static final String NAME = "lakegate.queries";

    private static final List<Attribute> COLUMNS = List.of(
            column(1, "pid", BaseType.INT4),
            column(2, "started", BaseType.TIMESTAMPTZ),
            column(3, "duration_ms", BaseType.FLOAT8),
            column(4, "rows", BaseType.INT8),
            column(5, "sqlstate", BaseType.TEXT),
            column(6, "query", BaseType.TEXT));

    static final Relation RELATION = new Relation(
            0,
            0,
            "lakegate",
            "queries",
            Relation.Kind.VIEW,
            Relation.Origin.SYSTEM,
            null,
            new Lazy<>(() -> new Relation.Content(COLUMNS, null, List.of())));

    private RecentQueries() {}

    private static Attribute column(int number, String name, BaseType type) {
        return Attribute.of(number, name, SqlType.of(type), true);
    }

    static void addTo(SystemSources sources, GatewayLine gateway, int pid) {
        String names = String.join(" ", COLUMNS.stream().map(Attribute::name).toList());
        RowList.source(
                sources,
                NAME,
                names,
                SystemSources.Lifetime.STATEMENT,
                (_, out) -> gateway.ask(pid, Topic.QUERIES, 0)
                        .forEach(row -> out.add(
                                Integer.valueOf(row.get(0)),
                                Instant.parse(row.get(1)),
                                Double.valueOf(row.get(2)),
                                Long.valueOf(row.get(3)),
                                row.get(4),
                                row.get(5))));
    }
}
