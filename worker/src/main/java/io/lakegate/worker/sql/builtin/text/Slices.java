package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.List;

/** Functions that cut strings, or lengthen them, by counts of characters. */
final class Slices {
    private static final String NEGATIVE = "negative substring length not allowed";

    /** Up to this constant count DuckDB builds the result, with no check of its size. */
    private static final int SMALL_COUNT = 4096;

    private Slices() {}

    static void addTo(RuleBook rules) {
        JavaCall substring = rules.define("substr(text)", a -> substring(a.text(0), a));
        rules.add("substr(text,int4) substr(text,int4,int4)", call -> substring(call, substring));
        rules.add("substring(text,int4) substring(text,int4,int4)", call -> substring(call, substring));
        rules.sql("left(text,int4)", "left($1, $2)");
        rules.sql("right(text,int4)", "right($1, $2)");
        rules.java("overlay(text,text,int4) overlay(text,text,int4,int4)", a -> overlay(a.text(0), a.text(1), a));
        rules.java("repeat(text,int4)", Slices::repeated, (call, java) -> {
            int length = call.constantText(0).map(String::length).orElse(Integer.MAX_VALUE);
            return isSmall(call.argument(1)) && length <= SMALL_COUNT ? call.sql("repeat($1, $2)") : java.apply(call);
        });
        for (String name : List.of("lpad", "rpad")) {
            JavaCall pad = rules.define(name, a -> padded(a, name.equals("lpad")));
            rules.add(name + "(*)", call -> {
                Value fill = call.argumentOr(2, Constants.text(" "));
                boolean fills = !fill.constantText().orElse("").isEmpty();
                return isSmall(call.argument(1)) && fills
                        ? call.returning("$1($2, $3, $4)", Sql.word(name), call.argument(0), call.argument(1), fill)
                        : pad.of(call.result(), call.argument(0), call.argument(1), fill);
            });
        }
    }

    private static String repeated(Arguments arguments) {
        Operands.checkedLength(arguments.text(0).length() * arguments.integer(1));
        return arguments.text(0).repeat(Math.max(arguments.int4(1), 0));
    }

    private static boolean isSmall(Value count) {
        return count.constantInteger().orElse(Long.MAX_VALUE) <= SMALL_COUNT;
    }

    /** DuckDB counts a negative start from the end, and a negative length backwards. */
    private static Value substring(Invocation call, JavaCall java) {
        boolean bounded = call.arguments().size() > 2;
        if (call.argument(1).constantInteger().orElse(0) >= 1
                && (!bounded || call.argument(2).constantInteger().orElse(-1) >= 0)) {
            return call.sql(bounded ? "substr($1, $2, $3)" : "substr($1, $2)");
        }
        if (!Operands.repeatable(call.arguments())) {
            return java.apply(call);
        }
        if (!bounded) {
            return call.sql("substr($1, CASE WHEN $2 < 1 THEN 1 ELSE $2 END)");
        }
        return call.sql(
                "CASE WHEN $1 IS NULL OR $2 IS NULL THEN NULL WHEN $3 < 0 THEN $4"
                        + " WHEN $2 < 1 AND $3 >= 0 THEN left($1, greatest(CAST($2 AS BIGINT) + $3 - 1, 0))"
                        + " ELSE substr($1, $2, $3) END",
                Raise.error(SqlState.SUBSTRING_ERROR, NEGATIVE));
    }

    /** The start is the second argument, and the length the third if there is one. */
    static String substring(String text, Arguments arguments) {
        if (arguments.count() > 2 && arguments.integer(2) < 0) {
            throw SqlState.SUBSTRING_ERROR.error(NEGATIVE);
        }
        long from = arguments.integer(1) - 1;
        return slice(text, from, arguments.count() > 2 ? from + arguments.integer(2) : Long.MAX_VALUE);
    }

    /** The start is the third argument, and the length the fourth if there is one. */
    static String overlay(String text, String insert, Arguments arguments) {
        long from = arguments.integer(2) - 1;
        if (from < 0) {
            throw SqlState.SUBSTRING_ERROR.error(NEGATIVE);
        }
        long replaced = arguments.count() > 3 ? arguments.integer(3) : StringTypes.length(insert);
        return slice(text, 0, from) + insert + slice(text, from + replaced, Long.MAX_VALUE);
    }

    private static String slice(String text, long from, long to) {
        int length = StringTypes.length(text);
        int first = Math.clamp(from, 0, length);
        int start = text.offsetByCodePoints(0, first);
        return text.substring(start, text.offsetByCodePoints(start, Math.clamp(to, first, length) - first));
    }

    private static String padded(Arguments arguments, boolean left) {
        int width = Operands.checkedLength(arguments.integer(1));
        String text = slice(arguments.text(0), 0, width);
        String fill = arguments.text(2);
        if (fill.isEmpty()) {
            return text;
        }
        int missing = width - StringTypes.length(text);
        String padding = slice(fill.repeat(Math.ceilDiv(missing, StringTypes.length(fill))), 0, missing);
        return left ? padding + text : text + padding;
    }
}
