package io.lakegate.worker.sql.builtin.number;

import io.lakegate.worker.sql.rules.RuleBook;

/** The rules for numbers. */
public final class NumberRules {
    private NumberRules() {}

    public static void addTo(RuleBook rules) {
        IntegerRules.addTo(rules);
        FloatRules.addTo(rules);
        NumericRules.addTo(rules);
        NumberCasts.addTo(rules);
    }
}
