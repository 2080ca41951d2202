package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The {@link LinkedCall}s through which DuckLake keeps each version of a lake's schema in DuckDB's object cache. */
public final class SchemaCacheHooks {
    /** {@code DuckLakeCatalog::SchemaCacheKey(idx_t)}, with which each look-up starts. */
    private static final String KEY = "_ZNK6duckdb15DuckLakeCatalog14SchemaCacheKeyB5cxx11Em";

    /** {@code ObjectCache::Put(string, shared_ptr<ObjectCacheEntry>)} */
    private static final String PUT = "_ZN6duckdb11ObjectCache3PutENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
            + "NS_10shared_ptrINS_16ObjectCacheEntryELb1EEE";

    /** {@code DuckLakeCatalog::InvalidateSchemaCache(idx_t)} */
    private static final String INVALIDATE = "_ZN6duckdb15DuckLakeCatalog21InvalidateSchemaCacheEm";

    /** An entry's virtual table has two words before its start. GetEstimatedCacheMemory is the last of its four. */
    private static final int TABLE_HEAD = 16;

    private static final int ESTIMATE = 24;

    /** A key is too long to lie within its string, so that may be moved. */
    private static final FunctionDescriptor KEY_SHAPE = FunctionDescriptor.of(CppString.LAYOUT, JAVA_LONG, JAVA_LONG);

    private static final FunctionDescriptor SHAPE = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle CALL_KEY = Linker.nativeLinker().downcallHandle(KEY_SHAPE);
    private static final ThreadLocal<@Nullable Version> WANTED = new ThreadLocal<>();

    /** @param catalog the address of the attached lake */
    public record Version(long catalog, long number) {}

    /**
     * A schema that has just been read from the catalog. Unless it is kept, it lasts as long as its statement.
     *
     * @param attachment differs for each time that the lake has been attached
     * @param bytes as DuckLake estimates them
     */
    public record Loaded(String attachment, long bytes, Runnable keeper) {
        /** Puts it in the cache, from which DuckDB will not evict it. */
        public void keep() {
            keeper.run();
        }
    }

    /** DuckDB's threads call these, and they must not throw. */
    public interface Listener {
        /** @param transaction that of the statement which this thread is binding, if it may write */
        void wanted(Version version, Connection.@Nullable OpenTransaction transaction);

        void loaded(Version version, Loaded schema);

        /** DuckLake itself wants it out of the cache. */
        void outdated(Version version);
    }

    private final ThreadLocal<SegmentAllocator> keys = ThreadLocal.withInitial(
            () -> SegmentAllocator.prefixAllocator(Arena.ofAuto().allocate(CppString.LAYOUT)));
    private final MemorySegment unevictable = Arena.global().allocate(TABLE_HEAD + ESTIMATE + 8, 8);
    private final LinkedCall key;
    private final CFunction put;
    private final CFunction invalidate;
    private final MemorySegment noEstimate;
    private final Listener listener;
    private final String keyStart;

    /** Once in a process, after DuckDB has loaded the extension and before it attaches the lake under this alias. */
    public SchemaCacheHooks(Path extension, String alias, Listener listener) {
        keyStart = "ducklake:" + alias + ":";
        this.listener = listener;
        key = LinkedCall.of(extension, KEY);
        LinkedCall putting = LinkedCall.of(extension, PUT);
        LinkedCall invalidating = LinkedCall.of(extension, INVALIDATE);
        put = new CFunction(putting.original());
        invalidate = new CFunction(invalidating.original());
        noEstimate = CFunction.upcall(MethodHandles.lookup(), this, "noEstimate", SHAPE);
        key.redirect(CFunction.upcall(MethodHandles.lookup(), this, "key", KEY_SHAPE));
        putting.redirect(CFunction.upcall(MethodHandles.lookup(), this, "put", SHAPE));
        invalidating.redirect(CFunction.upcall(MethodHandles.lookup(), this, "invalidate", SHAPE));
    }

    /** Statements that are using it keep it until they end. */
    public void drop(Version version) {
        invalidate.call(version.catalog(), version.number());
    }

    MemorySegment key(long catalog, long number) throws Throwable {
        Version version = new Version(catalog, number);
        WANTED.set(version);
        listener.wanted(version, Connection.bindingIn());
        return (MemorySegment) CALL_KEY.invokeExact(key.original(), keys.get(), catalog, number);
    }

    long put(long cache, long name, long pointer) {
        Version version = WANTED.get();
        String text = CppString.text(name);
        if (version == null || !text.startsWith(keyStart) || !text.endsWith(":schema:" + version.number())) {
            return put.call(cache, name, pointer);
        }
        long entry = Memory.pointerAt(pointer);
        long table = Memory.pointerAt(entry);
        long bytes = new CFunction(MemorySegment.ofAddress(Memory.pointerAt(table + ESTIMATE))).call(entry);
        // DuckDB evicts only what gives an estimate, so the entry gets a virtual table that gives none.
        Runnable keep = () -> {
            MemorySegment.copy(Memory.ALL, table - TABLE_HEAD, unevictable, 0, TABLE_HEAD + ESTIMATE);
            unevictable.set(JAVA_LONG, TABLE_HEAD + ESTIMATE, noEstimate.address());
            Memory.ALL.set(JAVA_LONG, entry, unevictable.address() + TABLE_HEAD);
            put.call(cache, name, pointer);
        };
        listener.loaded(version, new Loaded(text.substring(0, text.lastIndexOf(':')), bytes, keep));
        return 0;
    }

    long invalidate(long catalog, long number, long unused) {
        listener.outdated(new Version(catalog, number));
        return 0;
    }

    long noEstimate(long entry, long unused, long alsoUnused) {
        return -1;
    }
}
