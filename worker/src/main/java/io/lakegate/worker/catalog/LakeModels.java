package io.lakegate.worker.catalog;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Oids;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the model of a snapshot.
 *
 * <p>Other processes may change a lake, so each transaction asks which snapshot it reads. A catalog in a DuckDB file
 * admits only this process, and there it is enough to count the commits of DDL.
 */
final class LakeModels {
    /** @param commits how many commits of DDL had ended before the snapshot was known to be the newest */
    private record Newest(long snapshot, long commits, LakeModel model) {}

    record Seen(long snapshot, LakeModel model) {}

    private final Lake lake;
    private final Snapshots snapshots;
    private final StoredDefinitions definitions;
    private final AtomicLong commitsBegun = new AtomicLong();
    private final AtomicLong commitsEnded = new AtomicLong();
    private final Cache<Long, Long> schemaVersions =
            Caffeine.newBuilder().maximumSize(1024).build();
    private final Cache<Long, LakeModel> models =
            Caffeine.newBuilder().maximumSize(8).build();
    private volatile @Nullable LakeModel lastBuilt;
    private volatile @Nullable Newest newest;
    private volatile @Nullable Seen lastSeen;

    LakeModels(Lake lake, Snapshots snapshots, StoredDefinitions definitions) {
        this.definitions = definitions;
        this.lake = lake;
        this.snapshots = snapshots;
    }

    void commitDefinitions(Runnable commit) {
        commitsBegun.incrementAndGet();
        try {
            commit.run();
        } finally {
            commitsEnded.incrementAndGet();
        }
    }

    LakeModel newest() {
        Newest known = newest;
        if (known != null && isCurrent(known)) {
            return known.model();
        }
        long commits = commitsEnded.get();
        long snapshot = newestSnapshot();
        LakeModel model = at(snapshot);
        newest = new Newest(snapshot, commits, model);
        lastSeen = new Seen(snapshot, model);
        return model;
    }

    /** Asks the catalog. */
    Seen now() {
        long snapshot = newestSnapshot();
        Seen seen = new Seen(snapshot, seenAt(snapshot));
        lastSeen = seen;
        return seen;
    }

    /** A snapshot that has been the newest, and may still be. */
    Seen lately() {
        Seen seen = lastSeen;
        return seen != null ? seen : now();
    }

    private long newestSnapshot() {
        try (Connection connection = lake.database().connect()) {
            return snapshotOf(connection);
        }
    }

    /** For a connection with an open transaction, whose snapshot this fixes. */
    LakeModel seenBy(Connection connection) {
        return seenAt(snapshotOf(connection));
    }

    LakeModel seenAt(long snapshot) {
        if (lake.isOnlyProcess() && (newest == null || !isCurrent(newest))) {
            newest();
        }
        Newest known = newest;
        return known != null && isCurrent(known) && snapshot >= known.snapshot() ? known.model() : at(snapshot);
    }

    private boolean isCurrent(Newest known) {
        return lake.isOnlyProcess() && known.commits() == commitsBegun.get();
    }

    long snapshotOf(Connection connection) {
        String query =
                "SELECT id::VARCHAR FROM system.main.ducklake_current_snapshot(%s)".formatted(literal(lake.alias()));
        return Long.parseLong(
                requireNonNull(connection.quickRows(query).getFirst().getFirst()));
    }

    LakeModel at(long snapshot) {
        long version = schemaVersions.get(snapshot, this::schemaVersion);
        LakeModel model = models.getIfPresent(version);
        return model != null ? model : build(version, snapshot);
    }

    private long schemaVersion(long snapshot) {
        List<List<String>> found = lake.hasCatalogServer()
                ? askServer(snapshot)
                : snapshots.ask("SELECT schema_version::VARCHAR FROM {catalog}.ducklake_snapshot WHERE snapshot_id = "
                        + snapshot);
        if (found.isEmpty()) {
            throw Snapshots.missing("version " + snapshot);
        }
        return Long.parseLong(found.getFirst().getFirst());
    }

    /** The same trip finds the tables of inlined deletes, which another role may have made since the last snapshot. */
    private List<List<String>> askServer(long snapshot) {
        String schema = identifier(lake.upkeepPlan().metadataSchema());
        String query = """
                SELECT schema_version::text, (SELECT coalesce(string_agg(substr(relname, 25), ','), '')
                  FROM pg_catalog.pg_class WHERE relname ~ '^ducklake_inlined_delete_[0-9]{1,18}$'
                  AND relnamespace = %s::regnamespace) AS tables
                FROM %s.ducklake_snapshot WHERE snapshot_id = %d""".formatted(literal(schema), schema, snapshot);
        List<List<String>> found = snapshots.ask("FROM postgres_query($1, $2)", lake.metadataDatabase(), query);
        found.stream()
                .flatMap(row -> Stream.of(row.getLast().split(",")))
                .filter(table -> !table.isEmpty())
                .forEach(table -> lake.noteInlinedDeletes(Long.parseLong(table)));
        return found;
    }

    /** Sessions that meet a new version together wait for one reading of it. */
    private synchronized LakeModel build(long version, long snapshot) {
        LakeModel model = models.getIfPresent(version);
        if (model == null) {
            LakeModel base = lastBuilt;
            model = new LakeModel(
                    lake,
                    (base == null ? LakeRows.NONE : base.rows()).at(snapshot, snapshots),
                    new RecordHistory(snapshots),
                    new Lazy<>(() -> definitions.at(snapshot)),
                    base);
            models.put(version, model);
            lastBuilt = model;
        }
        return model;
    }

    /** From DuckLake's statistics, which count the rows ever inserted, less those in its delete files. */
    Map<Long, Catalog.Size> sizes() {
        Map<Long, Catalog.Size> sizes = new HashMap<>();
        for (List<String> row : snapshots.ask("""
                SELECT table_id::VARCHAR, greatest(coalesce(record_count, 0) - coalesce(deleted, 0), 0)::VARCHAR,
                       coalesce(file_size_bytes, 0)::VARCHAR
                FROM {catalog}.ducklake_table_stats LEFT JOIN (
                    SELECT table_id, sum(delete_count) AS deleted FROM {catalog}.ducklake_delete_file
                    WHERE end_snapshot IS NULL GROUP BY table_id) USING (table_id)""")) {
            sizes.put(
                    Oids.ofLake(Long.parseLong(row.get(0))),
                    new Catalog.Size(Long.parseLong(row.get(1)), Long.parseLong(row.get(2))));
        }
        return sizes;
    }
}
