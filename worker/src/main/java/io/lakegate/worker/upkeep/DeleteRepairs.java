package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static io.lakegate.worker.remedy.DeleteFile.STAMP;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.DeleteFile;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces the delete files that DuckLake has got wrong.
 *
 * <p>When DuckLake adds to a delete file, it stamps the rows with the snapshot after the one that the transaction reads.
 * If another commit takes that id, the snapshots from there on lack rows that were deleted only later, and the change
 * feed reports the deletes too early. The right one is the table's next write, since any other would have conflicted.
 *
 * <p>And it can leave two delete files for one data file, whose rows then come twice: after a flush
 * (duckdb/ducklake#1406), or two deletes that raced. Lakegate prevents both, but a plain DuckDB does not.
 */
public final class DeleteRepairs {
    private static final Logger LOG = LoggerFactory.getLogger(DeleteRepairs.class);

    private static final String FILES = """
            SELECT delete_file_id, table_id, data_file_id, begin_snapshot, folder, path, coalesce(encryption_key, '') AS key
            FROM %s JOIN (%s) USING (table_id)
            WHERE format = 'parquet' AND path_is_relative::BOOLEAN AND begin_snapshot IS DISTINCT FROM end_snapshot
              AND delete_file_id IN (%s)
            ORDER BY end_snapshot NULLS LAST, delete_file_id""";

    private static final String STAMPED = "SELECT delete_file_id FROM {delete_file} WHERE partial_max ";

    private static final String OVERLAPPING = """
            WITH d AS MATERIALIZED (
              SELECT delete_file_id, data_file_id, begin_snapshot, coalesce(end_snapshot, 9223372036854775807) AS until
              FROM {delete_file})
            SELECT a.delete_file_id FROM d a JOIN d b USING (data_file_id) WHERE a.delete_file_id <> b.delete_file_id
              AND greatest(a.begin_snapshot, b.begin_snapshot) < least(a.until, b.until)""";

    /** Nothing is concluded across a snapshot that has expired. */
    private static final String CORRECTIONS = """
            WITH later AS (
              SELECT snapshot_id, regexp_matches(changes_made,
                '(^|,)(deleted_from_table|inlined_delete|inserted_into_table|inlined_insert):%s(,|$)') AS writes,
                snapshot_id - row_number() OVER (ORDER BY snapshot_id) AS stretch
              FROM {snapshot_changes} WHERE snapshot_id >= %s)
            SELECT w.snapshot_id AS wrong, d.snapshot_id AS meant FROM (FROM later WHERE snapshot_id IN (%s)) w
            ASOF JOIN (FROM later WHERE writes) d ON w.stretch = d.stretch AND w.snapshot_id <= d.snapshot_id
            WHERE w.snapshot_id < d.snapshot_id""";

    private record Stored(
            String id, String table, String dataFile, String begin, String folder, String name, DeleteFile file) {
        String condition() {
            return "(delete_file_id = %s AND path = %s)".formatted(id, literal(name));
        }
    }

    private final Lake lake;
    private final CommitLock commitLock;
    private final AtomicInteger running = new AtomicInteger();

    /** A transaction that read this snapshot, or an earlier one, may have copied wrong stamps into its own file. */
    private final AtomicLong wrongUntil = new AtomicLong(-1);

    public DeleteRepairs(Lake lake, CommitLock commitLock) {
        this.lake = lake;
        this.commitLock = commitLock;
    }

    /**
     * For a transaction that has committed deletes, and so must not hear of an error.
     *
     * @param snapshot the one that it read
     * @param overtaken whether another commit came between
     */
    public void afterCommit(long snapshot, boolean overtaken) {
        if (!overtaken && running.get() == 0 && snapshot > wrongUntil.get()) {
            return;
        }
        running.incrementAndGet();
        try (Connection connection = lake.database().connect()) {
            restamp(LakeConnection.of(lake, connection), "= " + (snapshot + 1));
        } catch (EngineException | SqlException e) {
            LOG.warn("Until the next CHECKPOINT, some snapshots may lack rows that were deleted later", e);
        } finally {
            running.decrementAndGet();
        }
    }

    /** For CHECKPOINT. It also finds the stamps of a plain DuckDB, of an earlier release, and of a worker that died. */
    void all(LakeConnection metadata) {
        joinOverlapping(metadata);
        restamp(metadata, "> (SELECT min(snapshot_id) FROM {snapshot})");
    }

    /** Those that last longest come last. */
    private static List<Stored> find(LakeConnection metadata, String ids) {
        return metadata
                .value(metadata.withTables("SELECT string_agg(delete_file_id, ',') FROM (%s)".formatted(ids)))
                .map(found -> metadata.rows(
                        FILES.formatted(metadata.table("delete_file"), metadata.tablesWithFolders(), found)))
                .orElse(List.of())
                .stream()
                .map(row -> new Stored(
                        row.get(0),
                        row.get(1),
                        row.get(2),
                        row.get(3),
                        row.get(4),
                        row.get(5),
                        new DeleteFile(row.get(4) + row.get(5), row.get(6))))
                .toList();
    }

    void joinOverlapping(LakeConnection metadata) {
        for (List<Stored> files : find(metadata, OVERLAPPING).stream()
                .collect(groupingBy(Stored::dataFile))
                .values()) {
            String rows = files.stream()
                    .map(one -> "SELECT file_path, pos, coalesce(%s, %s) AS %1$s FROM %s"
                            .formatted(STAMP, one.begin(), one.file().rows()))
                    .collect(joining(" UNION ALL "));
            if (files.size() > 1) {
                LOG.warn(
                        "Joining the delete files of data file {}, whose rows came twice",
                        files.getFirst().dataFile());
                reading(
                        metadata,
                        files.getLast(),
                        () -> replace(
                                metadata,
                                files,
                                "SELECT min(file_path) AS file_path, pos, min(%s)::BIGINT AS %1$s FROM (%s) GROUP BY pos"
                                        .formatted(STAMP, rows)));
            }
        }
    }

    private void restamp(LakeConnection metadata, String newestStamp) {
        for (Stored stored : find(metadata, STAMPED + newestStamp)) {
            reading(metadata, stored, () -> {
                String rows = stored.file().rows();
                List<String> stamps = metadata.rows(
                                "SELECT min(%s), string_agg(DISTINCT %1$s, ',') FROM %s".formatted(STAMP, rows))
                        .getFirst();
                String cases = metadata
                        .rows(metadata.withTables(
                                CORRECTIONS.formatted(stored.table(), stamps.getFirst(), stamps.getLast())))
                        .stream()
                        .map(pair -> "WHEN %s THEN %s".formatted(pair.getFirst(), pair.getLast()))
                        .collect(joining(" "));
                if (!cases.isEmpty()) {
                    replace(
                            metadata,
                            List.of(stored),
                            "SELECT file_path, pos, (CASE %s %s ELSE %1$s END)::BIGINT AS %1$s FROM %s"
                                    .formatted(STAMP, cases, rows));
                }
            });
        }
    }

    private static void reading(LakeConnection metadata, Stored stored, Runnable work) {
        try {
            work.run();
        } catch (EngineException e) {
            metadata.connection().checkInterrupt();
            throw stored.file().failure(e);
        }
    }

    /** Puts one file of these rows in the place of the old ones, unless a later delete has replaced one meanwhile. */
    private void replace(LakeConnection metadata, List<Stored> old, String rows) {
        Connection connection = metadata.connection();
        String table = metadata.table("delete_file");
        Stored kept = old.getLast();
        String name = "ducklake-%s-delete.parquet".formatted(UUID.randomUUID());
        String all = old.stream().map(Stored::condition).collect(joining(" OR "));
        connection.execute("BEGIN");
        try {
            String facts = write(
                    metadata, new DeleteFile(kept.folder() + name, kept.file().key()), rows);
            commitLock.exclusively(connection, () -> {
                if (metadata.rows("SELECT path FROM %s WHERE %s".formatted(table, all))
                                .size()
                        == old.size()) {
                    old.forEach(stored -> connection.execute(scheduling(metadata, stored)));
                    connection.execute(
                            "DELETE FROM %s WHERE (%s) AND delete_file_id <> %s".formatted(table, all, kept.id()));
                    connection.execute("UPDATE %s SET path = %s, %s WHERE %s"
                            .formatted(table, literal(name), facts, kept.condition()));
                }
                metadata.value("SELECT max(snapshot_id) FROM " + metadata.table("snapshot"))
                        .ifPresent(newest -> wrongUntil.accumulateAndGet(Long.parseLong(newest), Math::max));
                commitLock.commit(connection);
                return true;
            });
        } catch (RuntimeException e) {
            throw metadata.rolledBack(e);
        }
    }

    private String scheduling(LakeConnection metadata, Stored stored) {
        String path = stored.file().path();
        boolean isRelative = path.startsWith(lake.dataPath());
        return "INSERT INTO %s VALUES (%s, %s, %s, now())"
                .formatted(
                        metadata.table("files_scheduled_for_deletion"),
                        stored.id(),
                        literal(path.substring(isRelative ? lake.dataPath().length() : 0)),
                        isRelative);
    }

    /** Gives what the catalog must say of the new file, as assignments. */
    private static String write(LakeConnection metadata, DeleteFile file, String rows) {
        List<String> stamps = metadata.rows("SELECT min(%s), max(%1$s) FROM (%s)".formatted(STAMP, rows))
                .getFirst();
        try (Prepared prepared = metadata.connection().prepare(file.writing(rows + " ORDER BY pos"));
                Result result = prepared.start();
                Chunk written = requireNonNull(result.next())) {
            return "begin_snapshot = %s, partial_max = %s, delete_count = %d, file_size_bytes = %d, footer_size = %d"
                    .formatted(
                            stamps.getFirst(),
                            stamps.getLast(),
                            written.column(1).getLong(0),
                            written.column(2).getLong(0),
                            written.column(3).getLong(0));
        }
    }
}
