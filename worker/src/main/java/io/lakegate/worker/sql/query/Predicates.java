package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.IMPLICIT;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.remedy.FloatFilters;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Scales;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Operators, and the tests that are built from them: IS, IN, ANY and ALL, and comparisons of rows. */
final class Predicates {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
    private static final Set<String> RANGED = Set.of("text", "varchar", "uuid", "date", "timestamp", "timestamptz");
    private static final int LONG_DISJUNCTION = 200;
    private static final int JOINED_LIST = 5;
    private static final int LONG_LIST = 5000;

    private final Context context;
    private final Typing typing;
    private final Expressions expressions;

    Predicates(Context context, Expressions expressions) {
        this.context = context;
        this.expressions = expressions;
        typing = context.typing();
    }

    static Value junction(String word, List<Value> tests) {
        return Value.test("($1)", Sql.join(word.equals("AND") ? " AND " : " OR ", tests));
    }

    Value operator(Expression.Operator operator) {
        List<Expression> operands = operator.operands();
        if (operands.size() == 2
                && operands.getFirst() instanceof Expression.Row
                && COMPARISONS.contains(operator.symbol())) {
            return compareRows(operator.symbol(), members(operands.getFirst()), members(operands.getLast()));
        }
        Value result = typing.call(operator.symbol(), expressions.values(operands));
        return expressions.inWhere() && expressions.isFilter(operator)
                ? TruncationBounds.addedTo(result, operator, expressions, typing)
                : result;
    }

    /** The fields of a row constructor, or of a subquery or record that stands opposite one. */
    List<Value> members(Expression row) {
        if (row instanceof Expression.Row constructor) {
            return expressions.values(constructor.fields());
        }
        if (row instanceof Expression.Subquery subquery) {
            QueryRows rows =
                    expressions.subquery(subquery.query()).settled(typing).sealed(typing);
            Value record = Names.anonymousRecord(rows.values());
            return Names.fieldsOf(expressions.operand(Value.of(record.type(), "($1)", rows.sql(List.of(record)))));
        }
        return Names.fieldsOf(expressions.value(row));
    }

    /** Field by field, so that a NULL decides only if the fields before it have not. */
    private Value compareRows(String symbol, List<Value> left, List<Value> right) {
        requireSameLength(left.size(), right.size());
        if (symbol.equals("=") || symbol.equals("<>")) {
            return junction(
                    symbol.equals("=") ? "AND" : "OR",
                    IntStream.range(0, left.size())
                            .mapToObj(i -> typing.call(symbol, List.of(left.get(i), right.get(i))))
                            .toList());
        }
        Value rest = typing.call(symbol, List.of(left.getLast(), right.getLast()));
        for (int i = left.size() - 2; i >= 0; i--) {
            List<Value> pair = List.of(left.get(i), right.get(i));
            rest = Value.test(
                    "($1 OR ($2 AND $3))", typing.call(symbol.substring(0, 1), pair), typing.call("=", pair), rest);
        }
        return rest;
    }

    private static void requireSameLength(int left, int right) {
        if (left != right || left == 0) {
            throw new SqlException(SqlState.SYNTAX_ERROR, "unequal number of entries in row expressions");
        }
    }

    Value test(Expression.Is test) {
        String words = (test.negated() ? "IS NOT " : "IS ") + (test.test().equals("UNKNOWN") ? "NULL" : test.test());
        if (!test.test().equals("NULL")) {
            return Value.test("($1 $2)", expressions.as(SqlType.BOOL, test.operand(), words), Sql.word(words));
        }
        Value value = expressions.value(test.operand());
        // A row is NULL if all its fields are, and NOT NULL if none is.
        List<Value> parts = value.type().is(BaseType.RECORD) ? Names.fieldsOf(value) : List.of(value);
        Value all = junction(
                "AND",
                parts.stream()
                        .map(part -> Value.test("$1 $2", part, Sql.word(words)))
                        .toList());
        return parts.size() > 1 ? allNull(test, all) : all;
    }

