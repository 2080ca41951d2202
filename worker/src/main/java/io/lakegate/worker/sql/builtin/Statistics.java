package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.builtin.number.FloatArithmetic;
import io.lakegate.worker.sql.builtin.number.NumericMath;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Aggregates for statistics, and those of WITHIN GROUP. */
final class Statistics {
    private static final SqlType FLOAT8 = SqlType.of(BaseType.FLOAT8);

    private static final int MOST_SQUARED_DIGITS = 18;

    private Statistics() {}

    static void addTo(RuleBook rules) {
        // Only stored views call it.
        rules.define("spread", Statistics::spread);
        rules.add("var_samp(*) var_pop(*) stddev_samp(*) stddev_pop(*)", call -> spread(call, call.name()));
        rules.add("variance(*)", call -> spread(call, "var_samp"));
        rules.add("stddev(*)", call -> spread(call, "stddev_samp"));
        rules.add("covar_pop(*) covar_samp(*)", FloatArithmetic::aggregate);
        rules.add("regr_avgx(*) regr_avgy(*) regr_sxx(*) regr_sxy(*) regr_syy(*)", FloatArithmetic::aggregate);
        // In a correlated subquery with no rows, DuckDB gives NULL (duckdb/duckdb#24881).
        rules.add("regr_count(*)", call -> call.returning("coalesce($1, 0)", overArguments(call, "regr_count")));
        // Where nothing varies, DuckDB gives NaN and PostgreSQL NULL.
        for (String name : List.of("corr", "regr_slope", "regr_intercept", "regr_r2")) {
            rules.add(name + "(*)", call -> {
                Value value = Value.of(overArguments(call, name), FLOAT8);
                return EvaluateOnce.of(List.of(value), call.returning("nullif($1, CAST('nan' AS DOUBLE))", value));
            });
        }
        rules.define(Selection.PLACE);
        rules.define(Selection.MODE);
        rules.define(Selection.INTERPOLATED);
        rules.add("percentile_cont(*)", call -> percentile(call, true));
        rules.add("percentile_disc(*)", call -> percentile(call, false));
        rules.add("mode(*)", Statistics::mode);
    }

    private static Sql overArguments(Invocation call, String function) {
        return call.aggregate(function, Sql.list(call.arguments()));
    }

    /** DuckDB counts each NaN apart from the others (duckdb/duckdb#24359), so floats are counted by their text. */
    private static Value mode(Invocation call) {
        Value value = call.argument(0);
        // Of values that are equally frequent, the first in the order wins.
        if (isSelectable(call, value)
                && !value.type().is(BaseType.FLOAT8)
                && call.aggregation().order().size() == 1) {
            boolean descending =
                    call.aggregation().order().getFirst().direction().descending();
            return Value.of(
                    Aggregates.sameAsArgument(call),
                    "list_transform([$1], lambda _l: coalesce(_l[$2], list_aggregate(list_sort(_l, $3), 'mode')))[1]",
                    call.aggregation().orderedBy(List.of()).call("list", List.of(inWord(value))),
                    Selection.MODE.of(
                            SqlType.INT8, Value.of(SqlType.OPAQUE, "_l"), Value.test(descending ? "true" : "false")),
                    Sql.literal(descending ? "DESC" : "ASC"));
        }
        List<Aggregation.Key> order = call.aggregation().order().stream()
                .map(key -> new Aggregation.Key(call.typing().sortKey(key.value()), key.direction()))
                .toList();
        Aggregation sorted = call.aggregation().orderedBy(order);
        SqlType type = Aggregates.sameAsArgument(call);
        if (call.typing().needsEqualityKey(value) && !Barriers.varies(value.sql())) {
            List<Value> key = List.of(call.equalityKey(0));
            Sql values = sorted.call("list", List.of(value));
            return Value.of(
                    type, "$1[list_position($2, $3)]", values, sorted.call("list", key), sorted.call("mode", key));
        }
        boolean real = value.type().is(BaseType.FLOAT4) || value.type().is(BaseType.FLOAT8);
        Sql mode = sorted.call("mode", List.of(real ? Sql.of("CAST($1 + 0 AS VARCHAR)", value) : value));
        return real ? Value.of(mode, SqlType.TEXT).castTo(value.type()) : Value.of(mode, type);
    }

    private static Value spread(Invocation call, String function) {
        if (!call.result().is(BaseType.NUMERIC)) {
            return call.cast(
                    Value.of(call.aggregate(function, call.argument(0).castTo(FLOAT8)), FLOAT8), call.result());
        }
        Rule rule = each -> exactSpread(each, function);
        return call.aggregation().distinct() ? EvaluateOnce.gathered(call, rule) : EvaluateOnce.aggregated(call, rule);
    }

    /** From the count, the sum and the sum of squares, as PostgreSQL does. */
    private static Value exactSpread(Invocation call, String function) {
        Value value = call.argument(0);
        Value number = call.cast(value, SqlType.NUMERIC);
        // The square of a longer decimal may have too many digits for one.
        Value factor = number.type().digits() > MOST_SQUARED_DIGITS ? number.packed() : number;
        Formula squares = Formula.of(Aggregates.numericSum(call, call.call("*", factor, factor)));
        Formula sum = Formula.of(Aggregates.numericSum(call));
        Value count = Aggregates.count(call);
        Formula rows = Formula.of(count);
        Formula freedom = Formula.reading(Sql.of(function.endsWith("samp") ? "nullif($1 - 1, 0)" : "$1", count));
        Formula variance = rows.then(Formula.Step.MULTIPLY, squares)
                .then(Formula.Step.SUBTRACT, sum.then(Formula.Step.MULTIPLY, sum))
                .then(Formula.Step.VARIANCE, rows.then(Formula.Step.MULTIPLY, freedom));
        return (function.startsWith("stddev") ? variance.then(Formula.Step.DEVIATION) : variance).value(SqlType.PACKED);
    }

