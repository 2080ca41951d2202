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
    private static final int VERSION = 1;

    /** DuckLake replaces the lake's alias before a dot, and its own {PLACEHOLDERS}, even inside a view's strings. */
    private static final Pattern REPLACED = Pattern.compile("\\.|\\{(?=[A-Z])");

    /** The components of {@link Constraint}, {@link Traits} and the other parts are stored under their own names. */
    private static final JsonMapper PARTS = JsonMapper.builder()
            .changeDefaultPropertyInclusion(included -> included.withValueInclusion(JsonInclude.Include.NON_NULL))
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    private static final Declarations DAMAGED = Declarations.unreadable("is damaged");

    private RecordFormat() {}

    static Declarations parse(String viewSql) {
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
                return Declarations.unreadable(
                        "has version %d, and this Lakegate reads %d".formatted(version, VERSION));
            }
            return version == VERSION
                            && root.path("columns").isArray()
                            && !root.path("constraints").isValueNode()
                    ? read(root)
                    : DAMAGED;
        } catch (JacksonException | IllegalArgumentException e) {
            return DAMAGED;
        }
    }

    private static Declarations read(JsonNode root) {
        Map<String, Column> columns = new LinkedHashMap<>();
        for (JsonNode column : root.path("columns")) {
            Optional<SqlType> scalar = column.has("enum")
                    ? Optional.of(SqlType.of(PARTS.treeToValue(column.get("enum"), PgType.Enumeration.class)))
                    : SqlType.named(column.path("type").asString(""));
            SqlType type = scalar.map(
                            named -> named.withModifier(column.path("modifier").asInt(-1))
                                    .withDimensions(column.path("dimensions").asInt(0)))
                    .orElse(null);
            columns.put(
                    column.path("name").asString(""),
                    new Column(
                            type,
                            text(column, "default"),
                            text(column, "comment"),
                            Identity.valueOf(column.path("identity").asString("NONE")),
                            column.path("notNull").asBoolean(false),
                            column.has("generation")
                                    ? PARTS.treeToValue(column.get("generation"), Generation.class)
                                    : null,
                            column.path("domain").asLong(0)));
        }
        List<Name> uses = new ArrayList<>();
        root.path("uses")
                .forEach(used -> uses.add(new Name(
                        used.path("schema").asString(""), used.path("name").asString(""))));
        List<Constraint> constraints = new ArrayList<>();
        for (JsonNode entry : root.path("constraints")) {
            if (!Stream.of("name", "kind", "parts", "columns", "status").allMatch(entry::hasNonNull)) {
                return DAMAGED;
            }
            constraints.add(PARTS.treeToValue(entry, Constraint.class));
        }
        return new Declarations(
                columns,
                text(root, "query"),
                uses,
                text(root, "comment"),
                constraints,
                root.has("traits") ? PARTS.treeToValue(root.get("traits"), Traits.class) : Traits.PLAIN,
                root.has("sequence") ? PARTS.treeToValue(root.get("sequence"), Sequence.class) : null,
                root.has("userType") ? PARTS.treeToValue(root.get("userType"), UserType.class) : null,
                null);
    }

    private static @Nullable String text(JsonNode object, String key) {
        return object.has(key) ? object.path(key).asString() : null;
    }

    static Sql toSql(Declarations declared) {
        ObjectNode root = JsonMapper.shared().createObjectNode().put("version", VERSION);
        ArrayNode list = root.putArray("columns");
        declared.columns().forEach((name, column) -> {
            ObjectNode entry = list.addObject().put("name", name);
            Optional.ofNullable(column.type())
                    .ifPresent(type -> entry.put("type", type.element().name())
                            .put("modifier", type.modifier())
                            .put("dimensions", type.dimensions()));
            Optional.ofNullable(column.defaultText()).ifPresent(text -> entry.put("default", text));
            Optional.ofNullable(column.comment()).ifPresent(text -> entry.put("comment", text));
            if (column.identity() != Identity.NONE) {
                entry.put("identity", column.identity().name());
            }
            Optional.ofNullable(column.type())
                    .map(type -> type.onWire().enumeration())
                    .ifPresent(type -> entry.set("enum", PARTS.valueToTree(type)));
            Optional.ofNullable(column.generation()).ifPresent(how -> entry.set("generation", PARTS.valueToTree(how)));
            if (column.domain() != 0) {
                entry.put("domain", column.domain());
            }
            if (column.notNull()) {
                entry.put("notNull", true);
            }
        });
        Optional.ofNullable(declared.query()).ifPresent(text -> root.put("query", text));
        Optional.ofNullable(declared.comment()).ifPresent(text -> root.put("comment", text));
        declared.uses().forEach(used -> root.withArray("uses").add(PARTS.<JsonNode>valueToTree(used)));
        declared.constraints().forEach(entry -> root.withArray("constraints").add(PARTS.<JsonNode>valueToTree(entry)));
        if (!declared.traits().equals(Traits.PLAIN)) {
            root.set("traits", PARTS.valueToTree(declared.traits()));
        }
        Optional.ofNullable(declared.sequence()).ifPresent(options -> root.set("sequence", PARTS.valueToTree(options)));
        Optional.ofNullable(declared.userType()).ifPresent(type -> root.set("userType", PARTS.valueToTree(type)));
        String json = REPLACED.matcher(root.toString())
                .replaceAll(found -> found.group().equals(".") ? "\\\\u002e" : "\\\\u007b");
        return Sql.of("SELECT $1 AS declarations", Sql.literal(json));
    }
}