    Value distinct(Expression.Distinct test) {
        boolean rows = test.left() instanceof Expression.Row && test.right() instanceof Expression.Row;
        List<Value> left = rows ? members(test.left()) : List.of(expressions.value(test.left()));
        List<Value> right = rows ? members(test.right()) : List.of(expressions.value(test.right()));
        requireSameLength(left.size(), right.size());
        List<Value> tests = new ArrayList<>();
        for (int i = 0; i < left.size(); i++) {
            List<Value> pair = compared("=", left.get(i), right.get(i));
            Value each = Value.test(
                    "$1 IS $2DISTINCT FROM $3", pair.getFirst(), Sql.of(test.negated() ? "NOT " : ""), pair.getLast());
            tests.add(
                    mayJoin(test)
                            ? each
                            : Barriers.againstScans(each, pair.getFirst().type()));
        }
        return junction(test.negated() ? "AND" : "OR", tests);
    }

    /** Whether it is a filter that finds equal values, and has no column on both of its sides. */
    private boolean mayJoin(Expression.Distinct test) {
        if (!test.negated() || !expressions.isFilter(test)) {
            return false;
        }
        List<List<String>> left = names(test.left());
        return names(test.right()).stream()
                .noneMatch(name -> left.stream()
                        .anyMatch(other -> name.size() == other.size()
                                ? name.equals(other)
                                : name.getLast().equals(other.getLast())));
    }

    private static List<List<String>> names(Expression whole) {
        return whole.nodes().stream()
                .flatMap(node -> node instanceof Expression.Name name ? Stream.of(name.parts()) : Stream.empty())
                .toList();
    }

    /** Two values in the forms that DuckDB's own comparison needs. */
    private List<Value> compared(String symbol, Value left, Value right) {
        return Scales.widest(typing.operands(symbol, List.of(left, right))).stream()
                .map(value -> comparable(symbol, value))
                .map(FloatFilters::unprunable)
                .toList();
    }

    /** The padding of a char(n) does not count. */
    private Value comparable(String symbol, Value value) {
        return typing.keyFor(
                symbol, value.type().is(BaseType.BPCHAR) ? typing.convert(value, SqlType.TEXT, IMPLICIT) : value);
    }

    Value inList(Expression.InList test) {
        if (test.operand() instanceof Expression.Row) {
            List<Value> row = members(test.operand());
            return amongRows(row, test.values().stream().map(this::members).toList());
        }
        return among(expressions.value(test.operand()), expressions.values(test.values()));
    }

    /** The tests of single columns say nothing more, but they are quick, and prune files. */
    private Value amongRows(List<Value> row, List<List<Value>> candidates) {
        Value any = junction(
                "OR",
                candidates.stream().map(other -> compareRows("=", row, other)).toList());
        if (candidates.size() <= LONG_DISJUNCTION) {
            return any;
        }
        List<Value> tests = new ArrayList<>();
        for (int i = 0; i < row.size(); i++) {
            int column = i;
            tests.add(among(
                    row.get(i),
                    candidates.stream().map(other -> other.get(column)).toList()));
        }
        tests.add(opaqueToFilters(any));
        return junction("AND", tests);
    }

    /** AND or OR, as the client wrote it. */
    Value junction(Expression.Junction parsed, List<Value> tests) {
        Value all = junction(parsed.word(), tests);
        if (parsed.isBetween()) {
            // The cast keeps the two tests together, as DuckDB's own BETWEEN does. Apart, they mislead its join order.
            return all.castTo(SqlType.BOOL);
        }
        if (parsed.word().equals("AND")
                && parsed.operands().stream()
                                .filter(Expression.Is.class::isInstance)
                                .count()
                        > 1) {
            return allNull(parsed, all);
        }
        boolean slow = parsed.word().equals("OR")
                && parsed.operands().stream()
                                .filter(Expression.Junction.class::isInstance)
                                .count()
                        > LONG_DISJUNCTION;
        // Given x = 1 OR x IS NOT DISTINCT FROM NULL, DuckLake skips the files in which x is always NULL.
        boolean misread =
                parsed.word().equals("OR") && parsed.operands().stream().anyMatch(Predicates::isDistinct);
        return misread ? Barriers.hidden(all) : slow ? opaqueToFilters(all) : all;
    }

    private static boolean isDistinct(Expression test) {
        return test instanceof Expression.Distinct || (test instanceof Expression.Not not && isDistinct(not.operand()));
    }

