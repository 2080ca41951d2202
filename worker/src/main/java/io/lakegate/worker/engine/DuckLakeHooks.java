package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.sql.fragment.Sql;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The {@link LinkedCall}s of the DuckLake extension, for the faults that no SQL can reach.
 *
 * <p>A C++ exception must not pass through Java's frames, so Java calls back only functions that throw none. An
 * exception from Java ends the worker, which is better than a commit without its remedy.
 */
public final class DuckLakeHooks {
    /** {@code std::string::find(const char *, size_t, size_t)} */
    private static final String FIND = "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4findEPKcmm";

    /** {@code DuckLakeMetadataManager::WriteSnapshotChangesSql}, whose statement is the last of each commit. */
    private static final String WRITE_CHANGES = "_ZN6duckdb23DuckLakeMetadataManager23WriteSnapshotChangesSqlB5cxx11"
            + "ERKNS_18SnapshotChangeInfoERKNS_22DuckLakeSnapshotCommitE";

    /** {@code DuckLakeTransactionState::CleanupFiles()} */
    private static final String CLEAN_UP = "_ZN6duckdb24DuckLakeTransactionState12CleanupFilesEv";

    /**
     * {@code DuckLakeTransactionState::DropEmptySupersededInlinedTables}. It runs after a flush has committed, fails for a
     * role that does not own the tables, waits for their readers, and frees schemas that are in use.
     */
    private static final String DROP_INLINED =
            "_ZN6duckdb24DuckLakeTransactionState32DropEmptySupersededInlinedTablesERKNS_21DuckLakeCommitContextE";

    /**
     * {@code DuckLakeTransactionState::TryMergeInlinedStats}. It fails a rewrite if a column is newer than some inlined
     * rows. If it says no, the table's statistics stay as they are.
     */
    private static final String MERGES_INLINED_STATISTICS = "_ZN6duckdb24DuckLakeTransactionState20TryMergeInlinedStats"
            + "ERKNS_6vectorINS_25DuckLakeColumnSchemaEntryELb1ESaIS2_EEERKNS1_INSt7__cxx1112basic_stringIcSt11char_traitsIcE"
            + "SaIcEEELb1ESaISC_EEENS_16DuckLakeSnapshotERNS_18DuckLakeTableStatsERKNS_21DuckLakeCommitContextE";

    /** {@code DuckLakeMetadataManager::CanInlineColumns(const ColumnList &)} */
    private static final String CAN_INLINE = "_ZN6duckdb23DuckLakeMetadataManager16CanInlineColumnsERKNS_10ColumnListE";

    /** {@code DuckLakeDelete::TryDropFullyDeletedFile}. If it says no, a delete file lists all the rows. */
    private static final String DROPS_EMPTIED =
            "_ZNK6duckdb14DuckLakeDelete23TryDropFullyDeletedFileERNS_19DuckLakeTransaction"
                    + "ERKNS_18DuckLakeDeleteFileERKNS_29DuckLakeFileListExtendedEntryEm";

    /** {@code DuckLakeMetadataManager::BuildBucketPartitionPruningClause}, a condition on the files of a scan. */
    private static final String PRUNE_BUCKETS = "_ZN6duckdb23DuckLakeMetadataManager33BuildBucketPartitionPruningClause"
            + "B5cxx11ERNS_18DuckLakeTableEntryERKNS_18FilterPushdownInfoE";

    /** {@code DuckLakeMetadataManager::GenerateFilterPushdownComponents}: WITH, a condition on files, and ORDER BY. */
    private static final String PRUNE_FILES = "_ZN6duckdb23DuckLakeMetadataManager32GenerateFilterPushdownComponents"
            + "ERKNS_18FilterPushdownInfoENS_10TableIndexE";

    /** How the query for the files to merge or rewrite begins. */
    private static final MemorySegment COMPACTION_QUERY =
            MemorySegment.ofArray("\nWITH snapshot_ranges AS (".getBytes(UTF_8));

    private static final String COUNT = "data.record_count,";

    /**
     * A merge of files whose row ids adjoin numbers the rows by position, even if it sorts them. If each file seems a row short,
     * none adjoin, and it stores the ids.
     */
    private static final String SHORT_COUNT = """
            data.record_count - (data.record_count > 0 AND data.table_id IN (
              SELECT table_id FROM {METADATA_CATALOG}.ducklake_sort_info WHERE end_snapshot IS NULL))::INTEGER,""";

    // From table_filter.hpp.
    private static final byte IS_NULL = 1;
    private static final byte IS_NOT_NULL = 2;
    private static final byte CONJUNCTION = 4;
    private static final byte EXPRESSION = 9;

    private static final Pattern ONLY_ADDS = Pattern.compile("(?i)\\s*(?:INSERT|CREATE)\\b");

