package io.lakegate.worker.sql.builtin.text;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.ArrayList;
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
        rules.add("format(*)", call -> formatted(call, format));
    }

    /** Constants are joined here, so that a pattern made of them is a constant too. */
    private static Value joined(Invocation call) {
        Value left = call.asText(0);
        Value right = call.asText(1);
        return left.constantText()
                .flatMap(first -> right.constantText().map(second -> Constants.text(first + second)))
                .orElseGet(() -> call.returning("$1 || $2", left, right));
    }

    /** A constant template with nothing but one %s for each argument is a concatenation. */
    private static Value formatted(Invocation call, JavaCall general) {
        List<Value> values = printed(call);
        List<String> between = List.of(call.constantText(0).orElse("%").split("%s", -1));
        if (between.size() != values.size() || between.stream().anyMatch(text -> text.contains("%"))) {
            return general.of(call.result(), values);
        }
        List<Sql> pieces = new ArrayList<>(List.of(Sql.literal(between.getFirst())));
        for (int i = 1; i < values.size(); i++) {
            pieces.addAll(List.of(values.get(i).sql(), Sql.literal(between.get(i))));
        }
        return call.returning("concat($1)", Sql.list(pieces));
    }

    private static List<Value> printed(Invocation call) {
        return call.arguments().stream().map(call::printed).toList();
    }
}
