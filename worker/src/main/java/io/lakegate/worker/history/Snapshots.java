package io.lakegate.worker.history;

import static io.lakegate.config.SqlText.identifier;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Questions to the lake's catalog. Each has a connection of its own, so that it leaves a session's transaction be. */
public final class Snapshots {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+");
    private static final long POSTGRES_EPOCH_MICROS = 946_684_800_000_000L;
    private static final String WHERE_TO_LOOK =
            "The view lakegate.snapshots lists the snapshots that have not expired.";

    /** A table or view, spelled as the lake spells it. */
    public record Relation(String schema, String name, boolean isView) {}

    private final Lake lake;
    private volatile @Nullable String catalogSchema;

    /** A snapshot never changes. The inner key is a name in lower case. */
    private final Cache<Long, Map<String, List<Relation>>> relations =
            Caffeine.newBuilder().maximumSize(8).build();

    public Snapshots(Lake lake) {
        this.lake = lake;
    }

    /** The id of the snapshot that a number or a timestamp stands for. */
    public long resolve(String point, ValueStyle style) {
        String text = point.strip();
        if (!NUMBER.matcher(text).matches()) {
            return atTime(text, style);
        }
        List<List<String>> found = ask(
                "SELECT snapshot_id::VARCHAR FROM {catalog}.ducklake_snapshot WHERE snapshot_id = TRY_CAST(%s AS BIGINT)"
                        .formatted(text));
        if (found.isEmpty()) {
            throw missing("version " + text);
        }
        return Long.parseLong(found.getFirst().getFirst());
    }

    private long atTime(String text, ValueStyle style) {
        long micros = Math.clamp(micros(text, style), -POSTGRES_EPOCH_MICROS, Long.MAX_VALUE / 2);
        List<List<String>> found = ask("""
                SELECT snapshot_id::VARCHAR, (next = snapshot_id + 1 OR next IS NULL OR micros = %1$d)::VARCHAR
                FROM (SELECT snapshot_id, epoch_us(snapshot_time::TIMESTAMPTZ) AS micros,
                             lead(snapshot_id) OVER (ORDER BY snapshot_id) AS next
                      FROM {catalog}.ducklake_snapshot)
                WHERE micros <= %1$d ORDER BY snapshot_id DESC LIMIT 1""".formatted(micros + POSTGRES_EPOCH_MICROS));
        if (found.isEmpty()) {
            throw missing("timestamp " + text);
        }
        if (found.getFirst().getLast().equals("false")) {
            throw missing("timestamp " + text)
                    .withDetail("Snapshot %s is older, and the one after it has expired."
                            .formatted(found.getFirst().getFirst()));
        }
        return Long.parseLong(found.getFirst().getFirst());
    }

    private static long micros(String text, ValueStyle style) {
        byte[] bytes = text.getBytes(UTF_8);
        try {
            return ((Datum.Timestamp) TextInput.parse(PgType.of(BaseType.TIMESTAMPTZ), bytes, 0, bytes.length, style))
                    .micros();
        } catch (SqlException e) {
            throw new SqlException(
                            SqlState.INVALID_PARAMETER_VALUE,
                            "\"%s\" is neither a snapshot id nor a timestamp".formatted(text),
                            e)
                    .withHint(WHERE_TO_LOOK);
        }
    }

    public static SqlException missing(String point) {
        return new SqlException(SqlState.INVALID_PARAMETER_VALUE, "no snapshot found at " + point)
                .withHint(WHERE_TO_LOOK);
    }

    /** What a name meant at a snapshot, in the first of these schemas that had it. */
    public Optional<Relation> find(long snapshot, List<String> schemas, String name) {
        List<Relation> named = relations.get(snapshot, this::load).getOrDefault(Lexer.fold(name), List.of());
        return schemas.stream()
                .flatMap(schema ->
                        named.stream().filter(relation -> relation.schema().equalsIgnoreCase(schema)))
                .findFirst();
    }

    private Map<String, List<Relation>> load(long snapshot) {
        return ask("""
                SELECT s.schema_name, r.name, r.kind
                FROM (SELECT schema_id, table_name AS name, 'table' AS kind FROM {catalog}.ducklake_table t WHERE %s
                      UNION ALL SELECT schema_id, view_name, 'view' FROM {catalog}.ducklake_view v WHERE %s) r
                JOIN {catalog}.ducklake_schema s ON s.schema_id = r.schema_id AND %s""".formatted(live("t", snapshot), live("v", snapshot), live("s", snapshot))).stream()
                .map(row -> new Relation(row.get(0), row.get(1), row.get(2).equals("view")))
                .collect(Collectors.groupingBy(relation -> Lexer.fold(relation.name())));
    }

    /** The names of the lake's macros today, in lower case. */
    public Set<String> macros() {
        return names("SELECT macro_name FROM {catalog}.ducklake_macro WHERE end_snapshot IS NULL");
    }

    /** The names that a view has at some snapshot, in lower case. */
    Set<String> viewsEver() {
        return names("SELECT DISTINCT view_name FROM {catalog}.ducklake_view");
    }

    private Set<String> names(String query) {
        return ask(query).stream().map(row -> Lexer.fold(row.getFirst())).collect(Collectors.toSet());
    }

    /** The condition under which a row of the catalog, under this alias, belongs to a snapshot. */
    public static String live(String alias, long snapshot) {
        return "%1$s.begin_snapshot <= %2$d AND (%1$s.end_snapshot IS NULL OR %1$s.end_snapshot > %2$d)"
                .formatted(alias, snapshot);
    }

    /** Puts the name of the catalog's schema into SQL of our own, which must hold no text of a user's yet. */
    String inCatalog(String sql) {
        return sql.replace("{catalog}", catalogSchema());
    }

    private String catalogSchema() {
        String name = catalogSchema;
        if (name == null) {
            try (Connection connection = lake.database().connect()) {
                String schema = connection
                        .rows(
                                "SELECT options['metadata_schema'] FROM duckdb_databases() WHERE database_name = $1",
                                alias())
                        .getFirst()
                        .getFirst();
                name = identifier("__ducklake_metadata_" + alias()) + "."
                        + identifier(Objects.requireNonNullElse(schema, "main"));
            }
            catalogSchema = name;
        }
        return name;
    }

    public String alias() {
        return lake.alias();
    }

    /** Runs a query of text columns without NULLs, in which {catalog} stands for the catalog's schema. */
    public List<List<String>> ask(String sql, String... parameters) {
        return run(inCatalog(sql), parameters);
    }

    /** The same, for a query in which {@code %s} stands for SQL that may hold a user's text. */
    List<List<String>> askAbout(String sql, String subject) {
        String[] parts = sql.split("%s", -1);
        return run(inCatalog(parts[0]) + subject + inCatalog(parts[1]));
    }

    private List<List<String>> run(String sql, String... parameters) {
        try (Connection connection = lake.database().connect()) {
            return connection.rows(sql, parameters).stream()
                    .map(row -> row.stream().map(cell -> requireNonNull(cell)).toList())
                    .toList();
        }
    }
}