    private static final FunctionDescriptor FIND_SHAPE =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final FunctionDescriptor WRITE_SHAPE = FunctionDescriptor.of(CppString.LAYOUT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle CALL_WRITE = Linker.nativeLinker().downcallHandle(WRITE_SHAPE);

    private static final FunctionDescriptor PRUNE_SHAPE = WRITE_SHAPE.appendArgumentLayouts(JAVA_LONG);
    private static final MethodHandle CALL_PRUNE = Linker.nativeLinker().downcallHandle(PRUNE_SHAPE);

    private static final FunctionDescriptor FILES_SHAPE = PRUNE_SHAPE.changeReturnLayout(
            MemoryLayout.structLayout(CppString.LAYOUT, CppString.LAYOUT, CppString.LAYOUT));
    private static final MethodHandle CALL_FILES = Linker.nativeLinker().downcallHandle(FILES_SHAPE);

    /** It ignores any argument, and has no effect. */
    private static final MemorySegment NOTHING =
            Linker.nativeLinker().defaultLookup().findOrThrow("getpid");

    private final LinkedCall cleanUp;
    private final LinkedCall writeChanges;
    private final LinkedCall dropsEmptied;
    private final LinkedCall pruneBuckets;
    private final LinkedCall pruneFiles;
    private final Function<String, Sql> buckets;
    private final BiFunction<Long, List<Long>, Sql> filters;
    private final MemorySegment no;
    private final CFunction find;
    private final CFunction append;
    private final CFunction canInline;
    private final PlaceholderSearch search;
    private final Function<String, Sql> afterChanges;
    private volatile boolean inlines = true;
    private int keepersOfEmptied;

    /** Decides which of the places where a name in braces stands in a text DuckLake gets to see. */
    public interface PlaceholderSearch {
        /** The first place at or after the start, or -1. The name is known to stand at {@code first}, and not before. */
        int find(ByteBuffer text, String name, int start, int first);
    }

    /** Whether this system links calls in the way that the hooks need. */
    public static boolean isSupported() {
        return System.getProperty("os.name").equals("Linux");
    }

    /**
     * Once in a process, after DuckDB has loaded the extension.
     *
     * @param afterChanges is given the statement that records a commit's changes, and returns SQL for the same commit
     * @param buckets is given the condition that picks a scan's buckets, and returns the one to use
     * @param filters is given the ids of a table and of the columns that a scan compares with constants, and returns a
     *     statement to run first, if any
     */
    public DuckLakeHooks(
            Path extension,
            PlaceholderSearch search,
            Function<String, Sql> afterChanges,
            Function<String, Sql> buckets,
            BiFunction<Long, List<Long>, Sql> filters) {
        this.filters = filters;
        this.buckets = buckets;
        this.search = search;
        this.afterChanges = afterChanges;
        LinkedCall finding = LinkedCall.of(extension, FIND);
        find = new CFunction(finding.original());
        append = new CFunction(LinkedCall.of(extension, CppString.APPEND).original());
        writeChanges = LinkedCall.of(extension, WRITE_CHANGES);
        cleanUp = LinkedCall.of(extension, CLEAN_UP);
        finding.redirect(upcall("find", FIND_SHAPE));
        writeChanges.redirect(upcall("writeChanges", WRITE_SHAPE));
        pruneBuckets = LinkedCall.of(extension, PRUNE_BUCKETS);
        pruneBuckets.redirect(upcall("pruneBuckets", PRUNE_SHAPE));
        pruneFiles = LinkedCall.of(extension, PRUNE_FILES);
        pruneFiles.redirect(upcall("pruneFiles", FILES_SHAPE));
        no = upcall("no", FunctionDescriptor.of(JAVA_LONG));
        LinkedCall inlining = LinkedCall.of(extension, CAN_INLINE);
        canInline = new CFunction(inlining.original());
        inlining.redirect(upcall("canInline", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG)));
        dropsEmptied = LinkedCall.of(extension, DROPS_EMPTIED);
        LinkedCall.of(extension, MERGES_INLINED_STATISTICS).redirect(no);
        LinkedCall.of(extension, DROP_INLINED).redirect(NOTHING);
    }

    private MemorySegment upcall(String method, FunctionDescriptor shape) {
        return CFunction.upcall(MethodHandles.lookup(), this, method, shape);
    }

    /**
     * Inlined rows are deleted by their ids. An updated row keeps its own, which another of the transaction's rows may
     * have too, so only new rows are inlined.
     */
    long canInline(long manager, long columns) {
        return inlines && ONLY_ADDS.matcher(BindingCalls.statement()).lookingAt()
                ? canInline.call(manager, columns)
                : 0;
    }

    long no() {
        return 0;
    }

