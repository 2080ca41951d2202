package io.lakegate.worker.history;

import static java.util.stream.Collectors.groupingBy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.remedy.DeleteFile;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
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
            SELECT path, table_id, data_file_id, coalesce(end_snapshot, -1)
            FROM {data_file} WHERE partial_max IS NOT NULL AND path IN ($1)""";

    private static final String DELETE_FILES = """
            SELECT path, encryption_key, begin_snapshot, format
            FROM {delete_file} WHERE data_file_id = $1 ORDER BY begin_snapshot""";

    private static final String INLINED_DELETES =
            "SELECT row_id, begin_snapshot FROM $1 WHERE file_id = $2 AND row_id $3";

    /** @param end the snapshot that has removed it, or -1 */
    private record MixedFile(String folder, long table, long id, long end) {}

    private final Metadata metadata;

    /** Whether a file is mixed never changes. It spares the chunks of other files a look at the catalog. */
    private final Cache<String, Boolean> plainFiles = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    private DeletionTimes(Metadata metadata) {
        this.metadata = metadata;
    }

    /** @param describe gives the text of the statement's error */
    public static void register(Connection connection, Metadata metadata, Function<Throwable, String> describe) {
        DuckType result = DuckType.of(DuckType.Id.BIGINT);
        DeletionTimes times = new DeletionTimes(metadata);
        ScalarFunctions.register(
                connection, new ScalarFunctions.Definition(FUNCTION, result, false, times::run, describe));
    }

    private void run(ScalarFunctions.Batch batch) {
        if (!batch.types().stream().map(DuckType::id).toList().equals(PARAMETERS)) {
            throw SqlState.DATATYPE_MISMATCH.error(FUNCTION + " takes a text and two bigints");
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
        List<Sql> endings = IntStream.range(0, file.length())
                .filter(i -> i == 0 || file.charAt(i - 1) == '/')
                .mapToObj(i -> Sql.literal(file.substring(i)))
                .toList();
        Rows found = metadata.query(MIXED_FILE, Sql.list(endings));
        if (found.isEmpty()) {
            plainFiles.put(file, true);
            return Optional.empty();
        }
        Row row = found.getFirst();
        String folder = file.substring(0, file.length() - row.text(0).length());
        return Optional.of(new MixedFile(folder, row.number(1), row.number(2), row.number(3)));
    }

    /** Leaves out the places for which DuckLake's word stands. */
    private Map<Long, Long> find(MixedFile file, List<Long> places) {
        Map<Long, Long> times = new HashMap<>();
        Sql range =
                Sql.of("BETWEEN $1 AND $2", Sql.number(Collections.min(places)), Sql.number(Collections.max(places)));
        Consumer<Row> keepEarliest = row -> times.merge(row.number(0), row.number(1), Math::min);
        for (Row row : metadata.query(DELETE_FILES, Sql.number(file.id()))) {
            if (!row.text(3).equals("parquet")) {
                return Map.of();
            }
            DeleteFile deletes = new DeleteFile(file.folder() + row.text(0), row.text(1));
            try {
                Sql time = Sql.of("coalesce($1, $2)", DeleteFile.STAMP, Sql.number(row.number(2)));
                metadata.query("SELECT pos, $1 FROM $2 WHERE pos $3", time, deletes.rows(), range)
                        .forEach(keepEarliest);
            } catch (EngineException e) {
                throw deletes.failure(e);
            }
        }
        try {
            Sql inlined = metadata.table("ducklake_inlined_delete_" + file.table());
            metadata.query(INLINED_DELETES, inlined, Sql.number(file.id()), range)
                    .forEach(keepEarliest);
        } catch (EngineException e) {
            // The table exists only once a delete has been inlined.
            e.rethrowUnless(ErrorKind.CATALOG);
        }
        return times;
    }
}
