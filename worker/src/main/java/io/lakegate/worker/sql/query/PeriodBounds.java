package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a filter on the day, year or other period of a column prune files, as {@code at::date = '2026-03-01'} or {@code
 * extract(year FROM at) > 2024}. Bounds for the bare column are added, which every matching row keeps. DuckDB's own rewrite of date_trunc is wrong for NULL and infinity, so that function's rule prevents it.
 */
record PeriodBounds(Expressions expressions, Typing typing) {
    private static final Map<String, String> MIRRORED = Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");
    private static final Set<String> OF_CALENDAR = Set.of("day", "week", "month", "quarter", "year");
    private static final Set<String> OF_CLOCK = Set.of("second", "minute", "hour");
    private static final SqlType LOCAL = SqlType.of(BaseType.TIMESTAMP);
    private static final SqlType ZONED = SqlType.of(BaseType.TIMESTAMPTZ);

    private enum Form {
        DATE,
        TRUNCATED,
        YEAR
    }

    private record Period(Form form, String unit, Expression of) {}

    /** @param test the comparison, in a place where NULL has the same effect as false */
    Value addedTo(Value test, String symbol, Expression left, Expression right) {
        String mirrored = MIRRORED.get(symbol);
        return mirrored == null ? test : bounded(bounded(test, left, symbol, right), right, mirrored, left);
    }

    private Value bounded(Value test, Expression side, String symbol, Expression other) {
        Period period = periodOf(side);
        if (period == null
                || !(period.of() instanceof Expression.Name)
                || test.sql().isVolatile()
                || other.nodes().stream().anyMatch(node -> node instanceof Expression.Subquery)) {
            return test;
        }
        Value column = expressions.value(period.of());
        if (!isMoment(column)) {
            return test;
        }
        Value bound = period.form() == Form.YEAR
                ? year(other)
                : typing.operands(symbol, expressions.values(List.of(side, other)))
                        .getLast();
        if (bound == null
                || !isMoment(bound)
                || !bound.sql().isShorterThan(EvaluateOnce.SPARE)
                || Correlations.reads(bound.sql(), expressions.scope().visibleRanges())) {
            return test;
        }
        boolean zoned = bound.type().is(BaseType.TIMESTAMPTZ)
                || (period.form() == Form.TRUNCATED && !column.type().is(BaseType.TIMESTAMP));
        Sql unit = Sql.literal(zoned && OF_CLOCK.contains(period.unit()) ? "day" : period.unit());
        Value moment = convert(bound, zoned ? ZONED : LOCAL);
        Value before = symbol.equals("<") ? Value.of(moment.type(), "($1 - to_microseconds(1))", moment) : moment;
        Sql start = Sql.of("date_trunc($1, $2)", unit, convert(before, LOCAL));
        Sql next = Sql.of("($1 + CAST('1 ' || $2 AS INTERVAL))", start, unit);
        // Outside these years, the arithmetic could overflow.
        final String edge =
                "$1 $2 CASE WHEN $3 BETWEEN DATE '0002-01-01' AND DATE '9998-01-01' THEN $4 ELSE CAST($5 AS $6) END";
        List<Sql> tests = new ArrayList<>(List.of(test.sql()));
        if (!symbol.startsWith("<")) {
            Sql first = symbol.equals(">") && !zoned ? next : start;
            // A day that the zone has skipped counts as the next.
            Sql least = zoned && column.type().is(BaseType.DATE) ? Sql.of("($1 - to_days(1))", first) : first;
            tests.add(Sql.of(
                    edge,
                    column,
                    Sql.of(">="),
                    bound,
                    inTypeOf(column, least, "least"),
                    Sql.literal("-infinity"),
                    column.type()));
        }
        if (!symbol.startsWith(">")) {
            Sql last = Sql.of("($1 - to_microseconds(1))", next);
            tests.add(Sql.of(
                    edge,
                    column,
                    Sql.of("<="),
                    bound,
                    inTypeOf(column, last, "greatest"),
                    Sql.literal("infinity"),
                    column.type()));
        }
        return Value.test("($1)", Sql.join(" AND ", tests));
    }

    private static @Nullable Period periodOf(Expression parsed) {
        if (parsed instanceof Expression.Cast cast) {
            return TypeNames.resolve(cast.type())
                            .filter(type -> type.is(BaseType.DATE))
                            .isPresent()
                    ? new Period(Form.DATE, "day", cast.operand())
                    : null;
        }
        if (!(parsed instanceof Expression.Call call)) {
            return null;
        }
        String function = Calls.builtInName(call).orElse("");
        List<Expression> arguments = call.values();
        if (function.equals("date") && arguments.size() == 1) {
            return new Period(Form.DATE, "day", arguments.getFirst());
        }
        String unit = arguments.size() == 2 && arguments.getFirst() instanceof Expression.Literal literal
                ? literal.value().toLowerCase(Locale.ROOT)
                : "";
        if (function.equals("date_trunc") && (OF_CALENDAR.contains(unit) || OF_CLOCK.contains(unit))) {
            return new Period(Form.TRUNCATED, unit, arguments.getLast());
        }
        boolean extracts = function.equals("extract") || function.equals("date_part");
        return extracts && unit.equals("year") ? new Period(Form.YEAR, unit, arguments.getLast()) : null;
    }

    /** The first day of the year that a whole number or another moment's year names. It is NULL for an unusual year. */
    private @Nullable Value year(Expression parsed) {
        Period period = periodOf(parsed);
        // The SQL of extract can raise an error, so DuckDB does not work it out in advance.
        Value year = period != null && period.form() == Form.YEAR
                ? typing.call("date_part", List.of(Constants.text("year"), expressions.value(period.of())))
                : expressions.value(parsed);
        final String first =
                "CASE WHEN $1 BETWEEN 1 AND 9999 AND $1 = floor($1) THEN make_date(CAST($1 AS INTEGER), 1, 1) END";
        boolean plain = year.type().isInteger()
                || year.type().is(BaseType.FLOAT8)
                || (year.type().is(BaseType.NUMERIC) && year.isFixed());
        return plain ? Value.of(SqlType.of(BaseType.DATE), first, year) : null;
    }

    /** Near a change of the clocks, a local time is tried with the offsets before and after it. */
    private Sql inTypeOf(Value column, Sql local, String choice) {
        if (!column.type().is(BaseType.TIMESTAMPTZ)) {
            return Sql.of("CAST($1 AS $2)", local, column.type());
        }
        Sql tries = Sql.list(
                List.of(-48, 48),
                hours -> Sql.of(
                        "$1 - to_hours($2)",
                        convert(Value.of(LOCAL, "($1 + to_hours($2))", local, Sql.number(hours)), ZONED),
                        Sql.number(hours)));
        return Sql.of("$1($2)", Sql.word(choice), tries);
    }

    private Value convert(Value value, SqlType type) {
        return typing.findings().inRule(() -> typing.convert(value, type, Conversions.Context.EXPLICIT));
    }

    private static boolean isMoment(Value value) {
        return Stream.of(BaseType.DATE, BaseType.TIMESTAMP, BaseType.TIMESTAMPTZ)
                .anyMatch(value.type()::is);
    }
}
