package io.lakegate.worker.sql.builtin.system;

import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Catalog;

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

    /** A function whose answer follows from the catalog, so that its statement is planned again when that changes. */
    static void ofCatalog(RuleBook rules, String names, JavaFunction function) {
        ofCatalog(rules, names, new JavaCall(names.substring(0, names.indexOf('(')), function, true, false));
    }

    static void ofCatalog(RuleBook rules, String names, JavaCall function) {
        rules.define(function);
        rules.add(names, call -> function.apply(withCatalog(call)));
    }

    static Invocation withCatalog(Invocation call) {
        call.typing().environment().catalog();
        return call;
    }

    static Catalog catalog(Arguments arguments) {
        return arguments.environment().catalog();
    }
}