    /** DuckDB makes a = b OR (a IS NULL AND b IS NULL) false where it is NULL (duckdb/duckdb#23947). */
    private Value allNull(Expression parsed, Value tests) {
        return expressions.isFilter(parsed) ? tests : Barriers.hidden(tests);
    }

    /** From a filter that is an OR of ANDs, DuckDB derives one for each column, in time that grows with the square. */
    private static Value opaqueToFilters(Value test) {
        return Value.test("($1 = true)", test);
    }

    private Value among(Value sought, List<Value> candidates) {
        List<Value> all = new ArrayList<>(candidates);
        all.addFirst(sought);
        SqlType common =
                Conversions.common(all.stream().map(Value::type).toList()).orElse(null);
        if (common == null
                || common.isOpaque()
                || all.stream()
                        .anyMatch(value -> !Conversions.allows(value.type().name(), common.name(), IMPLICIT))) {
            return common != null && common.isOpaque()
                    ? in(sought, candidates)
                    : junction(
                            "OR",
                            candidates.stream()
                                    .map(other -> typing.call("=", List.of(sought, other)))
                                    .toList());
        }
        List<Value> alike = all.stream()
                .map(value -> typing.convert(value, common.withoutModifier(), IMPLICIT))
                .map(value -> comparable("=", value))
                .map(FloatFilters::unprunable)
                .toList();
        return in(alike.getFirst(), alike.subList(1, alike.size()));
    }

    /** DuckDB turns it into a comparison for each candidate, unless they are many and constant. */
    private static Value in(Value sought, List<Value> candidates) {
        boolean joined = candidates.size() >= JOINED_LIST
                && candidates.stream()
                        .allMatch(each ->
                                each.constant() != null || each.parameter().isPresent());
        Value test = Value.test(
                "($1 IN ($2))", new Sql.Copied(sought.sql(), joined ? 1 : candidates.size()), Sql.list(candidates));
        return joined && candidates.size() > LONG_LIST ? byRange(sought, candidates, test) : test;
    }

    /** DuckLake asks its catalog about each candidate, in time that grows with the square. Their range prunes too. */
    private static Value byRange(Value sought, List<Value> candidates, Value test) {
        boolean bounded =
                (sought.type().isInteger() || RANGED.contains(sought.type().name()))
                        && !sought.sql().text().contains(" COLLATE ")
                        && candidates.stream().allMatch(each -> each.constant() != null && !each.isNull());
        return bounded
                ? Value.test(
                        "($1 >= list_min([$2]) AND $1 <= list_max([$2]) AND $3)",
                        sought,
                        Sql.list(candidates),
                        opaqueToFilters(test))
                : opaqueToFilters(test);
    }

