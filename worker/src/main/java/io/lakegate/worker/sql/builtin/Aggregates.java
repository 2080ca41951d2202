package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.builtin.number.FloatArithmetic;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** The general-purpose aggregates. */
final class Aggregates {
    private Aggregates() {}

    static void addTo(RuleBook rules) {
        rules.add("count()", Aggregates::countRows);
        rules.add("bool_and(*) bool_or(*) bit_and(*) bit_or(*) bit_xor(*)", Aggregates::plain);
        rules.add("count(*)", call -> {
            Value counted = call.aggregation().distinct() ? call.equalityKey(0) : call.argument(0);
            return call.returning(call.aggregate("count", counted));
        });
        rules.add("every(bool)", call -> call.returning(call.aggregate("bool_and", call.argument(0))));
        rules.add("min(*) max(*)", Aggregates::extreme);
        rules.add("sum(int2) sum(int4)", Aggregates::plain);
        rules.add("sum(float4) sum(float8) avg(float4) avg(float8)", FloatArithmetic::aggregate);
        rules.add(
                "sum(int8) sum(numeric)",
                call -> call.type(0).isPacked() ? ofSeveral(call, Aggregates::numericSum) : numericSum(call));
        rules.add("sum(interval)", call -> EvaluateOnce.aggregated(call, Aggregates::intervalSum));
        rules.add("avg(int2) avg(int4) avg(int8) avg(numeric)", call -> average(call, Aggregates::numericSum));
        rules.add("avg(interval)", call -> average(call, Aggregates::intervalSum));
        Rule gathered =
                call -> Value.of(call.list(call.argument(0)), call.bareType(0).array());
        rules.add("array_agg(*)", gathered);
        rules.add("string_agg(text,text)", Aggregates::joined);
    }

    /** DuckDB's aggregate of the same name. */
    static Value plain(Invocation call) {
        return call.returning(call.aggregation().call(call.name(), call.arguments()));
    }

    private static Value extreme(Invocation call) {
        Value value = call.argument(0);
        if (!call.typing().needsSortKey(value)) {
            return Value.of(call.aggregate(call.name(), value), sameAsArgument(call));
        }
        // Made from the value's own SQL, the key lets DuckDB compute that once.
        Value key = call.typing().sortKey(value.withoutFormula());
        if (!EvaluateOnce.matters(value)) {
            return Value.of(call.aggregate("arg_" + call.name(), value, key), sameAsArgument(call));
        }
        // In one argument, the value is evaluated once.
        Value keyed = EvaluateOnce.of(
                List.of(value), Value.of(SqlType.OPAQUE, "CASE WHEN $1 IS NOT NULL THEN row($2, $1) END", value, key));
        return Value.of(sameAsArgument(call), "($1)[2]", call.aggregate(call.name(), keyed));
    }

    /** A numeric keeps its argument's scale, which a signature does not tell. */
    static SqlType sameAsArgument(Invocation call) {
        return call.result().base() == BaseType.NUMERIC ? call.bareType(0) : call.result();
    }

    private static Value average(Invocation call, Rule sum) {
        Value mean = ofSeveral(call, each -> each.call("/", sum.apply(each), count(each)));
        return mean.type().isPacked() ? mean.as(SqlType.packed(call.type(0).wholeDigits() + 1)) : mean;
    }

    /** For a rule that is made of several aggregates, which DISTINCT would each apply to by itself. */
    private static Value ofSeveral(Invocation call, Rule rule) {
        return call.aggregation().distinct() && call.type(0).isPacked()
                ? EvaluateOnce.gathered(call, rule)
                : EvaluateOnce.aggregated(call, rule);
    }

    /** In a frame that ends before it starts, DuckDB counts fewer than no rows (duckdb/duckdb#23637). */
    private static Value countRows(Invocation call) {
        boolean windowed = !call.aggregation().over().equals(Sql.empty());
        return call.typed(windowed ? "greatest($1, 0)" : "$1", call.aggregate("count", Sql.of("*")));
    }

    static Value count(Invocation call) {
        return Value.of(call.aggregate("count", call.argument(0)), SqlType.INT8);
    }

    static Value numericSum(Invocation call) {
        return numericSum(call, call.argument(0));
    }

    static Value numericSum(Invocation call, Value value) {
        SqlType argument = value.type();
        if (argument.isPacked()) {
            return packedSum(call, Formula.of(value).parts());
        }
        SqlType type = SqlType.numeric(argument.scale(), argument.scaleVaries());
        Sql sum = call.aggregate("sum", value);
        Value cast = Value.of(sum, type).castTo(type);
        return argument.isInteger()
                ? new Value(cast.sql(), type, Formula.reading(sum).as(Formula.Role.EQUAL), null)
                : cast;
    }

    /** DuckDB sums each part of the values as an integer. The total has the largest of their scales. */
    private static Value packedSum(Invocation call, Sql parts) {
        Formula total = Formula.of(Formula.Step.READ_SUM, call.aggregate("string_agg", Sql.of("($1).rest", parts)));
        for (int part = 0; part < JavaCall.NUMERIC_PARTS; part++) {
            Formula sum = Formula.reading(call.aggregate("sum", Sql.of("($1).part$2", parts, Sql.number(part))));
            total = total.then(
                    Formula.Step.ADD,
                    part == 0
                            ? sum
                            : sum.then(Formula.Step.SHIFT, part * JavaCall.NARROW_DIGITS)
                                    .then(Formula.Step.TRIM));
        }
        Formula scale = Formula.reading(call.aggregate("max", Sql.of("($1).scale", parts)));
        return total.then(Formula.Step.RESCALE, scale).value(SqlType.PACKED);
    }

    /** DuckDB has no sum of intervals, so their three parts are summed apart. */
    private static Value intervalSum(Invocation call) {
        Value value = call.argument(0);
        if (call.aggregation().distinct()) {
            final String sum = "list_reduce(list_filter($1, lambda _i: _i IS NOT NULL), lambda _s, _i: _s + _i)";
            return call.returning("CASE WHEN $2 > 0 THEN " + sum + " END", call.aggregate("list", value), count(call));
        }
        Sql months = Sql.of("(datepart('year', $1) * 12 + datepart('month', $1))", value);
        Sql days = Sql.of("datepart('day', $1)", value);
        Sql micros = Sql.of(
                "(datepart('hour', $1) * 3600000000 + datepart('minute', $1) * 60000000 + datepart('microsecond', $1))",
                value);
        return call.returning(
                "to_months(CAST($1 AS INTEGER)) + to_days(CAST($2 AS INTEGER)) + to_microseconds(CAST($3 AS BIGINT))",
                call.aggregate("sum", months),
                call.aggregate("sum", days),
                call.aggregate("sum", micros));
    }

    /** DuckDB takes only a constant separator. PostgreSQL puts each row's own before its value, except the first's. */
    private static Value joined(Invocation call) {
        Value value = call.argument(0);
        Value separator = call.argument(1);
        if (separator.constant() != null) {
            return call.returning(
                    call.aggregate("string_agg", value, separator.isNull() ? Sql.literal("") : separator));
        }
        Sql all = call.aggregate("list", Sql.of("[$1, $2]", separator, value));
        Sql pairs = Sql.of("list_filter($1, lambda _p: _p[2] IS NOT NULL)", all);
        return call.returning("list_aggregate(flatten($1)[2:], 'string_agg', '')", pairs);
    }
}
