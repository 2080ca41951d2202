package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.LakeHead;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Oids;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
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
        return newest(() -> lake.head().look().id());
    }

    LakeModel newest(LongSupplier look) {
        Newest known = newest;
        if (known != null && isCurrent(known)) {
            return known.model();
        }
        long commits = commitsEnded.get();
        // A caller's look may be older than the count.
        long snapshot = lake.isOnlyProcess() ? lake.head().look().id() : look.getAsLong();
        LakeModel model = at(snapshot);
        newest = new Newest(snapshot, commits, model);
        return model;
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
        Snapshot head = lake.head().atLeast(snapshot);
        if (lake.head().isSame(LakeHead.DEFINITIONS, snapshot, head.id())) {
            return head.schemaVersion();
        }
        return metadata.query("SELECT schema_version FROM {snapshot} WHERE snapshot_id = $1", number(snapshot))
                .number()
                .orElseThrow(() -> Snapshots.missing("version " + snapshot));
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
