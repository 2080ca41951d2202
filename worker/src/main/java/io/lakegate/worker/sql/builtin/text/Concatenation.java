package io.lakegate.worker.sql.builtin.text;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** The operator ||, concat, concat_ws and format. */
final class Concatenation {
    private Concatenation() {}

    static void addTo(RuleBook rules) {
        rules.add(
                "||(text,text) ||(text,anynonarray) ||(anynonarray,text)"
                        + " textcat(text,text) textanycat(text,anynonarray) anytextcat(anynonarray,text)",
                Concatenation::joined);
        rules.add(
                "concat(*) concat_ws(*)",
                call -> call.returning("$1($2)", Sql.word(call.name()), Sql.list(printed(call))));
        JavaCall format = rules.define(new JavaCall(
                "format", arguments -> arguments.isNull(0) ? null : new Format(arguments).run(), false, false));
        rules.add("format(*)", call -> format.of(call.result(), printed(call)));
    }

    /** Constants are joined here, so that a pattern made of them is a constant too. */
    private static Value joined(Invocation call) {
        Value left = call.cast(call.argument(0), SqlType.TEXT);
        Value right = call.cast(call.argument(1), SqlType.TEXT);
        return left.constantText()
                .flatMap(first -> right.constantText().map(second -> Constants.text(first + second)))
                .orElseGet(() -> call.returning("$1 || $2", left, right));
    }

    private static List<Value> printed(Invocation call) {
        return call.arguments().stream().map(call::printed).toList();
    }
}
