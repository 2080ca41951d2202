package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.CatalogServer;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.SandboxRules;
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
    private final Metadata metadata;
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

    LakeModels(Lake lake, SandboxRules rules) {
        this.lake = lake;
        metadata = lake.metadata();
        definitions = new StoredDefinitions(metadata, rules);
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
            return metadata.snapshotOf(connection);
        }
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

    LakeModel at(long snapshot) {
        long version = schemaVersions.get(snapshot, this::schemaVersion);
        LakeModel model = models.getIfPresent(version);
        return model != null ? model : build(version, snapshot);
    }

    private long schemaVersion(long snapshot) {
        List<Row> found = lake.catalogServer()
                .map(server -> askServer(server, snapshot))
                .orElseGet(() -> metadata.query(
                        "SELECT schema_version FROM {snapshot} WHERE snapshot_id = $1", number(snapshot)));
        return found.stream()
                .findFirst()
                .orElseThrow(() -> Snapshots.missing("version " + snapshot))
                .number(0);
    }

    /** The same trip finds the tables of inlined deletes, which another role may have made since the last snapshot. */
    private List<Row> askServer(CatalogServer server, long snapshot) {
        List<Row> found = server.query(Sql.of(
                """
                SELECT schema_version, (SELECT coalesce(string_agg(substr(relname, 25), ','), '')
                  FROM pg_catalog.pg_class WHERE relname ~ '^ducklake_inlined_delete_[0-9]{1,18}$'
                  AND relnamespace = $1::regnamespace)
                FROM $2 WHERE snapshot_id = $3""", literal(Sql.name(metadata.schema()).text()), server.table("ducklake_snapshot"), number(snapshot)));
        for (Row row : found) {
            lake.noteInlinedDeletes(
                    snapshot,
                    Stream.of(row.text(1).split(","))
                            .filter(table -> !table.isEmpty())
                            .map(Long::valueOf)
                            .toList());
        }
        return found;
    }

    /** Sessions that meet a new version together wait for one reading of it. */
    private synchronized LakeModel build(long version, long snapshot) {
        LakeModel model = models.getIfPresent(version);
        if (model == null) {
            LakeModel base = lastBuilt;
            LakeRows rows = (base == null ? LakeRows.NONE : base.rows()).at(snapshot, metadata);
            model = new LakeModel(lake, rows, new Lazy<>(() -> definitions.at(snapshot)), base);
            models.put(version, model);
            lastBuilt = model;
        }
        return model;
    }

    /** From DuckLake's statistics, which count the rows ever inserted, less those in its delete files. */
    Map<Long, Catalog.Size> sizes() {
        Map<Long, Catalog.Size> sizes = new HashMap<>();
        for (Row row : metadata.query("""
                SELECT table_id, greatest(coalesce(record_count, 0) - coalesce(deleted, 0), 0), coalesce(file_size_bytes, 0)
                FROM {table_stats} LEFT JOIN (
                    SELECT table_id, sum(delete_count) AS deleted FROM {delete_file}
                    WHERE end_snapshot IS NULL GROUP BY table_id) USING (table_id)""")) {
            sizes.put(Oids.ofLake(row.number(0)), new Catalog.Size(row.number(1), row.number(2)));
        }
        return sizes;
    }
}