    Value quantified(Expression.Quantified test) {
        if (test.right() instanceof Expression.Subquery subquery && COMPARISONS.contains(test.symbol())) {
            return overQuery(
                    test,
                    Queries.joinable(expressions.subquery(subquery.query()), subquery.query())
                            .settled(typing));
        }
        Value left = expressions.value(test.left());
        Value array = expressions.value(
                test.right() instanceof Expression.Subquery subquery
                        ? new Expression.ArrayQuery(subquery.query(), subquery.at())
                        : test.right());
        array = typing.asArray(array);
        if (array.type().isUntyped()) {
            SqlType element = typing.operands(test.symbol(), List.of(left, Value.NULL))
                    .getLast()
                    .type();
            array = typing.convert(array, element.array(), IMPLICIT);
        }
        if (!array.type().isArray() && !array.type().isOpaque()) {
            throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "op ANY/ALL (array) requires array on right side");
        }
        List<Value> elements = elementsOf(test.right(), array);
        if (elements.isEmpty()) {
            return overArray(test, left, array);
        }
        // Expression.Part out, the test can prune files.
        if (test.symbol().equals(test.all() ? "<>" : "=")) {
            return Value.test(test.all() ? "(NOT $1)" : "$1", among(left, elements));
        }
        return junction(
                test.all() ? "AND" : "OR",
                elements.stream()
                        .map(element -> typing.call(test.symbol(), List.of(left, element)))
                        .toList());
    }

    /** Empty unless the array is written out, and has one dimension. */
    private List<Value> elementsOf(Expression parsed, Value array) {
        SqlType element = array.type().element();
        if (array.type().dimensions() != 1) {
            return List.of();
        }
        if (array.constant() instanceof Datum.Array constant) {
            return constant.elements().stream()
                    .map(each -> Constants.of(each, element))
                    .toList();
        }
        return parsed instanceof Expression.ArrayOf constructor
                ? expressions.values(constructor.elements()).stream()
                        .map(each -> typing.convert(each, element, IMPLICIT))
                        .toList()
                : List.of();
    }

    private Value overArray(Expression.Quantified test, Value left, Value array) {
        Sql flat = array.flat();
        Value each = Value.of(Sql.of("_each"), array.type().element());
        if (test.symbol().equals(test.all() ? "<>" : "=")
                && comparable("=", each).equals(each)
                && left.type().scale() <= each.type().scale()) {
            Value sought = compared("=", left, each).getFirst();
            return Value.test(
                    "($3(list_contains($2, $1) AND len($2) > 0 OR (len($2) > list_count($2) AND NULL)))",
                    sought,
                    flat,
                    Sql.of(test.all() ? "NOT " : ""));
        }
        // A lambda's body can hold no subquery and no column of an outer query, so the operand is handed in.
        boolean plain = left.constant() != null || left.parameter().isPresent();
        Value tested =
                typing.call(test.symbol(), List.of(plain ? left : Value.of(Sql.of("_pair[1]"), left.type()), each));
        Sql results = plain
                ? Sql.of("list_transform($1, lambda _each: $2)", flat, tested)
                : Sql.of(
                        "list_transform([row($3, $1)], lambda _pair: list_transform(_pair[2], lambda _each: $2))[1]",
                        flat,
                        tested,
                        left);
        return Value.test(
                "($2(list_contains($1, $3) OR (len($1) > list_count($1) AND NULL)))",
                results,
                Sql.of(test.all() ? "NOT " : ""),
                Sql.bool(!test.all()));
    }

    Value overQuery(Expression.Quantified test, QueryRows rows) {
        List<Value> left = new ArrayList<>(
                test.left() instanceof Expression.Row ? members(test.left()) : List.of(expressions.value(test.left())));
        List<Value> right = new ArrayList<>(rows.values());
        if (!rows.isOpen()) {
            if (left.size() != right.size()) {
                throw context.error(
                        SqlState.SYNTAX_ERROR,
                        "subquery has too %s columns".formatted(left.size() < right.size() ? "many" : "few"),
                        test.at());
            }
            for (int i = 0; i < left.size(); i++) {
                List<Value> pair = compared(test.symbol(), left.get(i), right.get(i));
                left.set(i, pair.getFirst());
                right.set(i, pair.getLast());
            }
        }
        Sql query = rows.sql(right);
        // DuckDB loses an outer column on the left if the query is not correlated and reads a common table, as a view
        // may.
        boolean fromOutside =
                left.stream().anyMatch(field -> expressions.scope().readsOuter(field.sql()));
        // In a join, DuckDB also takes an array with a NULL in it for unknown (duckdb/duckdb#24037).
        boolean nested = left.size() > 1 || left.getFirst().type().isArray();
        if (nested || fromOutside) {
            boolean correlated = Correlations.reads(query, expressions.scope().visibleRanges());
            boolean findsEqual = expressions.isFilter(test) && test.symbol().equals("=") && !test.all();
            if (correlated ? nested : fromOutside || !findsEqual) {
                RowQuantifiers quantifier = RowQuantifiers.of(left, test.symbol(), test.all(), query);
                boolean columns = (test.left() instanceof Expression.Row row ? row.fields() : List.of(test.left()))
                        .stream().allMatch(Expression.Name.class::isInstance);
                return (columns || expressions.inWhere())
                                && left.stream().noneMatch(field -> Barriers.varies(field.sql()))
                        ? quantifier.joined(correlated)
                        : quantifier.listed();
            }
        }
        return Value.test(
                "(($1) $2 $3 ($4))",
                Sql.list(left),
                Sql.word(test.symbol()),
                Sql.of(test.all() ? "ALL" : "ANY"),
                query);
    }
}
