package io.lakegate.worker.sql.builtin.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arithmetic;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Formula.Step;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Numeric operations. They use DuckDB's decimals where those are exact, and otherwise a {@link Formula}. */
final class NumericRules {
    private static final SqlType LOGARITHM = SqlType.packed(6);

    /** With more digits after the point, everyday products would overflow 64 bits. */
    private static final int OPTIMISTIC_SCALE = 10;

    private NumericRules() {}

    static void addTo(RuleBook rules) {
        rules.defineVector(Formula.FUNCTION, Calculator::run);
        rules.add(
                "order(numeric)",
                call -> Value.of(formula(call, 0).then(Step.KEY).packed(), SqlType.of(BaseType.BYTEA)));
        add(rules, "+(numeric,numeric)", Step.ADD, call -> sum(call, Step.ADD));
        add(rules, "-(numeric,numeric)", Step.SUBTRACT, call -> sum(call, Step.SUBTRACT));
        add(rules, "*(numeric,numeric)", Step.MULTIPLY, NumericRules::product);
        add(rules, "-(numeric)", Step.NEGATE, call -> signed(call, Step.NEGATE, "(- $1)"));
        add(rules, "abs(numeric) @(numeric)", Step.ABS, call -> signed(call, Step.ABS, "abs($1)"));
        rules.add("+(numeric)", call -> call.argument(0));
        add(
                rules,
                "/(numeric,numeric)",
                Step.DIVIDE,
                call -> formula(call, Step.DIVIDE).value(SqlType.packed(quotientDigits(call))));
        add(
                rules,
                "div(numeric,numeric)",
                Step.QUOTIENT,
                call -> whole(formula(call, Step.QUOTIENT), quotientDigits(call)));
        add(rules, "%(numeric,numeric) mod(numeric,numeric)", Step.REMAINDER, NumericRules::remainder);
        addRounding(rules, "round(numeric) round(numeric,int4)", Step.ROUND);
        addRounding(rules, "trunc(numeric) trunc(numeric,int4)", Step.TRUNC);
        addRounding(rules, "ceil(numeric) ceiling(numeric)", Step.CEIL);
        addRounding(rules, "floor(numeric)", Step.FLOOR);
        add(rules, "sign(numeric)", Step.SIGN, call -> whole(formula(call, Step.SIGN), 1));
        add(
                rules,
                "sqrt(numeric)",
                Step.SQRT,
                call -> formula(call, Step.SQRT).value(SqlType.packed(rootDigits(call))));
        add(rules, "exp(numeric)", Step.EXP, call -> formula(call, Step.EXP).value(SqlType.PACKED));
        add(rules, "ln(numeric)", Step.LN, call -> formula(call, Step.LN).value(LOGARITHM));
        add(
                rules,
                "log(numeric,numeric)",
                Step.LOG,
                call -> formula(call, Step.LOG).value(SqlType.PACKED));
        rules.java(
                "log(numeric) log10(numeric)",
                a -> NumericMath.log(BigDecimal.TEN, a.numeric(0)),
                (call, _) -> Formula.constant(BigDecimal.TEN)
                        .then(Step.LOG, formula(call, 0))
                        .value(LOGARITHM));
        add(
                rules,
                "power(numeric,numeric) pow(numeric,numeric) ^(numeric,numeric)",
                Step.POWER,
                call -> formula(call, Step.POWER).value(SqlType.PACKED));
        rules.java("gcd(numeric,numeric)", a -> NumericMath.gcd(a.numeric(0), a.numeric(1)));
        rules.java("lcm(numeric,numeric)", a -> NumericMath.lcm(a.numeric(0), a.numeric(1)));
        rules.java("factorial(int8)", a -> NumericMath.factorial(a.integer(0)));
        rules.java("scale(numeric)", a -> a.numeric(0).scale(), (call, _) -> scale(formula(call, 0)));
        JavaFunction leastScale =
                a -> Math.max(a.numeric(0).stripTrailingZeros().scale(), 0);
        rules.java("min_scale(numeric)", leastScale, (call, _) -> scale(formula(call, Step.TRIM)));
        add(
                rules,
                "trim_scale(numeric)",
                Step.TRIM,
                call -> formula(call, Step.TRIM).value(SqlType.PACKED));
        JavaFunction bucket = a -> NumericMath.bucket(a.numeric(0), a.numeric(1), a.numeric(2), a.int4(3));
        rules.java("width_bucket(numeric,numeric,numeric,int4)", bucket, NumericRules::bucket);
        rules.java(
                "generate_series(numeric,numeric) generate_series(numeric,numeric,numeric)",
                a -> NumericMath.series(a.numeric(0), a.numeric(1), a.count() > 2 ? a.numeric(2) : BigDecimal.ONE));
    }

