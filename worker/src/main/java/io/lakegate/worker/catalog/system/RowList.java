package io.lakegate.worker.catalog.system;

import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Collects the rows of a source. */
final class RowList {
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    private RowList() {}

    static void source(
            SystemSources sources,
            String relation,
            String columns,
            SystemSources.Lifetime lifetime,
            BiConsumer<Catalog, RowList> fill) {
        sources.rows(relation, columns, lifetime, catalog -> {
            RowList list = new RowList();
            fill.accept(catalog, list);
            return list.rows;
        });
    }

    void add(@Nullable Object... cells) {
        rows.add(cells);
    }
}
