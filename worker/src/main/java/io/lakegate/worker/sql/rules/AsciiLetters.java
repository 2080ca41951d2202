package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Under {@code COLLATE "C"} only ASCII has letters, where the rules of functions and operators know all of Unicode's. */
final class AsciiLetters {

    private static final Sql LOWER = Sql.literal("abcdefghijklmnopqrstuvwxyz");
    private static final Sql UPPER = Sql.literal("ABCDEFGHIJKLMNOPQRSTUVWXYZ");

    /** What may ask in a regular expression, or in its flags, whether a character is a letter. */
    private static final Pattern CLASSIFIES = Pattern.compile("\\\\[A-Za-z]|\\[:|\\(\\?|^[a-z]*i[a-z]*$");

    private AsciiLetters() {}

    /** The rule's value, or one that suits the collation of the arguments. */
    static Value apply(Rule rule, Invocation call) {
        if (call.arguments().isEmpty()
                || !(call.type(0).detail() instanceof SqlType.Detail.Collated(String name)
                        && name.equals(Collations.ASCII))
                || call.type(0).isArray()) {
            return rule.apply(call);
        }
        return switch (call.name()) {
            case "lower" -> lower(call.argument(0));
            case "upper" -> call.returning("translate($1, $2, $3)", call.argument(0), LOWER, UPPER);
            case "~~*", "!~~*" ->
                call.call(call.name().replace("*", ""), lower(call.argument(0)), lower(call.argument(1)));
            case "initcap", "~*", "!~*" -> rule.apply(onlyAscii(call));
            default -> rule.apply(matchesByClass(call) ? onlyAscii(call) : call);
        };
    }

    private static Value lower(Value text) {
        return Value.of(SqlType.TEXT, "translate($1, $2, $3)", text, UPPER, LOWER);
    }

    private static boolean matchesByClass(Invocation call) {
        String name = call.name();
        return (name.equals("~") || name.equals("!~") || name.startsWith("regexp_") || name.equals("substring"))
                && call.arguments().stream()
                        .skip(1)
                        .filter(argument -> argument.type().is(BaseType.TEXT))
                        .anyMatch(argument -> argument.constantText()
                                .map(text -> CLASSIFIES.matcher(text).find())
                                .orElse(true));
    }

    private static Invocation onlyAscii(Invocation call) {
        Sql error = Raise.error(
                SqlState.FEATURE_NOT_SUPPORTED,
                "%s under COLLATE \"C\" is not supported for text outside ASCII".formatted(call.name()));
        List<Value> arguments = new ArrayList<>(call.arguments());
        arguments.set(
                0,
                Value.of(
                        call.type(0),
                        "CASE WHEN strlen($1) > length($1) THEN $2 ELSE $1 END",
                        call.argument(0),
                        error));
        return new Invocation(
                call.name(), arguments, call.result(), call.returnsSet(), call.aggregation(), call.typing());
    }
}
