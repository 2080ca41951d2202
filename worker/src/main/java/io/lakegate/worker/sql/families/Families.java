package io.lakegate.worker.sql.families;

import io.lakegate.worker.sql.families.array.ArrayRules;
import io.lakegate.worker.sql.families.json.JsonRules;
import io.lakegate.worker.sql.families.number.NumberRules;
import io.lakegate.worker.sql.families.system.SystemRules;
import io.lakegate.worker.sql.families.text.TextRules;
import io.lakegate.worker.sql.families.time.TimeRules;
import io.lakegate.worker.sql.rules.RuleBook;

/** Every rule. A function or operator of PostgreSQL's that has none here is refused with 0A000. */
public final class Families {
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

    private Families() {}
}
