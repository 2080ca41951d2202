package io.lakegate.worker.sql.declared;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What DuckLake cannot store of one table, view or schema.
 *
 * <p>It is kept as a JSON literal in a view of its own: {@link #viewName} in the lake's schema {@link #SCHEMA}, or
 * {@link #TEMPORARY_PREFIX} and the name among a session's temporary views. So it commits and rolls back with the DDL,
 * and transactions on different tables never meet. Lakegate writes it again with every change to its object. Whatever
 * began in a later snapshot than the record is therefore the work of a plain DuckDB, and the record does not speak for
 * it: not at all if that is the table or view, and not for the column if it is a column.
 *
 * @param columns by name, only those with something to remember
 * @param query a view's, as the client wrote it
 * @param uses the relations that a view's query names
 * @param comment a schema's
 */
public record Declarations(
        Map<String, Column> columns,
        @Nullable String query,
        List<Name> uses,
        @Nullable String comment) {
    public static final String SCHEMA = "_lakegate";
    public static final String TEMPORARY_PREFIX = SCHEMA + ".";
    public static final Declarations NONE = new Declarations(Map.of(), null, List.of(), null);

    /** A reader skips keys that it does not know, so only a change of meaning needs a new version. */
    private static final int VERSION = 1;

    /** DuckLake replaces the lake's alias before a dot, and its own {PLACEHOLDERS}, even inside a view's strings. */
    private static final Pattern REPLACED = Pattern.compile("\\.|\\{(?=[A-Z])");

    /**
     * @param type null if DuckDB's type says it all
     * @param defaultText the default in PostgreSQL's SQL, as pg_get_expr shows it
     * @param comment that of a view's column
     */
    public record Column(
            @Nullable SqlType type,
            @Nullable String defaultText,
            @Nullable String comment) {
        public static final Column NONE = new Column(null, null, null);

        /** Defaults that DuckLake holds just as PostgreSQL shows them. */
        private static final Pattern PLAIN = Pattern.compile("\\d+|true|false|'(?!NULL')[^']*'::text");

        /** Keeps only what DuckLake's own metadata would not tell. */
        public static Column of(SqlType type, @Nullable String defaultText, @Nullable String comment) {
            boolean plain = defaultText == null || PLAIN.matcher(defaultText).matches();
            return new Column(isLost(type) ? type : null, plain ? null : defaultText, comment);
        }

        private static boolean isLost(SqlType type) {
            int modifier = type.modifier();
            return switch (type.base()) {
                case UNKNOWN, RECORD -> false;
                // The widest decimal with 18 digits after the point stands for a bare numeric.
                case NUMERIC ->
                    modifier != PgType.NO_MODIFIER
                            && (type.engineName().startsWith(SqlType.NUMERIC.engineName())
                                    || (modifier - 4) >> 16 > SqlType.MAX_DIGITS);
                case BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8, BYTEA, TEXT, JSON, UUID, DATE -> false;
                case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL -> modifier != PgType.NO_MODIFIER;
                default -> true;
            };
        }
    }

    public record Name(String schema, String name) {}

    /** A schema's own record. */
    public static String viewName(String schema) {
        return schema.replace("%", "%25").replace(".", "%2E");
    }

    public static String viewName(String schema, String relation) {
        return viewName(schema) + "." + relation;
    }

    /** Reads a record's query, or its whole CREATE VIEW. What is no record of this version declares nothing. */
    public static Declarations parse(String viewSql) {
        int start = viewSql.lastIndexOf(" '{\"version\":", viewSql.indexOf("\"version\":"));
        int end = viewSql.lastIndexOf("}'");
        if (start < 0 || end < start) {
            return NONE;
        }
        try {
            JsonNode root = JsonMapper.shared()
                    .readTree(viewSql.substring(start + 2, end + 1).replace("''", "'"));
            return root.path("version").asInt(0) == VERSION ? read(root) : NONE;
        } catch (JacksonException e) {
            return NONE;
        }
    }

    private static Declarations read(JsonNode root) {
        Map<String, Column> columns = new LinkedHashMap<>();
        for (JsonNode column : root.path("columns")) {
            SqlType type = SqlType.named(column.path("type").asString(""))
                    .map(named -> named.withModifier(column.path("modifier").asInt(-1))
                            .withDimensions(column.path("dimensions").asInt(0)))
                    .orElse(null);
            columns.put(
                    column.path("name").asString(""),
                    new Column(type, text(column, "default"), text(column, "comment")));
        }
        List<Name> uses = new ArrayList<>();
        root.path("uses")
                .forEach(used -> uses.add(new Name(
                        used.path("schema").asString(""), used.path("name").asString(""))));
        return new Declarations(columns, text(root, "query"), uses, text(root, "comment"));
    }

    private static @Nullable String text(JsonNode object, String key) {
        return object.has(key) ? object.path(key).asString() : null;
    }

    /** The query of the view that keeps this record. */
    public String toSql() {
        ObjectNode root = JsonMapper.shared().createObjectNode().put("version", VERSION);
        ArrayNode list = root.putArray("columns");
        columns.forEach((name, column) -> {
            ObjectNode entry = list.addObject().put("name", name);
            Optional.ofNullable(column.type())
                    .ifPresent(type -> entry.put("type", type.element().name())
                            .put("modifier", type.modifier())
                            .put("dimensions", type.dimensions()));
            Optional.ofNullable(column.defaultText()).ifPresent(text -> entry.put("default", text));
            Optional.ofNullable(column.comment()).ifPresent(text -> entry.put("comment", text));
        });
        Optional.ofNullable(query).ifPresent(text -> root.put("query", text));
        Optional.ofNullable(comment).ifPresent(text -> root.put("comment", text));
        uses.forEach(used ->
                root.withArray("uses").addObject().put("schema", used.schema()).put("name", used.name()));
        String json = REPLACED.matcher(root.toString())
                .replaceAll(found -> found.group().equals(".") ? "\\\\u002e" : "\\\\u007b");
        return "SELECT " + SqlText.literal(json) + " AS declarations";
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    public Column column(String name) {
        return columns.getOrDefault(name, Column.NONE);
    }

    /** The column's type for clients, given what DuckDB's type alone would make it. */
    public SqlType typeOf(String column, SqlType stored) {
        SqlType declared = column(column).type();
        return declared != null && declared.engineName().equals(stored.engineName()) ? declared : stored;
    }

    /** Only the columns that pass, such as those that a plain DuckDB has not altered since. */
    public Declarations retaining(Predicate<String> column) {
        Map<String, Column> kept = new LinkedHashMap<>(columns);
        kept.keySet().removeIf(column.negate());
        return new Declarations(kept, query, uses, comment);
    }

    public Declarations with(String name, Column column) {
        Map<String, Column> changed = new LinkedHashMap<>(columns);
        changed.put(name, column);
        changed.values().remove(Column.NONE);
        return new Declarations(changed, query, uses, comment);
    }
}