    /** Only stored views call the function of single rows. */
    private static void add(RuleBook rules, String names, Step step, Rule rule) {
        JavaFunction ofRow = a -> step.hasTwoOperands()
                ? Calculator.exactly(step, a.numeric(0), a.numeric(1))
                : Calculator.exactly(step, 0, a.numeric(0));
        rules.java(names, ofRow, (call, _) -> rule.apply(call));
    }

    private static Formula formula(Invocation call, int index) {
        return Formula.of(call.argument(index));
    }

    private static Formula formula(Invocation call, Step step) {
        return step.hasTwoOperands()
                ? formula(call, 0).then(step, formula(call, 1))
                : formula(call, 0).then(step);
    }

    private static Value whole(Formula formula, int digits) {
        return formula.value(digits < SqlType.MAX_DIGITS ? SqlType.decimal(digits, 0) : SqlType.PACKED);
    }

    private static Value scale(Formula formula) {
        return whole(formula.then(Step.SCALE), 5).castTo(SqlType.INT4);
    }

    private static int rootDigits(Invocation call) {
        int whole = call.type(0).wholeDigits();
        return whole < SqlType.MAX_DIGITS ? whole / 2 + 1 : whole;
    }

    /** Before the point. */
    private static int quotientDigits(Invocation call) {
        int whole = call.type(0).wholeDigits();
        if (whole >= SqlType.MAX_DIGITS || call.argument(1).needsText()) {
            return SqlType.MAX_DIGITS;
        }
        return call.argument(1).constant() instanceof Datum.Numeric(BigDecimal divisor)
                ? whole + 2 - (divisor.precision() - divisor.scale())
                : whole + 1 + call.type(1).scale();
    }

    private static boolean anyArgument(Invocation call, Predicate<Value> test) {
        return call.arguments().stream().anyMatch(test);
    }

    private static Value remainder(Invocation call) {
        SqlType type = SqlType.decimal(
                call.type(1).wholeDigits(),
                Math.max(call.type(0).scale(), call.type(1).scale()));
        boolean fixed = !anyArgument(call, Value::needsText) && type.digits() <= SqlType.MAX_DIGITS;
        return formula(call, Step.REMAINDER).value(fixed ? type : SqlType.packed(type.wholeDigits()));
    }

    private static Value signed(Invocation call, Step step, @CompileTimeConstant String template) {
        SqlType type = call.bareType(0);
        return type.isPacked()
                ? formula(call, step).value(type)
                : inDuckDb(call, step, type, Sql.of(template, call.argument(0)));
    }

    private static Value sum(Invocation call, Step step) {
        int whole = Math.max(call.type(0).wholeDigits(), call.type(1).wholeDigits()) + 1;
        return arithmetic(
                call, step, whole, Math.max(call.type(0).scale(), call.type(1).scale()));
    }

    private static Value product(Invocation call) {
        int whole = call.type(0).wholeDigits() + call.type(1).wholeDigits();
        return arithmetic(
                call, Step.MULTIPLY, whole, call.type(0).scale() + call.type(1).scale());
    }

    /** A sum or a product, which has this scale and at most so many digits before the point. */
    private static Value arithmetic(Invocation call, Step step, int whole, int scale) {
        Value left = call.argument(0);
        Value right = call.argument(1);
        boolean proven = whole + scale <= SqlType.MAX_DIGITS;
        // Past this scale, too few of a decimal's 38 digits would be left before the point.
        if (anyArgument(call, value -> value.type().isPacked())
                || (!proven && scale > SqlType.WIDE_SCALE)
                || (left.parameter().isPresent() && right.parameter().isPresent())) {
            return formula(call, step).value(SqlType.packed(whole));
        }
        SqlType type = SqlType.numeric(
                        scale, anyArgument(call, value -> value.type().scaleVaries()))
                .withWholeDigits(whole)
                .withLostScale(anyArgument(call, value -> value.type().hasLostScale()));
        Arithmetic arithmetic = call.typing().numerics().arithmetic();
        boolean narrow = whole + scale <= JavaCall.NARROW_DIGITS;
        boolean exact = !anyArgument(call, Value::needsText);
        if (!narrow
                && arithmetic == Arithmetic.OPTIMISTIC
                && scale <= OPTIMISTIC_SCALE
                && !anyArgument(call, NumericRules::isFromJava)) {
            call.typing().findings().note(Analysis.Trait.OPTIMISTIC_ARITHMETIC);
        } else if (exact
                && arithmetic != Arithmetic.PORTABLE
                && (anyArgument(call, NumericRules::isFromJava) || (!narrow && step == Step.MULTIPLY))) {
            return formula(call, step).value(type);
        } else if (!narrow) {
            // One wide operand makes the result wide. With the shorter one cast, a long sum nests no deeper.
            if (right.parameter().isPresent()
                    || (left.parameter().isEmpty()
                            && left.sql().size() < right.sql().size())) {
                left = left.castTo(left.type().withoutModifier());
            } else {
                right = right.castTo(right.type().withoutModifier());
            }
        }
        Sql symbol = Sql.of(step == Step.ADD ? "+" : step == Step.SUBTRACT ? "-" : "*");
        return inDuckDb(call, step, type, Sql.of("($1 $2 $3)", left, symbol, right));
    }

