package io.lakegate.worker.sql.builtin.system;

import io.lakegate.worker.sql.rules.RuleBook;

/** The rules of this package. */
public final class SystemRules {
    private SystemRules() {}

    public static void addTo(RuleBook rules) {
        SessionFunctions.addTo(rules);
        ReferenceCasts.addTo(rules);
        Vectors.addTo(rules);
        ObjectFunctions.addTo(rules);
        ConstraintText.addTo(rules);
        TypeFunctions.addTo(rules);
        Privileges.addTo(rules);
        AccessLists.addTo(rules);
        Sizes.addTo(rules);
        EnumRules.addTo(rules);
        SequenceFunctions.addTo(rules);
        LockFunctions.addTo(rules);
    }
}
