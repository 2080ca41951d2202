package io.lakegate.worker.catalog.system;

import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.schema.SystemSources.Lifetime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects the rows of a source. Each names the same columns in the same order, with spaces between the names. */
final class RowList {
    /** The columns of pg_depend. */
    static final String DEPENDS = "classid objid objsubid refclassid refobjid refobjsubid deptype";

    private final List<String> names = new ArrayList<>();
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    static void source(SystemSources sources, String relation, Lifetime lifetime, BiConsumer<Catalog, RowList> fill) {
        sources.add(relation, lifetime, catalog -> {
            RowList list = new RowList();
            fill.accept(catalog, list);
            return new SystemSources.Table(list.names, list.rows);
        });
    }

    /** A source that gives some rows for each of the schemas' objects of one kind. */
    static <T> void forEach(
            SystemSources sources,
            String relation,
            Function<Catalog, Collection<T>> objects,
            BiConsumer<T, RowList> fill) {
        source(sources, relation, Lifetime.SCHEMAS, (catalog, out) -> {
            objects.apply(catalog).forEach(each -> fill.accept(each, out));
        });
    }

    /** Starts a row. */
    RowList add(String columns, @Nullable Object... cells) {
        rows.add(cells);
        return named(columns);
    }

    /** Gives the last row more cells. */
    RowList and(String columns, @Nullable Object... cells) {
        int known = rows.getLast().length;
        rows.add(Arrays.copyOf(rows.removeLast(), known + cells.length));
        System.arraycopy(cells, 0, rows.getLast(), known, cells.length);
        return named(columns);
    }

    /** A row of pg_description, if there is a comment. */
    void comment(long object, long catalog, int column, @Nullable String comment) {
        if (comment != null) {
            add("objoid classoid objsubid description", object, catalog, column, comment);
        }
    }

    private RowList named(String columns) {
        if (rows.size() == 1) {
            names.addAll(List.of(columns.split(" ")));
        }
        if (rows.size() == 1 && names.size() != rows.getFirst().length) {
            throw new IllegalArgumentException("there is not one cell for each of " + columns);
        }
        return this;
    }
}
