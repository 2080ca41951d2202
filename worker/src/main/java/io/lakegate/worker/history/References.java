package io.lakegate.worker.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The tables and functions that a statement names, as DuckDB's own parser sees them. */
final class References {
    private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .build())
            .build());

    /**
     * @param qualifiers the catalog and schema as far as they are written, in lower case
     * @param offset where the name starts in the statement's text
     */
    record Table(List<String> qualifiers, String name, boolean hasAlias, boolean hasOwnPoint, int offset) {}

    /** The parser copies some subqueries, so one place can turn up twice. */
    private final Map<Integer, Table> tables = new TreeMap<>();

    private final Set<String> commonTables = new HashSet<>();
    final Set<String> functions = new TreeSet<>();
    final Set<String> tableFunctions = new TreeSet<>();
    private final MappedSql query;
    private final byte[] bytes;

    private References(MappedSql query) {
        this.query = query;
        bytes = query.text().getBytes(UTF_8);
    }

    /** Empty if DuckDB does not take the text for a plain query. */
    static Optional<References> in(MappedSql query, Connection connection) {
        JsonNode tree = JSON.readTree(connection
                .query("SELECT system.main.json_serialize_sql($1::VARCHAR)::VARCHAR", Sql.literal(query.text()))
                .text()
                .orElseThrow());
        if (tree.path("error").asBoolean()) {
            return Optional.empty();
        }
        References found = new References(query);
        found.visit(tree);
        return Optional.of(found);
    }

    private void visit(JsonNode node) {
        switch (text(node, "type")) {
            case "BASE_TABLE" -> add(node);
            case "TABLE_FUNCTION" -> tableFunctions.add(Lexer.fold(text(node.path("function"), "function_name")));
            default -> {}
        }
        if (node.has("function_name")) {
            functions.add(Lexer.fold(text(node, "function_name")));
        }
        if (node.has("cte_name")) {
            commonTables.add(Lexer.fold(text(node, "cte_name")));
        }
        node.path("cte_map").path("map").forEach(entry -> commonTables.add(Lexer.fold(text(entry, "key"))));
        node.forEach(this::visit);
    }

    private void add(JsonNode table) {
        JsonNode location = table.path("query_location");
        int before = location.canConvertToInt() ? Math.min(location.asInt(), bytes.length) : 0;
        int offset = query.origin(new String(bytes, 0, before, UTF_8).length()).orElseThrow();
        List<String> qualifiers = Stream.of(text(table, "catalog_name"), text(table, "schema_name"))
                .filter(part -> !part.isEmpty())
                .map(Lexer::fold)
                .toList();
        boolean hasAlias = !text(table, "alias").isEmpty();
        String name = text(table, "table_name");
        tables.put(offset, new Table(qualifiers, name, hasAlias, table.hasNonNull("at_clause"), offset));
    }

    private static String text(JsonNode node, String field) {
        return node.path(field).isString() ? node.path(field).stringValue() : "";
    }

    /** In the order of the text. */
    Collection<Table> tables() {
        return tables.values();
    }

    /** Whether some WITH clause of the statement has this name, in scope or not. */
    boolean mayBeCommonTable(Table table) {
        return table.qualifiers().isEmpty() && commonTables.contains(Lexer.fold(table.name()));
    }
}
