package io.lakegate.gateway.upkeep;

import static io.lakegate.config.SqlText.identifier;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.gateway.migration.PostgresCatalog;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.tenant.TenantHook;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a PostgreSQL catalog the indexes that DuckLake's queries want and DuckLake does not make. They are built
 * concurrently, so commits go on, and a gateway that finds another at it leaves the work to that one.
 */
public final class CatalogIndexes implements TenantHook {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogIndexes.class);
    private static final String LIFETIME = "begin_snapshot, end_snapshot";

    private record Index(String table, String columns, boolean onlyCurrent) {
        Index(String table, String columns) {
            this(table, columns, false);
        }
    }

    private record Wanted(String purpose, Index index) {
        String name() {
            return "lakegate_" + index.table() + "_" + purpose;
        }
    }

    private static final List<Wanted> WANTED = List.of(
            new Wanted("by_column", new Index("file_column_stats", "table_id, column_id")),
            new Wanted("by_file", new Index("file_column_stats", "data_file_id")),
            new Wanted("by_table_file", new Index("file_column_stats", "table_id, data_file_id")),
            new Wanted("by_file", new Index("file_partition_value", "data_file_id")),
            new Wanted("by_table_file", new Index("file_partition_value", "table_id, data_file_id")),
            new Wanted("by_snapshot", new Index("data_file", "table_id, " + LIFETIME)),
            new Wanted("current", new Index("data_file", "table_id, end_snapshot, file_size_bytes", true)),
            new Wanted("by_snapshot", new Index("delete_file", "table_id, " + LIFETIME)),
            new Wanted("current", new Index("delete_file", "table_id, end_snapshot, file_size_bytes", true)),
            new Wanted("by_snapshot", new Index("tag", "object_id, " + LIFETIME)),
            new Wanted("by_snapshot", new Index("column_tag", "table_id, column_id, " + LIFETIME)),
            new Wanted("by_snapshot", new Index("table", LIFETIME)),
            new Wanted("by_snapshot", new Index("column", "table_id, " + LIFETIME + ", column_order")),
            new Wanted("by_table", new Index("table_stats", "table_id")),
            new Wanted("by_table", new Index("table_column_stats", "table_id")),
            new Wanted("by_version", new Index("schema_versions", "table_id, schema_version")));

    /** By what they cover, so that an index which somebody made under another name is not made again. */
    private static final String VALID_INDEXES = """
            SELECT substr(t.relname, length('ducklake_') + 1), i.indpred IS NOT NULL,
              (SELECT string_agg(pg_get_indexdef(i.indexrelid, k, false), ', ' ORDER BY k)
               FROM generate_series(1, i.indnkeyatts) k)
            FROM pg_catalog.pg_index i
            JOIN pg_catalog.pg_class t ON t.oid = i.indrelid
            JOIN pg_catalog.pg_namespace n ON n.oid = t.relnamespace
            WHERE n.nspname = ? AND starts_with(t.relname, 'ducklake_') AND i.indisvalid""";

    private final String tenant;
    private final Catalog.Postgres server;
    private final AtomicBoolean working = new AtomicBoolean();
    private volatile @Nullable Statement building;
    private volatile boolean stopping;

    public CatalogIndexes(String tenant, Catalog.Postgres server) {
        this.tenant = tenant;
        this.server = server;
    }

    /** Each new worker brings another look, which costs one query, and so another try after a failure. */
    @Override
    public void opened(WorkerProcess worker) {
        if (working.compareAndSet(false, true)) {
            Thread.ofVirtual().name("indexes-" + tenant).start(() -> {
                try {
                    complete();
                } catch (SQLException | ConfigException e) {
                    warn("the catalog's indexes", e);
                } finally {
                    working.set(false);
                }
            });
        }
    }

    private void complete() throws SQLException {
        try (PostgresCatalog lock = PostgresCatalog.connect(server)) {
            if (!AdvisoryLock.INDEXES.tryTake(lock.connection(), server.schema())) {
                return;
            }
            List<Wanted> missing = missing(lock.connection());
            if (missing.isEmpty()) {
                return;
            }
            AdvisoryLock.dropSnapshot(lock.connection());
            // CONCURRENTLY cannot run in the transaction that holds the lock.
            try (PostgresCatalog builder = PostgresCatalog.connect(server)) {
                builder.connection().setAutoCommit(true);
                builder.connection().setNetworkTimeout(Runnable::run, 0);
                build(builder.connection(), missing);
            }
        }
    }

    private List<Wanted> missing(Connection connection) throws SQLException {
        Set<Index> present = new HashSet<>();
        try (PreparedStatement query = connection.prepareStatement(VALID_INDEXES)) {
            query.setString(1, server.schema());
            ResultSet rows = query.executeQuery();
            while (rows.next()) {
                present.add(new Index(rows.getString(1), rows.getString(3), rows.getBoolean(2)));
            }
        }
        return WANTED.stream()
                .filter(wanted -> !present.contains(wanted.index()))
                .toList();
    }

    private void build(Connection connection, List<Wanted> missing) throws SQLException {
        String schema = identifier(server.schema());
        List<SQLException> failures = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            building = statement;
            for (Wanted wanted : missing) {
                if (stopping) {
                    return;
                }
                Index index = wanted.index();
                try {
                    // A build that was cut off has left an invalid index of this name.
                    statement.execute("DROP INDEX CONCURRENTLY IF EXISTS %s.%s".formatted(schema, wanted.name()));
                    statement.execute("CREATE INDEX CONCURRENTLY %s ON %s.ducklake_%s (%s)%s"
                            .formatted(
                                    wanted.name(),
                                    schema,
                                    index.table(),
                                    index.columns(),
                                    index.onlyCurrent() ? " WHERE end_snapshot IS NULL" : ""));
                } catch (SQLException e) {
                    failures.add(e);
                }
            }
        } finally {
            building = null;
        }
        if (failures.isEmpty()) {
            LOG.info("tenant {}: built {} catalog indexes", tenant, missing.size());
        } else {
            warn(failures.size() + " of the catalog's indexes", failures.getFirst());
        }
    }

    private void warn(String what, Exception failure) {
        if (!stopping) {
            LOG.warn(
                    "tenant {}: cannot build {}; queries work, but plan more slowly: {}",
                    tenant,
                    what,
                    failure.getMessage());
        }
    }

    @Override
    public void stopping() {
        stopping = true;
        Statement statement = building;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            LOG.debug("tenant {}: the index build is left to end by itself", tenant, e);
        }
    }
}
