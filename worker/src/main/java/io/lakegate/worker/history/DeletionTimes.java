package io.lakegate.worker.history;

import static io.lakegate.config.SqlText.literal;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.remedy.DeleteFile;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A function that tells the {@link ChangeFeed} in which snapshot a row was deleted. Its arguments are the row's file, its
 * place there, and the snapshot that DuckLake gives.
 *
 * <p>DuckLake is wrong for a file that holds the rows of several snapshots, as a merge or a flush writes it. It gives the
 * snapshot that inserted the row if the delete file has no stamps, and confuses two rows that have the same id.
 */
public final class DeletionTimes {
    static final String FUNCTION = "lakegate_deleted_at";

    private static final List<DuckType.Id> PARAMETERS =
            List.of(DuckType.Id.VARCHAR, DuckType.Id.BIGINT, DuckType.Id.BIGINT);
    private static final String MIXED_FILE = """
            SELECT path, table_id::VARCHAR, data_file_id::VARCHAR, coalesce(end_snapshot, -1)::VARCHAR
            FROM {catalog}.ducklake_data_file WHERE partial_max IS NOT NULL AND path IN (%s)""";
    private static final String DELETE_FILES = """
            SELECT path, coalesce(encryption_key, ''), begin_snapshot::VARCHAR, format
            FROM {catalog}.ducklake_delete_file WHERE data_file_id = %s ORDER BY begin_snapshot""";

    /** @param end the snapshot that has removed it, or -1 */
    private record MixedFile(String folder, String table, String id, long end) {}

    private final Snapshots snapshots;

    /** Whether a file is mixed never changes. It spares the chunks of other files a look at the catalog. */
    private final Cache<String, Boolean> plainFiles = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    private DeletionTimes(Snapshots snapshots) {
        this.snapshots = snapshots;
    }

    /** @param describe gives the text of the statement's error */
    public static void register(Connection connection, Snapshots snapshots, Function<Throwable, String> describe) {
        ScalarFunctions.register(
                connection,
                new ScalarFunctions.Definition(
                        FUNCTION, DuckType.of(DuckType.Id.BIGINT), false, new DeletionTimes(snapshots)::run, describe));
    }

    private void run(ScalarFunctions.Batch batch) {
        if (!batch.types().stream().map(DuckType::id).toList().equals(PARAMETERS)) {
            throw new SqlException(SqlState.DATATYPE_MISMATCH, FUNCTION + " takes a text and two bigints");
        }
        Vector files = batch.arguments().get(0);
        Vector places = batch.arguments().get(1);
        Vector given = batch.arguments().get(2);
        Map<String, List<Integer>> byFile = IntStream.range(0, batch.size())
                .boxed()
                .collect(groupingBy(row -> files.isNull(row) || places.isNull(row) ? "" : files.getString(row)));
        byFile.forEach((file, rows) -> {
            Optional<MixedFile> mixed = file.isEmpty() ? Optional.empty() : mixed(file);
            Map<Long, Long> times = mixed.map(found ->
                            find(found, rows.stream().map(places::getLong).toList()))
                    .orElse(Map.of());
            long end = mixed.map(MixedFile::end).orElse(-1L);
            for (int row : rows) {
                if (given.isNull(row)) {
                    batch.result().setNull(row);
                } else {
                    // For the end of a whole file, DuckLake gives all rows the right snapshot.
                    long snapshot = given.getLong(row);
                    batch.result()
                            .setInteger(row, snapshot == end ? end : times.getOrDefault(places.getLong(row), snapshot));
                }
            }
        });
    }

    private Optional<MixedFile> mixed(String file) {
        if (plainFiles.getIfPresent(file) != null) {
            return Optional.empty();
        }
        String endings = IntStream.range(0, file.length())
                .filter(i -> i == 0 || file.charAt(i - 1) == '/')
                .mapToObj(i -> literal(file.substring(i)))
                .collect(joining(", "));
        Optional<MixedFile> found = snapshots.askAbout(MIXED_FILE, endings).stream()
                .findFirst()
                .map(row -> new MixedFile(
                        file.substring(0, file.length() - row.get(0).length()),
                        row.get(1),
                        row.get(2),
                        Long.parseLong(row.get(3))));
        if (found.isEmpty()) {
            plainFiles.put(file, true);
        }
        return found;
    }

    /** Leaves out the places for which DuckLake's word stands. */
    private Map<Long, Long> find(MixedFile file, List<Long> places) {
        Map<Long, Long> times = new HashMap<>();
        String range = "BETWEEN %d AND %d".formatted(Collections.min(places), Collections.max(places));
        for (List<String> row : snapshots.askAbout(DELETE_FILES, file.id())) {
            if (!row.get(3).equals("parquet")) {
                return Map.of();
            }
            DeleteFile deletes = new DeleteFile(file.folder() + row.get(0), row.get(1));
            try {
                keepEarliest(
                        times,
                        snapshots.askAbout(
                                "%s",
                                "SELECT pos::VARCHAR, coalesce(%s, %s)::VARCHAR FROM %s WHERE pos %s"
                                        .formatted(
                                                DeleteFile.STAMP.text(),
                                                row.get(2),
                                                deletes.rows().text(),
                                                range)));
            } catch (EngineException e) {
                throw deletes.failure(e);
            }
        }
        keepEarliest(times, inlined(file.table(), file.id(), range));
        return times;
    }

    private List<List<String>> inlined(String table, String file, String range) {
        try {
            return snapshots.ask("""
                    SELECT row_id::VARCHAR, begin_snapshot::VARCHAR FROM {catalog}.ducklake_inlined_delete_%s
                    WHERE file_id = %s AND row_id %s""".formatted(table, file, range));
        } catch (EngineException e) {
            if (e.is(ErrorKind.CATALOG)) {
                return List.of();
            }
            throw e;
        }
    }

    private static void keepEarliest(Map<Long, Long> times, List<List<String>> rows) {
        rows.forEach(row -> times.merge(Long.valueOf(row.getFirst()), Long.valueOf(row.getLast()), Math::min));
    }
}