    long find(long string, long wanted, long start, long length) {
        long first = find.call(string, wanted, start, length, 0, 0);
        if (first < 0 || length == 0 || Memory.ALL.get(JAVA_BYTE, wanted) != '{') {
            return first;
        }
        if (start == 0 && isMergeQuery(string)) {
            rewrite(Memory.ALL.asSlice(string, CppString.LAYOUT.byteSize()), sql -> sql.replace(COUNT, SHORT_COUNT));
            first = find.call(string, wanted, start, length, 0, 0);
        }
        String name = new String(Memory.ALL.asSlice(wanted, length).toArray(JAVA_BYTE), UTF_8);
        return search.find(CppString.bytes(string).asByteBuffer(), name, (int) start, (int) first);
    }

    private static boolean isMergeQuery(long string) {
        MemorySegment bytes = CppString.bytes(string);
        long differs = bytes.mismatch(COMPACTION_QUERY);
        return differs == COMPACTION_QUERY.byteSize() && CppString.text(string).contains("AND data.file_size_bytes < ");
    }

    MemorySegment writeChanges(long changes, long commit) throws Throwable {
        SegmentAllocator arena = Arena.ofAuto();
        MemorySegment sql = (MemorySegment) CALL_WRITE.invokeExact(writeChanges.original(), arena, changes, commit);
        String more = afterChanges.apply(CppString.text(sql.address())).text();
        try (CallMemory memory = new CallMemory()) {
            append.call(sql.address(), memory.string(more), more.getBytes(UTF_8).length);
        }
        return sql;
    }

    MemorySegment pruneBuckets(long manager, long table, long filters) throws Throwable {
        SegmentAllocator arena = Arena.ofAuto();
        MemorySegment sql =
                (MemorySegment) CALL_PRUNE.invokeExact(pruneBuckets.original(), arena, manager, table, filters);
        rewrite(sql, condition -> buckets.apply(condition).text());
        return sql;
    }

    MemorySegment pruneFiles(long manager, long filtered, long table) throws Throwable {
        SegmentAllocator arena = Arena.ofAuto();
        MemorySegment sql =
                (MemorySegment) CALL_FILES.invokeExact(pruneFiles.original(), arena, manager, filtered, table);
        // A std::unordered_map, whose third word starts the list of its nodes. Each has the next, its key and a
        // ColumnFilterInfo, which ends with the filter.
        List<Long> columns = new ArrayList<>();
        for (long node = Memory.pointerAt(filtered + 16); node != 0; node = Memory.pointerAt(node)) {
            if (isCastToFileType(Memory.pointerAt(node + 48))) {
                columns.add(Memory.pointerAt(node + 8));
            }
        }
        String more = columns.isEmpty() ? "" : filters.apply(table, columns).text();
        rewrite(sql, with -> more + with);
        rewrite(sql.asSlice(CppString.LAYOUT.byteSize()), UnaryOperator.identity());
        rewrite(sql.asSlice(2 * CppString.LAYOUT.byteSize()), UnaryOperator.identity());
        return sql;
    }

    /** By its TableFilterType. Tests for NULL have no constant, and one expression keeps the whole from being cast. */
    private static boolean isCastToFileType(long filter) {
        byte type = Memory.ALL.get(JAVA_BYTE, filter + 8);
        if (type != CONJUNCTION) {
            return type != IS_NULL && type != IS_NOT_NULL && type != EXPRESSION;
        }
        for (long child = Memory.pointerAt(filter + 16); child < Memory.pointerAt(filter + 24); child += Long.BYTES) {
            if (Memory.ALL.get(JAVA_BYTE, Memory.pointerAt(child) + 8) == EXPRESSION) {
                return false;
            }
        }
        return true;
    }

    private void rewrite(MemorySegment string, UnaryOperator<String> change) {
        CppString.set(string, change.apply(CppString.text(string.address())), append);
    }

    /** From now on this process writes all rows to files, whatever the lake's options say. */
    public void stopInlining() {
        inlines = false;
    }

    /** Keeps DuckLake from dropping a file whose rows have all been deleted, until what this returns is run. */
    public synchronized Runnable keepEmptiedFiles() {
        keepersOfEmptied++;
        dropsEmptied.redirect(no);
        return this::releaseEmptiedFiles;
    }

    private synchronized void releaseEmptiedFiles() {
        if (--keepersOfEmptied == 0) {
            dropsEmptied.redirect(dropsEmptied.original());
        }
    }

    /** Runs the work, during which DuckLake cannot delete the files of any transaction that ends. One at a time. */
    public void keepingFiles(Runnable work) {
        cleanUp.redirect(NOTHING);
        try {
            work.run();
        } finally {
            cleanUp.redirect(cleanUp.original());
        }
    }
}
