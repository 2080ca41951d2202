package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The rules for dates, times and intervals. */
public final class TimeRules {
    private TimeRules() {}

    public static void addTo(RuleBook rules) {
        Clocks.addTo(rules);
        TimeArithmetic.addTo(rules);
        TimeComparisons.addTo(rules);
        Intervals.addTo(rules);
        Extraction.addTo(rules);
        Truncation.addTo(rules);
        TimeCasts.addTo(rules);
        TimeZones.addTo(rules);
        ZoneShifts.addTo(rules);
        Constructors.addTo(rules);
        TemplateOutput.addTo(rules);
        TemplateInput.addTo(rules);
    }

    /** A Java function that does not depend on the session. On constants it runs at once, so that rules see a constant. */
    static Value folded(JavaCall function, Invocation call, List<Value> arguments, Rule otherwise) {
        List<Datum> constants = new ArrayList<>();
        for (Value argument : arguments) {
            Datum constant = argument.constant();
            if (constant == null || argument.isNull()) {
                return otherwise.apply(call);
            }
            constants.add(constant);
        }
        Object result = ((JavaFunction) function.function())
                .apply(new Arguments(constants, call.typing().environment()));
        return Constants.of((Datum) Objects.requireNonNull(result), call.result());
    }
}
