package io.lakegate.worker.sql.builtin.text;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.List;

/** The operator ||, concat, concat_ws and format. */
final class Concatenation {
    private Concatenation() {}

    static void addTo(RuleBook rules) {
        rules.add("||(text,text) ||(text,anynonarray) ||(anynonarray,text)", Concatenation::joined);
        rules.add(
                "textcat(text,text) textanycat(text,anynonarray) anytextcat(anynonarray,text)", Concatenation::joined);
        Rule same = call -> call.returning("$1($2)", Sql.word(call.name()), Sql.list(printed(call)));
        rules.add("concat(*) concat_ws(*)", same);
        JavaCall format = rules.define(JavaCall.lenient("format", a -> a.isNull(0) ? null : new Format(a).run()));
        rules.add("format(*)", call -> format.of(call.result(), printed(call)));
    }

    /** Constants are joined here, so that a pattern made of them is a constant too. */
    private static Value joined(Invocation call) {
        Value left = call.asText(0);
        Value right = call.asText(1);
        return left.constantText()
                .flatMap(first -> right.constantText().map(second -> Constants.text(first + second)))
                .orElseGet(() -> call.returning("$1 || $2", left, right));
    }

    private static List<Value> printed(Invocation call) {
        return call.arguments().stream().map(call::printed).toList();
    }
}
