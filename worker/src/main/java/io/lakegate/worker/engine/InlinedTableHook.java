package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.function.LongPredicate;

/**
 * When a table's columns change, DuckLake makes a new table for its inlined rows only if it inlines rows itself. A plain
 * DuckDB, which does by default, would go on filling the old one: its small writes fail, or go into the wrong columns.
 */
public final class InlinedTableHook {
    /** {@code DuckLakeCatalog::DataInliningRowLimit(SchemaIndex, TableIndex)}, which only that step of a commit calls. */
    private static final String LIMIT =
            "_ZNK6duckdb15DuckLakeCatalog20DataInliningRowLimitENS_11SchemaIndexENS_10TableIndexE";

    private static final FunctionDescriptor SHAPE = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private final CFunction limit;
    private final LongPredicate hasInlinedTable;

    /** @param hasInlinedTable is given a table's id, and must not throw */
    public InlinedTableHook(Path extension, LongPredicate hasInlinedTable) {
        this.hasInlinedTable = hasInlinedTable;
        LinkedCall call = LinkedCall.of(extension, LIMIT);
        limit = new CFunction(call.original());
        call.redirect(CFunction.upcall(MethodHandles.lookup(), this, "limit", SHAPE));
    }

    long limit(long catalog, long schema, long table) {
        long rows = limit.call(catalog, schema, table);
        return rows == 0 && hasInlinedTable.test(table) ? 1 : rows;
    }
}
