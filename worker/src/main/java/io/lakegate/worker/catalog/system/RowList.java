package io.lakegate.worker.catalog.system;

import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects the rows of a source. */
final class RowList {
    static final String DEPEND_COLUMNS = "classid objid objsubid refclassid refobjid refobjsubid deptype";
    static final String DESCRIPTION_COLUMNS = "objoid classoid objsubid description";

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

    /** A source that gives some rows for each of the schemas' objects of one kind. */
    static <T> void forEach(
            SystemSources sources,
            String relation,
            String columns,
            Function<Catalog, Collection<T>> objects,
            BiConsumer<T, RowList> fill) {
        source(
                sources,
                relation,
                columns,
                SystemSources.Lifetime.SCHEMAS,
                (catalog, out) -> objects.apply(catalog).forEach(each -> fill.accept(each, out)));
    }

    void add(@Nullable Object... cells) {
        rows.add(cells);
    }
}
