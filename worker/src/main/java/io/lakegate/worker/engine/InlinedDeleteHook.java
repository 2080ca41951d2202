package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * DuckLake finds out whether a table has inlined deletes by querying them, and takes any error for a no. If another role
 * has made them and ours may not read them, the deleted rows return. Once it is told that they exist, it reports the error.
 * Once it is told that they do not, it is spared that failing query, which it would repeat for each new snapshot.
 */
public final class InlinedDeleteHook {
    /** {@code DuckLakeCatalog::CheckInlinedDeletionTableCache(TableIndex, DuckLakeSnapshot)} */
    private static final String CHECK =
            "_ZN6duckdb15DuckLakeCatalog30CheckInlinedDeletionTableCacheENS_10TableIndexENS_16DuckLakeSnapshotE";

    private static final int EXISTS = 0;
    private static final int DOES_NOT_EXIST = 1;
    private static final int UNKNOWN = 2;
    private static final FunctionDescriptor SHAPE = FunctionDescriptor.of(
            JAVA_INT, JAVA_LONG, JAVA_LONG, MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_LONG)));
    private static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(SHAPE);

    private final Set<Long> tables = ConcurrentHashMap.newKeySet();
    private final AtomicLong listedAt = new AtomicLong(-1);
    private final LinkedCall check;

    public InlinedDeleteHook(Path extension) {
        check = LinkedCall.of(extension, CHECK);
        check.redirect(CFunction.upcall(MethodHandles.lookup(), this, "check", SHAPE));
    }

    /** Says for which tables of the lake the catalog has tables of inlined deletes, at this snapshot or later. */
    public void listed(long snapshot, List<Long> all) {
        tables.addAll(all);
        listedAt.accumulateAndGet(snapshot, Math::max);
    }

    int check(long catalog, long table, MemorySegment snapshot) throws Throwable {
        boolean isListed = snapshot.get(JAVA_LONG, 0) <= listedAt.get();
        if (tables.contains(table)) {
            return EXISTS;
        }
        if (isListed) {
            return DOES_NOT_EXIST;
        }
        // A no that DuckLake remembers may have been a lost connection.
        return (int) CALL.invokeExact(check.original(), catalog, table, snapshot) == EXISTS ? EXISTS : UNKNOWN;
    }
}
