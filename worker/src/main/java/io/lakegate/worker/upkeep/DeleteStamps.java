package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static io.lakegate.worker.remedy.DeleteFile.STAMP;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.DeleteFile;
import io.lakegate.worker.write.CommitTurns;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Corrects the snapshots that delete files name.
 *
 * <p>When DuckLake adds to a delete file, it stamps the rows with the snapshot after the one that the transaction reads.
 * If another commit takes that id, the snapshots from there on lack rows that were deleted only later, and the change
 * feed reports the deletes too early. The right one is the table's next write, since any other would have conflicted.
 */
public final class DeleteStamps {
    private static final Logger LOG = LoggerFactory.getLogger(DeleteStamps.class);

    private static final String FILES = """
            SELECT delete_file_id, table_id, folder, path, coalesce(encryption_key, '') AS key
            FROM %s JOIN (%s) USING (table_id)
            WHERE format = 'parquet' AND path_is_relative::BOOLEAN AND delete_file_id IN (%s)""";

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

    private final Lake lake;
    private final CommitTurns turns;
    private final AtomicInteger running = new AtomicInteger();

    /** A transaction that read this snapshot, or an earlier one, may have copied wrong stamps into its own file. */
    private final AtomicLong wrongUntil = new AtomicLong(-1);

    public DeleteStamps(Lake lake, CommitTurns turns) {
        this.lake = lake;
        this.turns = turns;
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
            correct(new Metadata(connection, lake.alias(), lake.upkeepPlan().metadataSchema()), "= " + (snapshot + 1));
        } catch (EngineException | SqlException e) {
            LOG.warn("Until the next CHECKPOINT, some snapshots may lack rows that were deleted later", e);
        } finally {
            running.decrementAndGet();
        }
    }

    /** Also finds those of a plain DuckDB, of an earlier release, and of a worker that died. */
    void all(Metadata metadata) {
        correct(metadata, "> (SELECT min(snapshot_id) FROM {snapshot})");
    }

    private void correct(Metadata metadata, String newestStamp) {
        metadata.value(metadata.withTables(
                        "SELECT string_agg(delete_file_id, ',') FROM {delete_file} WHERE partial_max " + newestStamp))
                .map(ids -> metadata.rows(
                        FILES.formatted(metadata.table("delete_file"), metadata.tablesWithFolders(), ids)))
                .orElse(List.of())
                .forEach(row -> new Correction(metadata, row).run());
    }

    private final class Correction {
        private final Metadata metadata;
        private final Connection connection;
        private final String id;
        private final String table;
        private final String folder;
        private final String name;
        private final DeleteFile file;

        Correction(Metadata metadata, List<String> row) {
            this.metadata = metadata;
            connection = metadata.connection();
            id = row.get(0);
            table = row.get(1);
            folder = row.get(2);
            name = row.get(3);
            file = new DeleteFile(folder + name, row.get(4));
        }

        void run() {
            try {
                List<String> stamps = metadata.rows(
                                "SELECT min(%s), string_agg(DISTINCT %1$s, ',') FROM %s".formatted(STAMP, file.rows()))
                        .getFirst();
                List<List<String>> corrections = metadata.rows(
                        metadata.withTables(CORRECTIONS.formatted(table, stamps.getFirst(), stamps.getLast())));
                if (!corrections.isEmpty()) {
                    replace(corrections.stream()
                            .map(pair -> "WHEN %s THEN %s".formatted(pair.getFirst(), pair.getLast()))
                            .collect(joining(" ", "CASE %1$s ", " ELSE %1$s END")));
                }
            } catch (EngineException e) {
                connection.checkInterrupt();
                throw file.failure(e);
            }
        }

        /** @param corrected makes the SQL for a column of stamps */
        private void replace(String corrected) {
            String newName = "ducklake-%s-delete.parquet".formatted(UUID.randomUUID());
            connection.execute("BEGIN");
            try {
                String sizes = write(new DeleteFile(folder + newName, file.key()), corrected.formatted(STAMP));
                turns.exclusively(connection, () -> {
                    connection.execute(scheduling());
                    connection.execute("UPDATE %s SET path = %s, %s, partial_max = %s WHERE %s"
                            .formatted(
                                    metadata.table("delete_file"),
                                    literal(newName),
                                    sizes,
                                    corrected.formatted("partial_max"),
                                    isUnchanged()));
                    metadata.value("SELECT max(snapshot_id) FROM " + metadata.table("snapshot"))
                            .ifPresent(newest -> wrongUntil.accumulateAndGet(Long.parseLong(newest), Math::max));
                    turns.commit(connection);
                    return true;
                });
            } catch (RuntimeException e) {
                throw metadata.rolledBack(e);
            }
        }

        /** A later delete may have replaced the file meanwhile. */
        private String isUnchanged() {
            return "delete_file_id = %s AND path = %s".formatted(id, literal(name));
        }

        private String scheduling() {
            String dataPath = lake.dataPath();
            boolean isRelative = file.path().startsWith(dataPath);
            return "INSERT INTO %s SELECT delete_file_id, %s, %s, now() FROM %s WHERE %s"
                    .formatted(
                            metadata.table("files_scheduled_for_deletion"),
                            literal(file.path().substring(isRelative ? dataPath.length() : 0)),
                            isRelative,
                            metadata.table("delete_file"),
                            isUnchanged());
        }

        /** Gives the new file's sizes, as assignments. */
        private String write(DeleteFile copy, String stamp) {
            String query = "SELECT file_path, pos, (%s)::BIGINT AS %s FROM %s ORDER BY pos"
                    .formatted(stamp, STAMP, file.rows());
            try (Prepared prepared = connection.prepare(copy.writing(query));
                    Result result = prepared.start();
                    Chunk written = requireNonNull(result.next())) {
                return "file_size_bytes = %d, footer_size = %d"
                        .formatted(
                                written.column(2).getLong(0), written.column(3).getLong(0));
            }
        }
    }
}
