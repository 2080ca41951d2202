package io.lakegate.worker.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the lake's snapshots, and what a name meant at one. It leaves a session's transaction alone. */
public final class Snapshots {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+");
    private static final long POSTGRES_EPOCH_MICROS = 946_684_800_000_000L;
    private static final String WHERE_TO_LOOK =
            "The view lakegate.snapshots lists the snapshots that have not expired.";

    /** A table or view, spelled as the lake spells it. */
    public record Relation(String schema, String name, boolean isView) {}

    private final Metadata metadata;

    /** A snapshot never changes. The inner key is a name in lower case. */
    private final Cache<Long, Map<String, List<Relation>>> relations =
            Caffeine.newBuilder().maximumSize(8).build();

    public Snapshots(Metadata metadata) {
        this.metadata = metadata;
    }

    Metadata metadata() {
        return metadata;
    }

    /** The id of the snapshot that a number or a timestamp stands for. */
    public long resolve(String point, ValueStyle style) {
        String text = point.strip();
        if (!NUMBER.matcher(text).matches()) {
            return atTime(text, style);
        }
        Sql id = Sql.of("TRY_CAST($1 AS BIGINT)", Sql.literal(text));
        Rows found = metadata.query("SELECT snapshot_id FROM {snapshot} WHERE snapshot_id = $1", id);
        return found.number().orElseThrow(() -> missing("version " + text));
    }

    private long atTime(String text, ValueStyle style) {
        long micros = Math.clamp(micros(text, style), -POSTGRES_EPOCH_MICROS, Long.MAX_VALUE / 2);
        Row found = metadata.query("""
                SELECT snapshot_id, next = snapshot_id + 1 OR next IS NULL OR micros = $1
                FROM (SELECT snapshot_id, epoch_us(snapshot_time::TIMESTAMPTZ) AS micros,
                             lead(snapshot_id) OVER (ORDER BY snapshot_id) AS next
                      FROM {snapshot})
                WHERE micros <= $1 ORDER BY snapshot_id DESC LIMIT 1""", Sql.number(micros + POSTGRES_EPOCH_MICROS)).stream()
                .findFirst()
                .orElseThrow(() -> missing("timestamp " + text));
        if (!found.isTrue(1)) {
            throw missing("timestamp " + text)
                    .withDetail("Snapshot %d is older, and the one after it has expired.".formatted(found.number(0)));
        }
        return found.number(0);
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
        return SqlException.invalidParameter("no snapshot found at " + point).withHint(WHERE_TO_LOOK);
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
        return metadata.query("""
                SELECT s.schema_name, r.name, r.is_view
                FROM (SELECT schema_id, table_name AS name, false AS is_view FROM {table} r WHERE $1
                      UNION ALL SELECT schema_id, view_name, true FROM {view} r WHERE $1) r
                JOIN {schema} s ON s.schema_id = r.schema_id AND $2""", Metadata.liveAt("r", snapshot), Metadata.liveAt("s", snapshot)).stream()
                .map(row -> new Relation(row.text(0), row.text(1), row.isTrue(2)))
                .collect(Collectors.groupingBy(relation -> Lexer.fold(relation.name())));
    }

    /** The names of the lake's macros today, in lower case. */
    public Set<String> macros() {
        return folded(metadata.query("SELECT macro_name FROM {macro} WHERE end_snapshot IS NULL"));
    }

    /** The names that a view has at some snapshot, in lower case. */
    Set<String> viewsEver() {
        return folded(metadata.query("SELECT DISTINCT view_name FROM {view}"));
    }

    private static Set<String> folded(Rows names) {
        return names.texts().stream().map(Lexer::fold).collect(Collectors.toSet());
    }

    public String alias() {
        return metadata.alias();
    }
}
