package io.lakegate.worker.explain;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The rows of EXPLAIN: one for each line of text, or one of JSON or XML. */
public final class PlanReport {
    private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .build())
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .build())
            .build());

    private final ExplainOptions options;
    private final List<String> rows = new ArrayList<>();

    private PlanReport(ExplainOptions options) {
        this.options = options;
    }

    /**
     * From DuckDB's plan as JSON, and the time that it took to get.
     *
     * @param isRestricted whether there may be rows or columns that the user must not see
     */
    public static List<String> rows(String plan, ExplainOptions options, double millis, boolean isRestricted) {
        List<PlanNode> tops = PlanNode.of(JSON.readTree(plan));
        PlanNode top = tops.size() == 1 ? tops.getFirst() : new PlanNode("Result", "", -1, 0, 0, Map.of(), tops);
        top = isRestricted ? top.withoutExpressions() : top;
        PlanReport report = new PlanReport(options);
        String time = options.analyze() ? "Execution Time" : "Planning Time";
        if (options.layout() != ExplainOptions.Layout.TEXT) {
            ArrayNode all = JSON.createArrayNode();
            ObjectNode only = all.addObject();
            report.fill(only.putObject("Plan"), top);
            if (options.summary()) {
                only.put(time, rounded(millis));
            }
            return List.of(options.layout() == ExplainOptions.Layout.JSON ? all.toPrettyString() : xml(only));
        }
        report.print(top, "", "  ");
        if (options.summary()) {
            report.rows.add(String.format(Locale.ROOT, "%s: %.3f ms", time, millis));
        }
        return report.rows;
    }

    private static String xml(JsonNode query) {
        StringBuilder out = new StringBuilder("<explain xmlns=\"http://www.postgresql.org/2009/explain\">\n");
        element(out, "Query", query, "  ");
        return out.append("</explain>").toString();
    }

    private static void element(StringBuilder out, String label, JsonNode value, String indent) {
        String tag = label.replaceAll("[^\\w.-]", "-");
        out.append(indent).append('<').append(tag).append('>');
        if (value.isValueNode()) {
            out.append(
                    value.asString().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
        } else {
            out.append('\n');
            if (value.isArray()) {
                value.forEach(plan -> element(out, "Plan", plan, indent + "  "));
            } else {
                value.forEachEntry((key, child) -> element(out, key, child, indent + "  "));
            }
            out.append(indent);
        }
        out.append("</").append(tag).append(">\n");
    }

    private static double rounded(double millis) {
        return Math.round(millis * 1000) / 1000.0;
    }

    private Map<String, String> shownDetails(PlanNode node) {
        Map<String, String> shown = new LinkedHashMap<>(node.details());
        shown.keySet().removeIf(label -> label.equals("Output") && !options.verbose());
        return shown;
    }

    private void print(PlanNode node, String lead, String indent) {
        StringBuilder line = new StringBuilder(lead + node.type());
        if (!node.relation().isEmpty()) {
            line.append(" on ").append(node.relation());
        }
        if (options.costs()) {
            line.append(String.format(
                    Locale.ROOT, "  (cost=0.00..%.2f rows=%d width=0)", node.cost(), node.expectedRows()));
        }
        if (options.analyze()) {
            String time = options.timing() ? String.format(Locale.ROOT, "time=%.3f ", node.millis()) : "";
            line.append(" (actual %srows=%d loops=1)".formatted(time, node.rows()));
        }
        rows.add(line.toString());
        shownDetails(node).forEach((label, text) -> rows.add(indent + label + ": " + text));
        node.children().forEach(child -> print(child, indent + "->  ", indent + "      "));
    }

    private void fill(ObjectNode out, PlanNode node) {
        out.put("Node Type", node.type());
        if (!node.relation().isEmpty()) {
            out.put("Relation Name", node.relation());
        }
        if (options.costs()) {
            out.put("Startup Cost", 0.0).put("Total Cost", rounded(node.cost()));
            out.put("Plan Rows", node.expectedRows()).put("Plan Width", 0);
        }
        if (options.timing()) {
            out.put("Actual Total Time", rounded(node.millis()));
        }
        if (options.analyze()) {
            out.put("Actual Rows", node.rows()).put("Actual Loops", 1);
        }
        shownDetails(node).forEach(out::put);
        node.children().forEach(child -> fill(out.withArray("Plans").addObject(), child));
    }
}
