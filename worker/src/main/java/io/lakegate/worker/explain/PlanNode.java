package io.lakegate.worker.explain;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * A step of DuckDB's plan, without the names that only DuckDB and the translator know.
 *
 * @param relation empty unless it reads or writes a table
 * @param estimate of its rows, or -1
 * @param rows how many it gave, under ANALYZE
 */
record PlanNode(
        String type,
        String relation,
        long estimate,
        long rows,
        double millis,
        Map<String, String> details,
        List<PlanNode> children) {

    private static final double ROW_COST = 0.01;
    private static final Map<String, String> TYPES = Map.ofEntries(
            Map.entry("DUCKLAKE_SCAN", "Seq Scan"),
            Map.entry("TABLE_SCAN", "Seq Scan"),
            Map.entry("DUMMY_SCAN", "Result"),
            Map.entry("EMPTY_RESULT", "Result"),
            Map.entry("COLUMN_DATA_SCAN", "Values Scan"),
            Map.entry("ORDER_BY", "Sort"),
            Map.entry("TOP_N", "Top-N Sort"),
            Map.entry("STREAMING_LIMIT", "Limit"),
            Map.entry("HASH_GROUP_BY", "HashAggregate"),
            Map.entry("PERFECT_HASH_GROUP_BY", "HashAggregate"),
            Map.entry("UNGROUPED_AGGREGATE", "Aggregate"),
            Map.entry("UNION", "Append"),
            Map.entry("CTE_SCAN", "CTE Scan"));
    private static final Map<String, String> LABELS = Map.of(
            "Filters", "Filter",
            "Expression", "Filter",
            "Conditions", "Join Cond",
            "Groups", "Group Key",
            "Order By", "Sort Key",
            "Projections", "Output");
    private static final Set<String> UNSHOWN = Set.of(
            "Table",
            "Table Name",
            "Type",
            "Function",
            "Estimated Cardinality",
            "Table Index",
            "CTE Index",
            "Delim Index",
            "Filename(s)");

    private static final Set<String> WITHOUT_VALUES = Set.of("Join Type", "Source", "Total Files Read", "CTE Name");

    /** Steps that only pass rows on, or compute the select list, which PostgreSQL does not show as a step. */
    private static final Set<String> SKIPPED = Set.of("PROJECTION", "EXPLAIN_ANALYZE", "RESULT_COLLECTOR", "");

    /** DuckDB's column numbers, and the functions and aliases of DuckDB's optimiser and of the translator. */
    private static final Pattern INTERNAL =
            Pattern.compile("#\\d|\\b_\\w*[(.]|\\b_[a-z]\\d|lakegate_|\\berror\"?\\(|SQLSTATE ");

    /** The steps at the top of one of DuckDB's. */
    static List<PlanNode> of(JsonNode node) {
        JsonNode inputs = node.isArray() ? node : node.path("children");
        List<PlanNode> children =
                inputs.valueStream().flatMap(child -> of(child).stream()).toList();
        String name = node.path(node.has("name") ? "name" : "operator_name")
                .asString("")
                .strip();
        if (SKIPPED.contains(name)) {
            return children;
        }
        JsonNode facts = node.path("extra_info");
        Map<String, String> details = new LinkedHashMap<>();
        facts.forEachEntry((key, value) -> {
            String text = value.isArray()
                    ? value.valueStream().map(JsonNode::asString).collect(joining(", "))
                    : value.asString("");
            if (!UNSHOWN.contains(key) && !key.startsWith("_") && !text.isBlank()) {
                if (!INTERNAL.matcher(text).find()) {
                    details.put(LABELS.getOrDefault(key, key), unqualified(text).replace('\n', ' '));
                } else if (Set.of("Filters", "Expression", "Conditions").contains(key)) {
                    details.put(LABELS.getOrDefault(key, key), "(computed)");
                }
            }
        });
        String table = facts.path(facts.has("Table") ? "Table" : "Table Name").asString("");
        if (table.startsWith("__copy_")) {
            details.put("Source", "local copy");
            table = table.substring(table.indexOf(".main.") + ".main.".length());
        }
        name = facts.path("Type").asString("").equals("Index Scan") ? "INDEX_SCAN" : name;
        return List.of(new PlanNode(
                INTERNAL.matcher(name.toLowerCase(Locale.ROOT)).find()
                        ? "Catalog Scan"
                        : TYPES.getOrDefault(name, titled(name)),
                INTERNAL.matcher(table).find() ? "" : unqualified(table),
                facts.path("Estimated Cardinality").asLong(-1),
                node.path("operator_cardinality").asLong(0),
                node.path("operator_timing").asDouble(0) * 1000
                        + children.stream().mapToDouble(PlanNode::millis).sum(),
                details,
                children));
    }

    /** DuckDB writes values of rows into its expressions: bounds from its statistics, and the keys that a join has met. */
    PlanNode withoutExpressions() {
        Map<String, String> kept = new LinkedHashMap<>(details);
        kept.keySet().retainAll(WITHOUT_VALUES);
        return new PlanNode(
                type,
                relation,
                estimate,
                rows,
                millis,
                kept,
                children.stream().map(PlanNode::withoutExpressions).toList());
    }

    /** A step that DuckDB has no estimate for is taken to pass its rows on. */
    long expectedRows() {
        if (estimate >= 0 || type.equals("Aggregate")) {
            return Math.max(estimate, 1);
        }
        return children.stream().mapToLong(PlanNode::expectedRows).max().orElse(1);
    }

    /** DuckDB has no costs. This is what PostgreSQL charges for the rows of this step and of those under it. */
    double cost() {
        return expectedRows() * ROW_COST
                + children.stream().mapToDouble(PlanNode::cost).sum();
    }

    private static String unqualified(String text) {
        return text.replace("\"temp\".main.", "").replace("temp.main.", "");
    }

    private static String titled(String name) {
        return Arrays.stream(name.replace("DUCKLAKE_", "").split("_", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(joining(" "));
    }
}
