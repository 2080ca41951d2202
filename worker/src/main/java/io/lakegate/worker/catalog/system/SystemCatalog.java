package io.lakegate.worker.catalog.system;

import io.lakegate.worker.sql.builtin.system.FixedRows;
import io.lakegate.worker.sql.schema.SystemSources;

/** The one list of all that fills a system relation. */
public final class SystemCatalog {
    public static final SystemSources SOURCES = new SystemSources();

    static {
        FixedRows.addTo(SOURCES);
        RelationRows.addTo(SOURCES);
        ConstraintRows.addTo(SOURCES);
        SequenceRows.addTo(SOURCES);
        SystemViews.addTo(SOURCES);
    }

    private SystemCatalog() {}
}
