package io.lakegate.worker.remedy;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static io.lakegate.worker.remedy.ZonelessTimestamps.ZONED;
import static java.util.stream.Collectors.joining;

import io.lakegate.worker.engine.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * The query by which a Delta table is read, round these faults of the delta extension:
 *
 * <ul>
 *   <li>With column mapping, partition values go to the wrong columns (duckdb/duckdb-delta#343). They are taken from the
 *       log instead, by each row's file.
 *   <li>With column mapping by id, a file's columns are found by name, and read as NULL if they have another.
 *   <li>Files are skipped by bounds that leave out NaN, and by the bounds of the field {@code b} of {@code a} for a column
 *       named {@code a.b}. No filter on such a column reaches the scan.
 *   <li>{@link ZonelessTimestamps} are read in the session's zone.
 * </ul>
 */
public final class DeltaView {
    private static final Pattern FLOAT_OR_DOT = Pattern.compile("\\b(FLOAT|DOUBLE)\\b|\\.");
    private static final String FILE = "__lakegate_file";

    /** The physical name is empty without column mapping. */
    private record Column(String name, String type, String physicalName, int id, boolean isPartition) {
        String storedName() {
            return (physicalName.isEmpty() ? name : physicalName).toLowerCase(Locale.ROOT);
        }
    }

    private final Connection connection;
    private final String location;
    private final DeltaSegment log;
    private final List<Column> columns = new ArrayList<>();
    private final boolean mapsById;

    private DeltaView(Connection connection, String table, String location, String folder) {
        this.connection = connection;
        this.location = location;
        List<List<@Nullable String>> described = connection.rows("DESCRIBE FROM " + table);
        log = DeltaSegment.newest(connection, folder);
        JsonNode metadata = JsonMapper.shared()
                .readTree(value("SELECT arg_max(action, place)::VARCHAR FROM (%s)".formatted(log.actions("metaData"))));
        String mode =
                metadata.path("configuration").path("delta.columnMapping.mode").asString("none");
        mapsById = mode.equalsIgnoreCase("id");
        List<String> partitions = metadata.path("partitionColumns")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
        Map<String, JsonNode> fields = new HashMap<>();
        if (!mode.equalsIgnoreCase("none")) {
            JsonMapper.shared()
                    .readTree(metadata.path("schemaString").asString())
                    .path("fields")
                    .forEach(field -> fields.put(field.path("name").asString(), field.path("metadata")));
        }
        for (List<@Nullable String> column : described) {
            String name = String.valueOf(column.get(0));
            JsonNode mapping = fields.getOrDefault(name, MissingNode.getInstance());
            columns.add(new Column(
                    name,
                    String.valueOf(column.get(1)),
                    mapping.path("delta.columnMapping.physicalName").asString(""),
                    mapping.path("delta.columnMapping.id").asInt(0),
                    partitions.contains(name)));
        }
    }

    /**
     * It holds for the table's present version, and must be made again when the log changes.
     *
     * @param table the attached table's name in SQL
     * @param location as ATTACH was given it
     * @param folder the same as a plain path, with a final slash
     * @throws IOException if the table cannot be read rightly
     */
    public static String of(Connection connection, String table, String location, String folder) throws IOException {
        try {
            return new DeltaView(connection, table, location, folder).query(table);
        } catch (JacksonException e) {
            throw new IOException("its log holds a schema that cannot be read", e);
        }
    }

    private String query(String table) throws IOException {
        Optional<String> byId = mapsById ? filesById() : Optional.empty();
        boolean needsLog = byId.isPresent() || misplacesPartitions();
        String rows = byId.orElse("delta_scan(%s, version = %d, filename = '%s')"
                        .formatted(literal(location), log.version(), FILE))
                + (needsLog ? " JOIN (%s) USING (%s)".formatted(partitionValues(), FILE) : "");
        String inUtc = needsLog
                ? select(column -> column.isPartition() ? fromLog(column) : stored(column), rows)
                : plain(table);
        if (columns.stream()
                .noneMatch(column -> !column.isPartition() && column.type().contains(ZONED))) {
            return inUtc;
        }
        List<String> files = column("SELECT data_file FROM " + liveFiles());
        List<String> zoneless = storedNames(column -> column.type().equals("TIMESTAMP"));
        if (!ZonelessTimestamps.areIn(connection, files, zoneless)) {
            return inUtc;
        }
        String elsewhere = select(
                column -> column.isPartition() ? (needsLog ? fromLog(column) : stored(column)) : inAnyZone(column),
                "%s LEFT JOIN (%s) USING (%s)".formatted(rows, ZonelessTimestamps.byFile(files, zoneless, FILE), FILE));
        return "FROM system.main.query(CASE system.main.current_setting('TimeZone') WHEN 'UTC' THEN %s ELSE %s END)"
                .formatted(literal(inUtc), literal(elsewhere));
    }

    /** Without a list of columns, the view follows a change of the schema at once. */
    private String plain(String table) {
        String guarded = columns.stream()
                .filter(DeltaView::misleadsFilters)
                .map(column -> stored(column) + " AS " + identifier(column.name()))
                .collect(joining(", "));
        return guarded.isEmpty() ? "FROM " + table : "SELECT * REPLACE (%s) FROM %s".formatted(guarded, table);
    }

    private String select(Function<Column, String> value, String rows) {
        return columns.stream()
                .map(column -> value.apply(column) + " AS " + identifier(column.name()))
                .collect(joining(", ", "SELECT ", " FROM " + rows));
    }

    private String inAnyZone(Column column) {
        if (column.type().equals(ZONED)) {
            return ZonelessTimestamps.corrected(identifier(column.name()), column.storedName());
        }
        return column.type().contains(ZONED)
                ? ZonelessTimestamps.refusedIfNested(identifier(column.name()), storedNames(_ -> true))
                : stored(column);
    }

    private List<String> storedNames(Predicate<Column> which) {
        return columns.stream().filter(which).map(Column::storedName).toList();
    }

    /** A query for each file's partition values. Its path is put together as the extension does it. */
    private String partitionValues() throws IOException {
        String partitions = """
                SELECT url_decode(if(regexp_matches(action ->> 'path', '^/.*/'), '', %s) || (action ->> 'path')) AS %s,
                       arg_max((action -> 'partitionValues')::MAP(VARCHAR, VARCHAR), place) AS __lakegate_values
                FROM (%s) GROUP BY 1""".formatted(literal(location.replaceFirst("/*$", "/")), FILE, log.actions("add"));
        String unknown = "SELECT count(*)::VARCHAR FROM %s ANTI JOIN (%s) ON data_file = %s"
                .formatted(liveFiles(), partitions, FILE);
        if (!value(unknown).equals("0")) {
            throw new IOException("it has column mapping, and the partition values of some files cannot be found");
        }
        return partitions;
    }

    /** The extension places a partition's value after the column before it, which it seeks by the wrong name. */
    private boolean misplacesPartitions() {
        return IntStream.range(1, columns.size()).anyMatch(i -> {
            Column before = columns.get(i - 1);
            return columns.get(i).isPartition()
                    && !before.isPartition()
                    && !before.physicalName().isEmpty()
                    && !before.physicalName().equals(before.name());
        });
    }

    private static boolean misleadsFilters(Column column) {
        return column.name().contains(".")
                || FLOAT_OR_DOT.matcher(column.type()).find();
    }

    private static String stored(Column column) {
        String name = identifier(column.name());
        return misleadsFilters(column) ? "CASE WHEN %1$s IS NOT NULL THEN %1$s END".formatted(name) : name;
    }

    private static String fromLog(Column column) {
        String text = "nullif(__lakegate_values[%s], '')".formatted(literal(column.physicalName()));
        return switch (column.type()) {
            case "BLOB" -> "encode(%s)".formatted(text);
            case ZONED -> "make_timestamptz(epoch_us(%s::TIMESTAMP))".formatted(text);
            default -> text + "::" + column.type();
        };
    }

    /** A scan of the files by their field ids, if any of them names a column otherwise than the log does. */
    private Optional<String> filesById() throws IOException {
        List<List<@Nullable String>> live =
                connection.rows("SELECT data_file, have_deletes::VARCHAR FROM " + liveFiles());
        if (live.isEmpty()) {
            return Optional.empty();
        }
        String files = DeltaSegment.list(
                live.stream().map(file -> String.valueOf(file.getFirst())).toList());
        String misnamed = """
                SELECT count(*)::VARCHAR FROM parquet_schema(%s) JOIN (
                    SELECT unnest(regexp_extract_all(text, '"delta.columnMapping.id" *: *(\\d+)', 1))::INT AS field_id,
                           unnest(regexp_extract_all(text, '"delta.columnMapping.physicalName" *: *("(?:[^"\\\\]|\\\\.)*")', 1)) AS physical
                    FROM (SELECT arg_max(action, place) ->> 'schemaString' AS text FROM (%s))) USING (field_id)
                WHERE name <> (physical::JSON ->> '$')""".formatted(files, log.actions("metaData"));
        if (value(misnamed).equals("0")) {
            return Optional.empty();
        }
        if (live.stream().anyMatch(file -> "true".equals(file.get(1)))
                || columns.stream().anyMatch(column -> column.type().contains("STRUCT("))) {
            throw new IOException(
                    "its files have other column names than its log, and it has structs or deletion vectors");
        }
        String schema = columns.stream()
                .filter(column -> !column.isPartition())
                .map(column -> "%d: {name: %s, type: %s, default_value: NULL}"
                        .formatted(column.id(), literal(column.name()), literal(column.type())))
                .collect(joining(", "));
        return Optional.of("read_parquet(%s, schema = MAP {%s}, filename = '%s', hive_partitioning = false)"
                .formatted(files, schema, FILE));
    }

    private String liveFiles() {
        return "delta_list_files(%s, version = %d)".formatted(literal(location), log.version());
    }

    private String value(String query) {
        return column(query).getFirst();
    }

    private List<String> column(String query) {
        return connection.rows(query).stream()
                .map(row -> String.valueOf(row.getFirst()))
                .toList();
    }
}