    /** From the count, the sum, the sum of squares, whether it is of a sample, and whether its root is wanted. */
    private static @Nullable BigDecimal spread(Arguments a) {
        BigDecimal count = a.numeric(0);
        BigDecimal divisor = count.multiply(a.bool(3) ? count.subtract(BigDecimal.ONE) : count);
        if (divisor.signum() == 0) {
            return null;
        }
        BigDecimal dividend = count.multiply(a.numeric(2)).subtract(a.numeric(1).pow(2));
        if (dividend.signum() <= 0) {
            return BigDecimal.ZERO;
        }
        BigDecimal variance = NumericMath.divide(dividend, divisor);
        return a.bool(4) ? NumericMath.root(variance, variance.scale()) : variance;
    }

    private static Value percentile(Invocation call, boolean interpolated) {
        Aggregation clauses = call.aggregation();
        if (clauses.order().size() != 1) {
            throw SqlState.WRONG_OBJECT_TYPE.error("WITHIN GROUP is required for ordered-set aggregate " + call.name());
        }
        Value value = call.argument(1);
        boolean keyed = call.typing().needsSortKey(value);
        boolean selected = isSelectable(call, value);
        Value listed = keyed ? Value.of(call.typing().keyed(value), SqlType.OPAQUE) : selected ? inWord(value) : value;
        Sql values = new Aggregation(false, List.of(), Sql.empty(), clauses.filter(), clauses.over())
                .call("list", List.of(listed));
        boolean descending = clauses.order().getFirst().direction().descending();
        if (!selected) {
            Sql sorted = Sql.of(
                    "list_sort(list_filter($1, lambda _v: _v IS NOT NULL), $2)",
                    values,
                    Sql.literal(descending ? "DESC" : "ASC"));
            values = keyed ? Sql.of("list_transform($1, lambda _p: _p[2])", sorted) : sorted;
        }
        SqlType type = interpolated ? call.result().element() : value.type().withoutModifier();
        boolean several = call.type(0).isArray();
        Sql fraction = several ? Sql.of("_f") : call.argument(0).sql();
        Sql one = selected ? selectedAt(fraction, descending, interpolated) : at(call, fraction, type, interpolated);
        Sql answer = several ? Sql.of("list_transform($1, lambda _f: $2)", call.argument(0), one) : one;
        // The list is named by a lambda, so that it is made once.
        final String ofList = "list_transform([$1], lambda _l: CASE WHEN $3 THEN $2 END)[1]";
        Sql any = Sql.of(selected && several ? "list_count(_l) > 0" : "len(_l) > 0");
        return Value.of(several ? type.array() : type, ofList, values, answer, any);
    }

    /** Whether {@link Selection} can take a list of such values. A stored view keeps to what a plain DuckDB can run. */
    private static boolean isSelectable(Invocation call, Value value) {
        SqlType type = value.type();
        return !type.isArray()
                && !call.typing().mayBeStored()
                && !call.typing().needsSortKey(value)
                && switch (type.base()) {
                    case INT2, INT4, INT8, FLOAT8, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> true;
                    case NUMERIC -> type.digits() <= JavaCall.NARROW_DIGITS;
                    default -> false;
                };
    }

    /** DuckDB may hold a value in a wider type than it needs. */
    private static Value inWord(Value value) {
        SqlType type = value.type();
        return type.is(BaseType.NUMERIC)
                ? Value.of(
                        type,
                        "CAST($1 AS DECIMAL($2,$3))",
                        value,
                        Sql.number(JavaCall.NARROW_DIGITS),
                        Sql.number(type.scale()))
                : value.stored();
    }

    /** The value at a fraction of the list _l, which is in any order and may have NULLs. */
    private static Sql selectedAt(Sql fraction, boolean descending, boolean interpolated) {
        List<Value> arguments = List.of(
                Value.of(SqlType.OPAQUE, "_l"),
                Value.of(fraction, FLOAT8).castTo(FLOAT8),
                Value.test(descending ? "true" : "false"));
        return interpolated
                ? Selection.INTERPOLATED.of(FLOAT8, arguments).sql()
                : Sql.of("_l[$1]", Selection.PLACE.of(SqlType.INT8, arguments));
    }

    /** The value at a fraction of the sorted list _l. */
    private static Sql at(Invocation call, Sql fraction, SqlType type, boolean interpolated) {
        Sql place = Sql.of("($1 * (len(_l) - 1))", fraction);
        Value below = Value.of(type, "_l[CAST(floor($1) AS BIGINT) + 1]", place);
        Value above = Value.of(type, "_l[CAST(ceil($1) AS BIGINT) + 1]", place);
        Value share = Value.of(FLOAT8, "($1 - floor($1))", place);
        Fragment value = interpolated
                ? call.call("+", below, call.call("*", call.call("-", above, below), share))
                : Sql.of("_l[greatest(CAST(ceil($1 * len(_l)) AS BIGINT), 1)]", fraction);
        Sql error = Raise.error(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, Selection.OUT_OF_RANGE);
        return Sql.of(
                "CASE WHEN $1 NOT BETWEEN 0 AND 1 THEN $2 WHEN $1 IS NOT NULL THEN $3 END", fraction, error, value);
    }
}
