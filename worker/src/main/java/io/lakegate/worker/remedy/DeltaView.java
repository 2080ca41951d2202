package io.lakegate.worker.remedy;

import static io.lakegate.worker.remedy.ZonelessTimestamps.ZONED;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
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
    private static final Sql FILE_COLUMN = Sql.word(FILE);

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

    private DeltaView(Connection connection, Sql table, String location, String folder) {
        this.connection = connection;
        this.location = location;
        Rows described = connection.query("DESCRIBE FROM $1", table);
        log = DeltaSegment.newest(connection, folder);
        Rows newest = connection.query("SELECT arg_max(action, place)::VARCHAR FROM ($1)", log.actions("metaData"));
        JsonNode metadata = JsonMapper.shared().readTree(newest.text().orElse("null"));
        String mode =
                metadata.path("configuration").path("delta.columnMapping.mode").asString("none");
        mapsById = mode.equalsIgnoreCase("id");
        List<String> partitions = new ArrayList<>();
        metadata.path("partitionColumns").forEach(name -> partitions.add(name.asString()));
        Map<String, JsonNode> fields = new HashMap<>();
        if (!mode.equalsIgnoreCase("none")) {
            JsonNode schema =
                    JsonMapper.shared().readTree(metadata.path("schemaString").asString());
            schema.path("fields").forEach(field -> fields.put(field.path("name").asString(), field.path("metadata")));
        }
        for (Row column : described) {
            String name = column.text(0);
            JsonNode mapping = fields.getOrDefault(name, MissingNode.getInstance());
            String physicalName =
                    mapping.path("delta.columnMapping.physicalName").asString("");
            int id = mapping.path("delta.columnMapping.id").asInt(0);
            columns.add(new Column(name, column.text(1), physicalName, id, partitions.contains(name)));
        }
    }

    /**
     * It holds for the table's present version, and must be made again when the log changes.
     *
     * @param table the attached table's name
     * @param location as ATTACH was given it
     * @param folder the same as a plain path, with a final slash
     * @throws IOException if the table cannot be read rightly
     */
    public static Sql of(Connection connection, Sql table, String location, String folder) throws IOException {
        try {
            return new DeltaView(connection, table, location, folder).query(table);
        } catch (JacksonException e) {
            throw new IOException("its log holds a schema that cannot be read", e);
        }
    }

    private Sql query(Sql table) throws IOException {
        Optional<Sql> byId = mapsById ? filesById() : Optional.empty();
        boolean needsLog = byId.isPresent() || misplacesPartitions();
        Sql scan = byId.orElse(Sql.of("delta_scan($1, filename = $2)", version(), Sql.literal(FILE)));
        Sql rows = needsLog ? Sql.of("$1 JOIN ($2) USING ($3)", scan, partitionValues(), FILE_COLUMN) : scan;
        Sql inUtc = needsLog
                ? select(column -> column.isPartition() ? fromLog(column) : stored(column), rows)
                : plain(table);
        if (columns.stream()
                .noneMatch(column -> !column.isPartition() && column.type().contains(ZONED))) {
            return inUtc;
        }
        List<String> files = connection
                .query("SELECT data_file FROM delta_list_files($1)", version())
                .texts();
        List<String> zoneless = storedNames(column -> column.type().equals("TIMESTAMP"));
        if (!ZonelessTimestamps.areIn(connection, files, zoneless)) {
            return inUtc;
        }
        Sql byFile = ZonelessTimestamps.byFile(files, zoneless, FILE);
        Sql elsewhere = select(
                column -> column.isPartition() ? (needsLog ? fromLog(column) : stored(column)) : inAnyZone(column),
                Sql.of("$1 LEFT JOIN ($2) USING ($3)", rows, byFile, FILE_COLUMN));
        return Sql.of(
                "FROM system.main.query(CASE system.main.current_setting('TimeZone') WHEN 'UTC' THEN $1 ELSE $2 END)",
                Sql.literal(inUtc.text()),
                Sql.literal(elsewhere.text()));
    }

    /** Without a list of columns, the view follows a change of the schema at once. */
    private Sql plain(Sql table) {
        List<Column> guarded =
                columns.stream().filter(DeltaView::misleadsFilters).toList();
        return guarded.isEmpty()
                ? Sql.of("FROM $1", table)
                : Sql.of("SELECT * REPLACE ($1) FROM $2", named(guarded, DeltaView::stored), table);
    }

    private Sql select(Function<Column, Sql> value, Sql rows) {
        return Sql.of("SELECT $1 FROM $2", named(columns, value), rows);
    }

    private static Sql named(List<Column> some, Function<Column, Sql> value) {
        return Sql.list(some, column -> Sql.of("$1 AS $2", value.apply(column), Sql.name(column.name())));
    }

    private Sql inAnyZone(Column column) {
        if (column.type().equals(ZONED)) {
            return ZonelessTimestamps.corrected(Sql.name(column.name()), column.storedName());
        }
        return column.type().contains(ZONED)
                ? ZonelessTimestamps.refusedIfNested(Sql.name(column.name()), storedNames(_ -> true))
                : stored(column);
    }

    private List<String> storedNames(Predicate<Column> which) {
        return columns.stream().filter(which).map(Column::storedName).toList();
    }

    /** A query for each file's partition values. Its path is put together as the extension does it. */
    private Sql partitionValues() throws IOException {
        Sql partitions = Sql.of("""
                SELECT url_decode(if(regexp_matches(action ->> 'path', '^/.*/'), '', $1) || (action ->> 'path')) AS $2,
                       arg_max((action -> 'partitionValues')::MAP(VARCHAR, VARCHAR), place) AS __lakegate_values
                FROM ($3) GROUP BY 1""", Sql.literal(location.replaceFirst("/*$", "/")), FILE_COLUMN, log.actions("add"));
        Sql listed = Sql.of("delta_list_files($1)", version());
        if (count(Sql.of("SELECT count(*) FROM $1 ANTI JOIN ($2) ON data_file = $3", listed, partitions, FILE_COLUMN))
                > 0) {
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

    private static Sql stored(Column column) {
        Sql name = Sql.name(column.name());
        return misleadsFilters(column) ? Sql.of("CASE WHEN $1 IS NOT NULL THEN $1 END", name) : name;
    }

    private static Sql fromLog(Column column) {
        Sql text = Sql.of("nullif(__lakegate_values[$1], '')", Sql.literal(column.physicalName()));
        return switch (column.type()) {
            case "BLOB" -> Sql.of("encode($1)", text);
            case ZONED -> Sql.of("make_timestamptz(epoch_us($1::TIMESTAMP))", text);
            default -> Sql.of("$1::$2", text, Sql.verbatim(column.type()));
        };
    }

    /** A scan of the files by their field ids, if any of them names a column otherwise than the log does. */
    private Optional<Sql> filesById() throws IOException {
        Rows live = connection.query("SELECT data_file, have_deletes FROM delta_list_files($1)", version());
        if (live.isEmpty()) {
            return Optional.empty();
        }
        Sql files = DeltaSegment.list(live.texts());
        Sql misnamed = Sql.of("""
                SELECT count(*) FROM parquet_schema($1) JOIN (
                    SELECT unnest(regexp_extract_all(text, '"delta.columnMapping.id" *: *(\\d+)', 1))::INT AS field_id,
                           unnest(regexp_extract_all(text, '"delta.columnMapping.physicalName" *: *("(?:[^"\\\\]|\\\\.)*")', 1)) AS physical
                    FROM (SELECT arg_max(action, place) ->> 'schemaString' AS text FROM ($2))) USING (field_id)
                WHERE name <> (physical::JSON ->> '$')""", files, log.actions("metaData"));
        if (count(misnamed) == 0) {
            return Optional.empty();
        }
        if (live.stream().anyMatch(file -> file.isTrue(1))
                || columns.stream().anyMatch(column -> column.type().contains("STRUCT("))) {
            throw new IOException(
                    "its files have other column names than its log, and it has structs or deletion vectors");
        }
        Sql schema = Sql.list(
                columns.stream().filter(column -> !column.isPartition()).toList(),
                column -> Sql.of(
                        "$1: {name: $2, type: $3, default_value: NULL}",
                        Sql.number(column.id()),
                        Sql.literal(column.name()),
                        Sql.literal(column.type())));
        Sql options = Sql.of("schema = MAP {$1}, filename = $2, hive_partitioning = false", schema, Sql.literal(FILE));
        return Optional.of(Sql.of("read_parquet($1, $2)", files, options));
    }

    /** The arguments with which the extension's functions read the table at the log's version. */
    private Sql version() {
        return Sql.of("$1, version = $2", Sql.literal(location), Sql.number(log.version()));
    }

    private long count(Sql query) {
        return connection.query(query).number().orElseThrow();
    }
}
