package io.lakegate.worker.sql.builtin.text;

import io.lakegate.worker.sql.builtin.text.regex.Regex;
import io.lakegate.worker.sql.builtin.text.regex.RegexFlags;
import io.lakegate.worker.sql.builtin.text.regex.SimilarTo;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Regular expressions. A constant pattern goes to DuckDB where it would answer the same, and the rest run in Java. */
final class RegexRules {
    private static final Value NO_FLAGS = Constants.text("");

    /** DuckDB matches once for each group. */
    private static final int FEW_GROUPS = 6;

    private RegexRules() {}

    static void addTo(RuleBook rules) {
        JavaCall test = rules.define("regexp_like", RegexFunctions::test);
        for (String types : List.of("(text,text)", "(name,text)", "(bpchar,text)")) {
            for (String symbol : List.of("~", "~*")) {
                Rule rule = call -> test(call, Constants.text(symbol.equals("~") ? "" : "i"), test);
                rules.add(symbol + types, rule);
                rules.add("!" + symbol + types, call -> Value.test("(NOT $1)", rule.apply(call)));
            }
        }
        rules.add("regexp_like(*) textregexeq(*)", call -> test(call, call.argumentOr(2, NO_FLAGS), test));
        JavaCall replace = rules.define("regexp_replace", RegexFunctions::replace);
        rules.add("regexp_replace(text,text,text) regexp_replace(text,text,text,text)", call -> replace(call, replace));
        rules.java("regexp_replace(*)", RegexFunctions::replaceFrom);
        rules.java("regexp_match(*)", RegexFunctions::match, RegexRules::match);
        rules.java("regexp_matches(*)", RegexFunctions::matches);
        rules.java("regexp_split_to_array(*) regexp_split_to_table(*)", RegexFunctions::split, RegexRules::split);
        rules.java("regexp_count(*)", RegexFunctions::count);
        rules.java("regexp_instr(*)", RegexFunctions::position);
        rules.java("regexp_substr(*)", RegexFunctions::substr);
        rules.java("substring(text,text)", RegexFunctions::substring, RegexRules::substring);
        rules.add("substring(text,text,text)", call -> {
            Value regex = call.call("similar_to_escape", call.argument(1), call.argument(2));
            return call.call("substring", call.argument(0), regex);
        });
        JavaCall similar = rules.define("similar_to_escape", a -> SimilarTo.toRegex(a.text(0), a.text(1)));
        rules.add("similar_to_escape(*)", call -> similar(call, similar));
    }

    private static Optional<Regex> constant(Invocation call, Value flags) {
        return call.constantText(1)
                .flatMap(pattern -> flags.constantText().map(text -> Regex.of(pattern, RegexFlags.NONE.with(text))));
    }

    private static boolean isGlobal(Value flags) {
        return flags.constantText().orElse("").contains("g");
    }

    private static Value test(Invocation call, Value flags, JavaCall java) {
        return constant(call, flags)
                .filter(_ -> !isGlobal(flags))
                .flatMap(Regex::forTesting)
                .map(re2 -> Value.test("regexp_matches($1, $2)", call.argument(0), Sql.literal(re2)))
                .orElseGet(() -> java.of(SqlType.BOOL, call.argument(0), call.argument(1), flags));
    }

    private static Value replace(Invocation call, JavaCall java) {
        Value flags = call.argumentOr(3, NO_FLAGS);
        Value text = call.argument(0);
        Optional<String> replacement = call.constantText(2);
        final String once = "regexp_replace($1, $2, $3)";
        final String everywhere = "regexp_replace($1, $2, $3, 'g')";
        return constant(call, flags)
                .filter(regex -> replacement.isPresent() && onlyNamesGroups(replacement.get(), regex.groups()))
                .flatMap(isGlobal(flags) ? Regex::forExtractingAll : Regex::forExtracting)
                .map(re2 ->
                        call.returning(isGlobal(flags) ? everywhere : once, text, Sql.literal(re2), call.argument(2)))
                .map(general -> isGlobal(flags)
                        ? Substitutions.replaceAll(call, constant(call, flags).orElseThrow(), general)
                        : general)
                .orElseGet(() -> java.of(call.result(), text, call.argument(1), call.argument(2), flags));
    }

    /** Any other use of a backslash means something else to DuckDB. */
    private static boolean onlyNamesGroups(String replacement, int groups) {
        for (int at = replacement.indexOf('\\'); at >= 0; at = replacement.indexOf('\\', at + 2)) {
            int group = at + 1 < replacement.length() ? replacement.charAt(at + 1) - '0' : 0;
            if (group < 1 || group > Math.min(groups, 9)) {
                return false;
            }
        }
        return true;
    }

    /** DuckDB gives an empty string where there is no match. */
    private static Value substring(Invocation call, JavaCall java) {
        Value text = call.argument(0);
        final String found = "CASE WHEN regexp_matches($1, $2) THEN regexp_extract($1, $2, $3) END";
        return constant(call, NO_FLAGS)
                .filter(_ -> Operands.repeatable(List.of(text)))
                .flatMap(regex -> regex.forExtracting()
                        .map(re2 ->
                                call.returning(found, text, Sql.literal(re2), Sql.number(Math.min(regex.groups(), 1)))))
                .orElseGet(() -> java.apply(call));
    }

    /** Each group of such a pattern takes part in every match. */
    private static Value match(Invocation call, JavaCall java) {
        Value text = call.argument(0);
        Value flags = call.argumentOr(2, NO_FLAGS);
        return constant(call, flags)
                .filter(regex -> !isGlobal(flags) && regex.groups() <= FEW_GROUPS && Operands.repeatable(List.of(text)))
                .flatMap(regex -> regex.forExtracting().map(Sql::literal).map(re2 -> {
                    List<Sql> groups = IntStream.rangeClosed(Math.min(regex.groups(), 1), regex.groups())
                            .mapToObj(group -> Sql.of("regexp_extract($1, $2, $3)", text, re2, Sql.number(group)))
                            .toList();
                    return call.returning(
                            "CASE WHEN regexp_matches($1, $2) THEN [$3] END", text, re2, Sql.list(groups));
                }))
                .orElseGet(() -> java.apply(call));
    }

    /** DuckDB looks for each separator in the rest of the text alone, where an anchor would hold again. */
    private static Value split(Invocation call, JavaCall java) {
        Value flags = call.argumentOr(2, NO_FLAGS);
        return constant(call, flags)
                .filter(regex -> !isGlobal(flags) && !regex.isAnchored())
                .flatMap(Regex::forExtractingAll)
                .map(re2 -> call.returning("string_split_regex($1, $2)", call.argument(0), Sql.literal(re2)))
                .orElseGet(() -> java.apply(call));
    }

    private static Value similar(Invocation call, JavaCall java) {
        Value escape = call.argumentOr(1, Constants.text("\\"));
        return call.constantText(0)
                .flatMap(pattern -> escape.constantText().map(mark -> Constants.text(SimilarTo.toRegex(pattern, mark))))
                .orElseGet(() -> java.of(SqlType.TEXT, call.argument(0), escape));
    }
}
