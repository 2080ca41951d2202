package io.lakegate.worker.catalog;

import io.lakegate.worker.sql.families.system.FixedRows;
import io.lakegate.worker.sql.schema.SystemSources;

/** The one list of all that fills a system relation. */
final class SystemCatalog {
    static final SystemSources SOURCES = new SystemSources();

    static {
        FixedRows.addTo(SOURCES);
        RelationRows.addTo(SOURCES);
        ConstraintRows.addTo(SOURCES);
        SequenceRows.addTo(SOURCES);
        SystemViews.addTo(SOURCES);
    }

    private SystemCatalog() {}
}
