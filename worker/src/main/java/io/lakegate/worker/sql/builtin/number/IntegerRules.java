package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.LongLists;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.List;

/** Integer arithmetic. DuckDB checks for overflow too, in the type of its operands, so they take the result's type. */
final class IntegerRules {
    private static final List<String> TYPES = List.of("int2", "int4", "int8");

    private IntegerRules() {}

    static void addTo(RuleBook rules) {
        addArithmetic(rules);
        for (String left : TYPES) {
            String same = "(" + left + "," + left + ")";
            rules.add("%" + same + " mod" + same, call -> division(call, "%"));
            rules.sql("&" + same, "$1 & $2");
            rules.sql("|" + same, "$1 | $2");
            rules.sql("#" + same, "xor($1, $2)");
            rules.sql("~(" + left + ")", "~ $1");
        }
        rules.sql("gcd(int4,int4) gcd(int8,int8)", "gcd($1, $2)");
        rules.sql("lcm(int4,int4) lcm(int8,int8)", "lcm($1, $2)");
        // Shifts wrap round and take their count modulo the width, where DuckDB's fail or give zero.
        rules.java("<<(int2,int4)", a -> (int) (short) (a.int4(0) << a.int4(1)));
        rules.java("<<(int4,int4)", a -> a.int4(0) << a.int4(1));
        rules.java("<<(int8,int4)", a -> a.integer(0) << a.int4(1));
        rules.sql(">>(int2,int4) >>(int4,int4)", "$1 >> ($2 & 31)");
        rules.sql(">>(int8,int4)", "$1 >> ($2 & 63)");
        rules.add("generate_series(int4,int4) generate_series(int8,int8)", call -> series(call, Sql.of("1")));
        Sql noStep = Raise.error(SqlState.INVALID_PARAMETER_VALUE, "step size cannot equal zero");
        Rule stepped = call -> series(call, Sql.of("CASE WHEN $1 = 0 THEN $2 ELSE $1 END", call.argument(2), noStep));
        rules.add("generate_series(int4,int4,int4) generate_series(int8,int8,int8)", stepped);
    }

    private static void addArithmetic(RuleBook rules) {
        for (String left : TYPES) {
            for (String right : TYPES) {
                String pair = "(" + left + "," + right + ")";
                for (String symbol : List.of("+", "-", "*")) {
                    rules.add(symbol + pair, call -> arithmetic(call, symbol));
                }
                rules.add("/" + pair, call -> division(call, "//"));
            }
            addSigns(rules, left);
        }
    }

    /** What integers and floats have in common. */
    static void addSigns(RuleBook rules, String type) {
        rules.sql("-(" + type + ")", "- $1");
        rules.sql("+(" + type + ")", "$1");
        rules.sql("@(" + type + ") abs(" + type + ")", "abs($1)");
    }

    /** In a FROM clause it is DuckDB's table function instead. */
    private static Value series(Invocation call, Sql step) {
        Fragment[] bounds = {call.argument(0), call.argument(1), step};
        Sql count = Sql.of("(CAST($2 AS HUGEINT) - $1) / $3", bounds);
        Sql series = Sql.of("generate_series($1, $2, $3)", bounds);
        return call.returning(LongLists.checked("a series outside a FROM clause", count, series));
    }

    /** Each operand is cast only if it needs it, so that a long sum nests no deeper than it was written. */
    private static Value arithmetic(Invocation call, String symbol) {
        return call.typed("($1 $2 $3)", widened(call, 0), Sql.word(symbol), widened(call, 1));
    }

    private static Value division(Invocation call, String symbol) {
        Value dividend = widened(call, 0);
        return call.typed("($1 $2 $3)", dividend, Sql.word(symbol), divisor(call.argument(0), widened(call, 1)));
    }

    /** DuckDB gives NULL or infinity for a zero divisor. PostgreSQL fails, unless the dividend is NULL. */
    private static Sql divisor(Value dividend, Value divisor) {
        boolean neverZero = switch (divisor.constant()) {
            case Datum.Int number -> number.value() != 0;
            case Datum.Real number -> number.value() != 0;
            case Datum.Numeric number -> number.value().signum() != 0;
            case null, default -> false;
        };
        if (neverZero) {
            return divisor.sql();
        }
        Sql error = Raise.error(SqlState.DIVISION_BY_ZERO, "division by zero");
        // A long dividend is not written twice: a chain of divisions would double in size at each step.
        return dividend.sql().isShorterThan(400)
                ? Sql.of("CASE WHEN $1 = 0 AND $3 IS NOT NULL THEN $2 ELSE $1 END", divisor, error, dividend)
                : Sql.of("CASE WHEN $1 = 0 THEN $2 ELSE $1 END", divisor, error);
    }

    private static Value widened(Invocation call, int index) {
        return call.cast(call.argument(index), call.result());
    }
}
