package io.lakegate.worker.sql.builtin.json;

import io.lakegate.worker.sql.rules.RuleBook;

/** The rules for json and jsonb. */
public final class JsonRules {
    private JsonRules() {}

    public static void addTo(RuleBook rules) {
        JsonCasts.addTo(rules);
        Extraction.addTo(rules);
        Inspection.addTo(rules);
        Containment.addTo(rules);
        JsonbOrder.addTo(rules);
        Edits.addTo(rules);
        Builders.addTo(rules);
        Records.addTo(rules);
        PathRules.addTo(rules);
    }
}
