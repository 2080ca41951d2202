package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.lakegate.worker.sql.fragment.Sql;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The {@link LinkedCall}s that spare round trips to a PostgreSQL catalog.
 *
 * <p>DuckDB's pool tests a connection when it lends it, and tests it again and sends DISCARD ALL when it gets it back. Only
 * the first test is kept. A connection comes back after its COMMIT or ROLLBACK has been answered, and DuckLake leaves
 * nothing in its session.
 *
 * <p>DuckLake asks for the newest snapshot and for the bounds of files through postgres_query, which has the server prepare,
 * describe and run a query in a round trip each. A scan of the same table takes one.
 */
public final class RoundTripHooks {
    private static final String POOL = "_ZTVN6duckdb22PostgresConnectionPoolE";

    /** {@code PostgresConnectionPool::CheckConnectionHealthy(PostgresConnection &)} */
    private static final String TEST =
            "_ZN6duckdb22PostgresConnectionPool22CheckConnectionHealthyERNS_18PostgresConnectionE";

    /** {@code PostgresConnectionPool::ResetConnection(PostgresConnection &)}, the last step of each return. */
    private static final String RESET = "_ZN6duckdb22PostgresConnectionPool15ResetConnectionERNS_18PostgresConnectionE";

    private static final String MANAGER = "_ZTVN6duckdb23PostgresMetadataManagerE";

    /** {@code PostgresMetadataManager::GetLatestSnapshotQuery()} */
    private static final String NEWEST = "_ZNK6duckdb23PostgresMetadataManager22GetLatestSnapshotQueryB5cxx11Ev";

    /** {@code GenerateFileColumnStatsCTEBody(const CTERequirement &, TableIndex)}, after the name of its class. */
    private static final String BOUNDS =
            "30GenerateFileColumnStatsCTEBodyB5cxx11ERKNS_14CTERequirementENS_10TableIndexE";

    private static final String NEWEST_SINCE = """
            SELECT snapshot_id, schema_version, next_catalog_id, next_file_id FROM {METADATA_CATALOG}.ducklake_snapshot
            WHERE snapshot_id >= $1 ORDER BY snapshot_id DESC LIMIT 1""";

    /** One that has grown too old is closed without a word. Forgetting one that is in use only costs a test. */
    private static final int MOST_LENT = 10_000;

    private static final FunctionDescriptor POOL_SHAPE = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG);
    private static final FunctionDescriptor NEWEST_SHAPE = FunctionDescriptor.of(CppString.LAYOUT, JAVA_LONG);
    private static final MethodHandle CALL_NEWEST = Linker.nativeLinker().downcallHandle(NEWEST_SHAPE);

    /** The addresses of connections that have passed a test since they last came back. */
    private final Set<Long> lent = ConcurrentHashMap.newKeySet();

    private final Supplier<OptionalLong> reached;
    private final CFunction test;
    private final CFunction append;
    private final LinkedCall newest;

    /**
     * Once in a process, after DuckDB has loaded the extensions.
     *
     * @param reached gives a recent snapshot that the catalog is known to have reached, if any. It must not throw
     */
    public RoundTripHooks(Path ducklake, Path postgres, Supplier<OptionalLong> reached) {
        this.reached = reached;
        append = new CFunction(LinkedCall.symbol(ducklake, CppString.APPEND));
        LinkedCall testing = LinkedCall.virtual(postgres, POOL, TEST);
        test = new CFunction(testing.original());
        LinkedCall.virtual(postgres, POOL, RESET)
                .redirect(CFunction.upcall(MethodHandles.lookup(), this, "reset", POOL_SHAPE));
        testing.redirect(CFunction.upcall(MethodHandles.lookup(), this, "test", POOL_SHAPE));
        newest = LinkedCall.virtual(ducklake, MANAGER, NEWEST);
        newest.redirect(CFunction.upcall(MethodHandles.lookup(), this, "newest", NEWEST_SHAPE));
        LinkedCall.virtual(ducklake, MANAGER, "_ZN6duckdb23PostgresMetadataManager" + BOUNDS)
                .redirect(LinkedCall.symbol(ducklake, "_ZN6duckdb23DuckLakeMetadataManager" + BOUNDS));
    }

    long test(long pool, long connection) {
        if (lent.contains(connection)) {
            return 1;
        }
        if ((byte) test.call(pool, connection) == 0) {
            return 0;
        }
        if (lent.size() > MOST_LENT) {
            lent.clear();
        }
        lent.add(connection);
        return 1;
    }

    long reset(long pool, long connection) {
        lent.remove(connection);
        return 0;
    }

    MemorySegment newest(long manager) throws Throwable {
        SegmentAllocator arena = Arena.ofAuto();
        MemorySegment sql = (MemorySegment) CALL_NEWEST.invokeExact(newest.original(), arena, manager);
        reached.get()
                .ifPresent(id ->
                        CppString.set(sql, Sql.of(NEWEST_SINCE, Sql.number(id)).text(), append));
        return sql;
    }
}