    private static boolean isFromJava(Value value) {
        Formula formula = value.formula();
        return formula != null && formula.role() == Formula.Role.SOURCE;
    }

    private static Value inDuckDb(Invocation call, Step step, SqlType type, Sql sql) {
        Formula.Role role = anyArgument(call, Value::needsText) ? Formula.Role.SCALED : Formula.Role.EQUAL;
        return new Value(sql, type, formula(call, step).as(role), null);
    }

    private static void addRounding(RuleBook rules, String names, Step step) {
        JavaFunction ofRow = a -> Calculator.exactly(step, a.count() > 1 ? a.int4(1) : 0, a.numeric(0));
        rules.java(names, ofRow, (call, _) -> {
            OptionalLong digits = call.argumentOr(1, Constants.integer(0)).constantInteger();
            if (digits.isPresent()) {
                return rounded(call, step, Math.clamp(digits.getAsLong(), -Short.MAX_VALUE, Short.MAX_VALUE));
            }
            return formula(call, step == Step.ROUND ? Step.RESCALE : Step.RESCALE_DOWN)
                    .value(SqlType.PACKED);
        });
    }

    private static Value rounded(Invocation call, Step step, int digits) {
        Value value = call.argument(0);
        Formula formula = formula(call, 0).then(step, digits);
        int whole = value.type().wholeDigits() + 1;
        if (digits > SqlType.WIDE_SCALE
                || (value.constant() != null && value.type().isPacked())) {
            return formula.value(SqlType.packed(whole));
        }
        SqlType type = SqlType.decimal(whole, Math.max(digits, 0));
        boolean slow = isFromJava(value) || value.type().digits() > JavaCall.NARROW_DIGITS;
        if (value.type().isPacked()
                || value.parameter().isPresent()
                || digits < 0
                || (slow && digits < value.type().scale() && !call.typing().mayBeStored())) {
            return formula.value(type);
        }
        Sql rounded = digits >= value.type().scale()
                ? value.sql()
                : Sql.of("$1($2)", Sql.word(step.name().toLowerCase(Locale.ROOT)), Sql.list(call.arguments()));
        return Value.of(type, "CAST($1 AS $2)", rounded, NumberCasts.narrowest(type));
    }

    /** With constant bounds that rise, no row can fail. The first bucket is the one below them. */
    private static Value bucket(Invocation call, JavaCall general) {
        long count = call.argument(3).constantInteger().orElse(0);
        if (!(call.argument(1).constant() instanceof Datum.Numeric(BigDecimal from)
                && call.argument(2).constant() instanceof Datum.Numeric(BigDecimal to)
                && from.compareTo(to) < 0
                && count > 0)) {
            return general.apply(call);
        }
        Formula buckets = Formula.constant(BigDecimal.valueOf(count));
        Formula width = Formula.constant(to.subtract(from));
        Formula number = formula(call, 0)
                .then(Step.SUBTRACT, Formula.constant(from))
                .then(Step.MULTIPLY, buckets)
                .then(Step.ADD, width)
                .then(Step.QUOTIENT, width)
                .then(Step.GREATEST, Formula.constant(BigDecimal.ZERO))
                .then(Step.LEAST, Formula.constant(BigDecimal.valueOf(count + 1)));
        return call.returning("CASE WHEN $1 IS NOT NULL THEN $2 END", call.argument(0), whole(number, 10));
    }
}
