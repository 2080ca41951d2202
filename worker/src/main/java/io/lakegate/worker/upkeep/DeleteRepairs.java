package io.lakegate.worker.upkeep;

import static io.lakegate.worker.remedy.DeleteFile.STAMP;
import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.LakeHead;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.remedy.DeleteFile;
import io.lakegate.worker.sql.fragment.Sql;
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
 * feed reports the deletes too early. The right one is the table's next delete, since any other would have conflicted,
 * or else the commit of the data file itself.
 *
 * <p>And it can leave two delete files for one data file, whose rows then come twice: after a flush
 * (duckdb/ducklake#1406), or two deletes that raced. Lakegate prevents both, but a plain DuckDB does not.
 */
public final class DeleteRepairs {
    private static final Logger LOG = LoggerFactory.getLogger(DeleteRepairs.class);

    private static final String FILES = """
            SELECT delete_file_id, table_id, data_file_id, begin_snapshot, folder, path, coalesce(encryption_key, '') AS key
            FROM {delete_file} JOIN ($1) USING (table_id)
            WHERE format = 'parquet' AND path_is_relative::BOOLEAN AND begin_snapshot IS DISTINCT FROM end_snapshot
              AND delete_file_id IN ($2)
            ORDER BY end_snapshot NULLS LAST, delete_file_id""";

    private static final String OVERLAPPING = """
            WITH d AS MATERIALIZED (
              SELECT delete_file_id, data_file_id, begin_snapshot, coalesce(end_snapshot, 9223372036854775807) AS until
              FROM {delete_file})
            SELECT a.delete_file_id FROM d a JOIN d b USING (data_file_id) WHERE a.delete_file_id <> b.delete_file_id
              AND greatest(a.begin_snapshot, b.begin_snapshot) < least(a.until, b.until)""";

    private static final String JOINED =
            "SELECT min(file_path) AS file_path, pos, min($1)::BIGINT AS $1 FROM ($2) GROUP BY pos";

    /** Nothing is concluded across a snapshot that has expired. */
    private static final String CORRECTIONS = """
            WITH later AS (
              SELECT snapshot_id, regexp_matches(changes_made,
                '(^|,)(deleted_from_table|inlined_delete):$1(,|$)')
                        OR snapshot_id IN (SELECT begin_snapshot FROM {data_file} WHERE data_file_id = $4) AS writes,
                snapshot_id - row_number() OVER (ORDER BY snapshot_id) AS stretch
              FROM {snapshot_changes} WHERE snapshot_id >= $2)
            SELECT w.snapshot_id AS wrong, d.snapshot_id AS meant FROM (FROM later WHERE snapshot_id IN ($3)) w
            ASOF JOIN (FROM later WHERE writes) d ON w.stretch = d.stretch AND w.snapshot_id <= d.snapshot_id
            WHERE w.snapshot_id < d.snapshot_id""";

    private record Stored(long id, long table, long dataFile, long begin, String folder, String name, DeleteFile file) {
        Sql stampedRows() {
            return Sql.of("SELECT file_path, pos, coalesce($1, $2) AS $1 FROM $3", STAMP, number(begin), file.rows());
        }

        Sql condition() {
            return Sql.of("(delete_file_id = $1 AND path = $2)", number(id), literal(name));
        }
    }

    private final Database database;
    private final Metadata metadata;
    private final String dataPath;
    private final LakeHead head;
    private final CommitLock commitLock;
    private final AtomicInteger running = new AtomicInteger();

    /** A transaction that read this snapshot, or an earlier one, may have copied wrong stamps into its own file. */
    private final AtomicLong wrongUntil = new AtomicLong(-1);

    DeleteRepairs(Lake lake, CommitLock commitLock) {
        database = lake.database();
        metadata = lake.metadata();
        dataPath = lake.dataPath();
        head = lake.head();
        this.commitLock = commitLock;
    }

    /**
     * For a transaction that has committed deletes, and so must not hear of an error.
     *
     * @param first the snapshot at which it made its first delete
     * @param overtaken whether another commit came between
     */
    public void afterCommit(long first, long last, boolean overtaken) {
        if (!overtaken && running.get() == 0 && first > wrongUntil.get()) {
            return;
        }
        running.incrementAndGet();
        try (Connection connection = database.connect()) {
            restamp(
                    new LakeConnection(connection, metadata),
                    Sql.of("BETWEEN $1 AND $2", number(first + 1), number(last + 1)));
        } catch (EngineException | SqlException e) {
            LOG.warn("Until the next CHECKPOINT, some snapshots may lack rows that were deleted later", e);
        } finally {
            running.decrementAndGet();
        }
    }

    /** For CHECKPOINT. It also finds the stamps of a plain DuckDB, of an earlier release, and of a worker that died. */
    void all(LakeConnection lake) {
        joinOverlapping(lake);
        restamp(lake, lake.sql("> (SELECT min(snapshot_id) FROM {snapshot})"));
    }

    /** Those that last longest come last. */
    private static List<Stored> find(LakeConnection lake, Sql query) {
        List<Long> ids = lake.query(query).numbers();
        if (ids.isEmpty()) {
            return List.of();
        }
        return lake.query(FILES, lake.tablesWithFolders(), Sql.list(ids, Sql::number))
                .map(row -> {
                    DeleteFile file = new DeleteFile(row.text(4) + row.text(5), row.text(6));
                    return new Stored(
                            row.number(0), row.number(1), row.number(2), row.number(3), row.text(4), row.text(5), file);
                });
    }

    void joinOverlapping(LakeConnection lake) {
        find(lake, lake.sql(OVERLAPPING)).stream()
                .collect(groupingBy(Stored::dataFile))
                .forEach((dataFile, files) -> {
                    if (files.size() > 1) {
                        LOG.warn("Joining the delete files of data file {}, whose rows came twice", dataFile);
                        Sql all = Sql.join(" UNION ALL ", files, Stored::stampedRows);
                        Sql joined = Sql.of(JOINED, STAMP, all);
                        reading(lake, files.getLast(), () -> replace(lake, files, joined));
                        head.forget();
                    }
                });
    }

    private void restamp(LakeConnection lake, Sql newestStamp) {
        for (Stored stored :
                find(lake, lake.sql("SELECT delete_file_id FROM {delete_file} WHERE partial_max $1", newestStamp))) {
            reading(lake, stored, () -> restamp(lake, stored));
        }
    }

    private void restamp(LakeConnection lake, Stored stored) {
        Sql rows = stored.file().rows();
        List<Long> stamps = lake.connection()
                .query("SELECT DISTINCT $1 FROM $2 ORDER BY 1", STAMP, rows)
                .numbers();
        if (stamps.isEmpty()) {
            return;
        }
        Sql all = Sql.list(stamps, Sql::number);
        List<Sql> cases = lake.query(
                        CORRECTIONS, number(stored.table()), number(stamps.getFirst()), all, number(stored.dataFile()))
                .map(pair -> Sql.of("WHEN $1 THEN $2", number(pair.number(0)), number(pair.number(1))));
        if (!cases.isEmpty()) {
            Sql stamp = Sql.of("CASE $1 $2 ELSE $1 END", STAMP, Sql.join(" ", cases));
            Sql restamped = Sql.of("SELECT file_path, pos, ($1)::BIGINT AS $2 FROM $3", stamp, STAMP, rows);
            replace(lake, List.of(stored), restamped);
        }
    }

    private static void reading(LakeConnection lake, Stored stored, Runnable work) {
        try {
            work.run();
        } catch (EngineException e) {
            lake.connection().checkInterrupt();
            throw stored.file().failure(e);
        }
    }

    /** Puts one file of these rows in the place of the old ones, unless a later delete has replaced one meanwhile. */
    private void replace(LakeConnection lake, List<Stored> old, Sql rows) {
        Stored kept = old.getLast();
        String name = "ducklake-%s-delete.parquet".formatted(UUID.randomUUID());
        Sql all = Sql.join(" OR ", old, Stored::condition);
        lake.transact(() -> {
            Sql facts =
                    write(lake, new DeleteFile(kept.folder() + name, kept.file().key()), rows);
            commitLock.runExclusively(lake.connection(), () -> {
                if (lake.query("SELECT path FROM {delete_file} WHERE $1", all).size() == old.size()) {
                    old.forEach(stored -> scheduleDeletion(lake, stored));
                    lake.execute(
                            "DELETE FROM {delete_file} WHERE ($1) AND delete_file_id <> $2", all, number(kept.id()));
                    lake.execute(
                            "UPDATE {delete_file} SET path = $1, $2 WHERE $3", literal(name), facts, kept.condition());
                }
                lake.query("SELECT max(snapshot_id) FROM {snapshot}")
                        .number()
                        .ifPresent(newest -> wrongUntil.accumulateAndGet(newest, Math::max));
                commitLock.commit(lake.connection());
            });
        });
    }

    private void scheduleDeletion(LakeConnection lake, Stored stored) {
        String path = stored.file().path();
        boolean isRelative = path.startsWith(dataPath);
        Sql name = literal(path.substring(isRelative ? dataPath.length() : 0));
        Sql values = Sql.list(List.of(number(stored.id()), name, Sql.bool(isRelative)));
        lake.execute("INSERT INTO {files_scheduled_for_deletion} VALUES ($1, now())", values);
    }

    /** Gives what the catalog must say of the new file, as assignments. */
    private static Sql write(LakeConnection lake, DeleteFile file, Sql rows) {
        Row stamps =
                lake.query("SELECT min($1), max($1) FROM ($2)", STAMP, rows).getFirst();
        try (Prepared prepared = lake.connection().prepare(file.writing(Sql.of("$1 ORDER BY pos", rows)));
                Result result = prepared.start();
                Chunk written = requireNonNull(result.next())) {
            return Sql.of(
                    "begin_snapshot = $1, partial_max = $2, delete_count = $3, file_size_bytes = $4, footer_size = $5",
                    number(stamps.number(0)),
                    number(stamps.number(1)),
                    number(written.column(1).getLong(0)),
                    number(written.column(2).getLong(0)),
                    number(written.column(3).getLong(0)));
        }
    }
}
