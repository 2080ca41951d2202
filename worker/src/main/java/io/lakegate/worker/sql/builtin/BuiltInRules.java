package io.lakegate.worker.sql.builtin;

import io.lakegate.worker.sql.builtin.array.ArrayRules;
import io.lakegate.worker.sql.builtin.json.JsonRules;
import io.lakegate.worker.sql.builtin.number.NumberRules;
import io.lakegate.worker.sql.builtin.system.SystemRules;
import io.lakegate.worker.sql.builtin.text.TextRules;
import io.lakegate.worker.sql.builtin.time.TimeRules;
import io.lakegate.worker.sql.rules.RuleBook;

/** Every rule. A function or operator of PostgreSQL's that has none here is refused with 0A000. */
public final class BuiltInRules {
    public static final RuleBook RULES = new RuleBook();

    static {
        Comparisons.addTo(RULES);
        OpaqueRules.addTo(RULES);
        TextCasts.addTo(RULES);
        SystemRules.addTo(RULES);
        Aggregates.addTo(RULES);
        Statistics.addTo(RULES);
        ArrayRules.addTo(RULES);
        WindowFunctions.addTo(RULES);
        NumberRules.addTo(RULES);
        TimeRules.addTo(RULES);
        JsonRules.addTo(RULES);
        TextRules.addTo(RULES);
    }

    private BuiltInRules() {}
}
