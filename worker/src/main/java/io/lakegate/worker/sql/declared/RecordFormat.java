package io.lakegate.worker.sql.declared;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.declared.Declarations.Column;
import io.lakegate.worker.sql.declared.Declarations.Name;
import io.lakegate.worker.sql.declared.Declarations.Traits;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The stored form of {@link Declarations}: a query that selects one JSON literal. */
final class RecordFormat {
    /** A reader skips keys that it does not know, so only a change of meaning needs a new version. */
    private static final int VERSION = 3;

    /** The first version's readers would take an interval for text, and round what they write to a plain numeric. */
    private static final int EXACT_VALUES_VERSION = 2;

    /** A record keeps this version unless it needs the next, so that an older release can go on using its relation. */
    private static final int FIRST_VERSION = 1;

    /** DuckLake replaces the lake's alias before a dot, and its own {PLACEHOLDERS}, even inside a view's strings. */
    private static final Pattern REPLACED = Pattern.compile("\\.|\\{(?=[A-Z])");

    /** The components of {@link Constraint}, {@link Traits} and the other parts are stored under their own names. */
    private static final JsonMapper PARTS = JsonMapper.builder()
            .changeDefaultPropertyInclusion(included -> included.withValueInclusion(JsonInclude.Include.NON_NULL))
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    /** A release that did not enforce foreign keys called them validated too, and neither writes nor keeps this key. */
    private static final String ROWS_CHECKED = "rowsChecked";

    private static final Declarations DAMAGED = Declarations.empty("is damaged");

    private RecordFormat() {}

    /** If the policies cannot be read, they show no row. */
    static Declarations parse(String viewSql) {
        Declarations declared = parseWhole(viewSql);
        return declared.fault() != null && Declarations.mayHaveRowSecurity(viewSql)
                ? declared.withAccess(Access.NONE.withRows(new RowSecurity(true, true, List.of())))
                : declared;
    }

    private static Declarations parseWhole(String viewSql) {
        int start = viewSql.lastIndexOf(" '{\"version\":", viewSql.indexOf("\"version\":"));
        int end = viewSql.lastIndexOf("}'");
        if (start < 0 || end < start) {
            return DAMAGED;
        }
        try {
            JsonNode root = JsonMapper.shared()
                    .readTree(viewSql.substring(start + 2, end + 1).replace("''", "'"));
            int version = root.path("version").asInt(0);
            if (version > VERSION) {
                return Declarations.empty("has version %d, and this Lakegate reads %d".formatted(version, VERSION));
            }
            boolean shaped =
                    root.path("columns").isArray() && !root.path("constraints").isValueNode();
            return version >= FIRST_VERSION && shaped ? read(root) : DAMAGED;
        } catch (JacksonException | IllegalArgumentException e) {
            return DAMAGED;
        }
    }

    private static Declarations read(JsonNode root) {
        Map<String, Column> columns = new LinkedHashMap<>();
        for (JsonNode column : root.path("columns")) {
            columns.put(column.path("name").asString(""), column(column));
        }
        List<Name> uses = new ArrayList<>();
        for (JsonNode used : root.path("uses")) {
            uses.add(
                    new Name(used.path("schema").asString(""), used.path("name").asString("")));
        }
        List<Constraint> constraints = new ArrayList<>();
        for (JsonNode entry : root.path("constraints")) {
            if (!Stream.of("name", "kind", "parts", "columns", "status").allMatch(entry::hasNonNull)) {
                return DAMAGED;
            }
            Constraint constraint = PARTS.treeToValue(entry, Constraint.class);
            boolean unchecked =
                    constraint.reference() != null && !entry.path(ROWS_CHECKED).asBoolean(false);
            constraints.add(unchecked ? constraint.with(constraint.status().asNotValid()) : constraint);
        }
        return new Declarations(
                columns,
                text(root, "query"),
                uses,
                text(root, "comment"),
                constraints,
                root.has("traits") ? PARTS.treeToValue(root.get("traits"), Traits.class) : Traits.PLAIN,
                part(root, "sequence", Sequence.class),
                part(root, "userType", UserType.class),
                root.has("access") ? PARTS.treeToValue(root.get("access"), Access.class) : Access.NONE,
                null);
    }

