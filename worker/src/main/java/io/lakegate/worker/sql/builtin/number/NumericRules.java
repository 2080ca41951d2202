package io.lakegate.worker.sql.builtin.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Numeric operations. They use DuckDB's decimals where those are exact, and otherwise PostgreSQL's digits in Java. */
final class NumericRules {
    private NumericRules() {}

    static void addTo(RuleBook rules) {
        either(rules, "+(numeric,numeric)", "($1 + $2)", a -> a.numeric(0).add(a.numeric(1)));
        either(rules, "-(numeric,numeric)", "($1 - $2)", a -> a.numeric(0).subtract(a.numeric(1)));
        either(rules, "-(numeric)", "(- $1)", a -> a.numeric(0).negate());
        either(rules, "abs(numeric) @(numeric)", "abs($1)", a -> a.numeric(0).abs());
        rules.add("+(numeric)", call -> call.argument(0));
        rules.java("*(numeric,numeric)", a -> a.numeric(0).multiply(a.numeric(1)), NumericRules::product);
        rules.java("/(numeric,numeric)", a -> NumericMath.divide(a.numeric(0), a.numeric(1)));
        rules.java("%(numeric,numeric) mod(numeric,numeric)", a -> NumericMath.remainder(a.numeric(0), a.numeric(1)));
        rules.java("div(numeric,numeric)", a -> NumericMath.quotient(a.numeric(0), a.numeric(1)));
        rules.add("round(numeric) round(numeric,int4)", rounding(rules, "round", RoundingMode.HALF_UP));
        rules.add("trunc(numeric) trunc(numeric,int4)", rounding(rules, "trunc", RoundingMode.DOWN));
        rules.add("ceil(numeric) ceiling(numeric)", rounding(rules, "ceil", RoundingMode.CEILING));
        rules.add("floor(numeric)", rounding(rules, "floor", RoundingMode.FLOOR));
        rules.java("sign(numeric)", a -> BigDecimal.valueOf(a.numeric(0).signum()));
        rules.java("sqrt(numeric)", a -> NumericMath.root(a.numeric(0)));
        rules.java("exp(numeric)", a -> NumericMath.exp(a.numeric(0)));
        rules.java("ln(numeric)", a -> NumericMath.ln(a.numeric(0)));
        rules.java("log(numeric) log10(numeric)", a -> NumericMath.log(BigDecimal.TEN, a.numeric(0)));
        rules.java("log(numeric,numeric)", a -> NumericMath.log(a.numeric(0), a.numeric(1)));
        JavaFunction power = a -> NumericMath.power(a.numeric(0), a.numeric(1));
        rules.java("power(numeric,numeric) pow(numeric,numeric) ^(numeric,numeric)", power);
        rules.java("gcd(numeric,numeric)", a -> NumericMath.gcd(a.numeric(0), a.numeric(1)));
        rules.java("lcm(numeric,numeric)", a -> NumericMath.lcm(a.numeric(0), a.numeric(1)));
        rules.java("factorial(int8)", a -> NumericMath.factorial(a.integer(0)));
        rules.java("scale(numeric)", a -> a.numeric(0).scale());
        JavaFunction leastScale =
                a -> Math.max(a.numeric(0).stripTrailingZeros().scale(), 0);
        rules.java("min_scale(numeric)", leastScale);
        rules.java("trim_scale(numeric)", a -> a.numeric(0).stripTrailingZeros());
        JavaFunction bucket = a -> NumericMath.bucket(a.numeric(0), a.numeric(1), a.numeric(2), a.int4(3));
        rules.java("width_bucket(numeric,numeric,numeric,int4)", bucket);
        rules.java(
                "generate_series(numeric,numeric) generate_series(numeric,numeric,numeric)",
                a -> NumericMath.series(a.numeric(0), a.numeric(1), a.count() > 2 ? a.numeric(2) : BigDecimal.ONE));
    }

    /** For an operation whose result has the largest scale of its operands. */
    private static void either(
            RuleBook rules, String names, @CompileTimeConstant String template, JavaFunction function) {
        rules.java(names, function, (call, exact) -> {
            Value last = call.arguments().getLast();
            int scale = Math.max(call.type(0).scale(), last.type().scale());
            return inDuckDb(call, template, scale, exact);
        });
    }

    private static Value product(Invocation call, JavaCall multiply) {
        int scale = call.type(0).scale() + call.type(1).scale();
        // Past this scale, too few of a decimal's 38 digits would be left before the point.
        return scale > SqlType.WIDE_SCALE ? multiply.apply(call) : inDuckDb(call, "($1 * $2)", scale, multiply);
    }

    private static Value inDuckDb(Invocation call, @CompileTimeConstant String template, int scale, JavaCall exact) {
        boolean varies =
                call.arguments().stream().anyMatch(value -> value.type().scaleVaries());
        boolean needsText = call.arguments().stream().anyMatch(Value::needsText);
        Sql sql = Sql.of(template, call.arguments().toArray(Value[]::new));
        Sql text = needsText ? exact.apply(call).exact() : null;
        return new Value(sql, SqlType.numeric(scale, varies), text, null);
    }

    private static Rule rounding(RuleBook rules, String function, RoundingMode mode) {
        JavaCall exact = rules.define(
                function + "(numeric)", a -> NumericMath.round(a.numeric(0), a.count() > 1 ? a.int4(1) : 0, mode));
        return call -> {
            long digits =
                    call.argumentOr(1, Constants.integer(0)).constantInteger().orElse(Long.MAX_VALUE);
            if (digits > SqlType.WIDE_SCALE) {
                return exact.apply(call);
            }
            SqlType type = SqlType.numeric((int) Math.max(digits, 0), false);
            Value value = call.argument(0);
            if (value.exact() != null || digits < 0) {
                return exact.of(type, call.arguments()).withoutExact();
            }
            Sql rounded = type.scale() >= value.type().scale()
                    ? value.sql()
                    : Sql.of("$1($2)", Sql.word(function), Sql.list(call.arguments()));
            return Value.of(rounded, type).castTo(type);
        };
    }
}