    private static Column column(JsonNode column) {
        Optional<SqlType> scalar = column.has("enum")
                ? Optional.of(SqlType.of(PARTS.treeToValue(column.get("enum"), PgType.Enumeration.class)))
                : SqlType.named(column.path("type").asString(""));
        return new Column(
                scalar.map(type -> held(type, column))
                        .map(type -> type.withModifier(column.path("modifier").asInt(-1)))
                        .map(type ->
                                type.withDimensions(column.path("dimensions").asInt(0)))
                        .orElse(null),
                text(column, "default"),
                text(column, "comment"),
                Identity.valueOf(column.path("identity").asString("NONE")),
                column.path("notNull").asBoolean(false),
                part(column, "generation", Generation.class),
                column.path("domain").asLong(0));
    }

    private static SqlType held(SqlType type, JsonNode column) {
        if (column.has("scale")) {
            return SqlType.numeric(
                    column.path("scale").asInt(0), column.path("scaleVaries").asBoolean(true));
        }
        return column.path("asText").asBoolean(false) ? type.inLake() : type;
    }

    /** An older reader would drop policies and a view's options, and so open what they close. */
    private static int version(Declarations declared) {
        if (declared.access().rowSecurity() != null
                || !declared.access().viewOptions().isEmpty()) {
            return VERSION;
        }
        boolean keepsRows = declared.query() == null || declared.traits().materialized();
        boolean isNewer = declared.columns().values().stream()
                .flatMap(column -> Stream.ofNullable(column.type()))
                .anyMatch(type -> type.isHeldAsText() || type.isPlainNumeric());
        return keepsRows && isNewer ? EXACT_VALUES_VERSION : FIRST_VERSION;
    }

    private static <T> @Nullable T part(JsonNode object, String key, Class<T> type) {
        return object.has(key) ? PARTS.treeToValue(object.get(key), type) : null;
    }

    /** Null is left out. */
    private static void put(ObjectNode object, String key, @Nullable Object value) {
        if (value != null) {
            object.set(key, PARTS.valueToTree(value));
        }
    }

    private static @Nullable String text(JsonNode object, String key) {
        return object.has(key) ? object.path(key).asString() : null;
    }

    static Sql toSql(Declarations declared) {
        ObjectNode root = JsonMapper.shared().createObjectNode().put("version", version(declared));
        ArrayNode list = root.putArray("columns");
        declared.columns().forEach((name, column) -> {
            ObjectNode entry = list.addObject().put("name", name);
            SqlType type = column.type();
            if (type != null) {
                entry.put("type", type.element().name());
                entry.put("modifier", type.modifier()).put("dimensions", type.dimensions());
                put(entry, "asText", type.isHeldAsText() ? true : null);
                if (type.isPlainNumeric()) {
                    entry.put("scale", type.scale()).put("scaleVaries", type.scaleVaries());
                }
            }
            put(entry, "default", column.defaultText());
            put(entry, "comment", column.comment());
            put(entry, "identity", column.identity() == Identity.NONE ? null : column.identity());
            put(entry, "enum", type == null ? null : type.onWire().enumeration());
            put(entry, "generation", column.generation());
            put(entry, "domain", column.domain() == 0 ? null : column.domain());
            put(entry, "notNull", column.notNull() ? true : null);
        });
        put(root, "query", declared.query());
        put(root, "comment", declared.comment());
        declared.uses().forEach(used -> root.withArray("uses").add(PARTS.<JsonNode>valueToTree(used)));
        for (Constraint constraint : declared.constraints()) {
            ObjectNode entry = PARTS.valueToTree(constraint);
            if (constraint.reference() != null && constraint.status().validated()) {
                entry.put(ROWS_CHECKED, true);
            }
            root.withArray("constraints").add(entry);
        }
        put(root, "traits", declared.traits().equals(Traits.PLAIN) ? null : declared.traits());
        put(root, "sequence", declared.sequence());
        put(root, "userType", declared.userType());
        put(root, "access", declared.access().equals(Access.NONE) ? null : declared.access());
        String json = REPLACED.matcher(root.toString())
                .replaceAll(found -> found.group().equals(".") ? "\\\\u002e" : "\\\\u007b");
        return Sql.of("SELECT $1 AS declarations", Sql.literal(json));
    }
}
