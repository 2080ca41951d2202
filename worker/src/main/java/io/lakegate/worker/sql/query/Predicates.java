package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.IMPLICIT;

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
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Operators, and the tests that are built from them: IS, IN, ANY and ALL, and comparisons of rows. */
record Predicates(Context context, Typing typing, Expressions expressions) {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
    private static final Set<String> RANGED = Set.of("text", "varchar", "uuid", "date", "timestamp", "timestamptz");
    private static final int LONG_DISJUNCTION = 200;
    private static final int JOINED_LIST = 5;
    private static final int LONG_LIST = 5000;

    static Value junction(String word, List<Value> tests) {
        return Value.test("($1)", Sql.join(word.equals("AND") ? " AND " : " OR ", tests));
    }

    /** Of so many tests, each made from its index. */
    static Value junction(String word, int count, IntFunction<Value> test) {
        return junction(word, IntStream.range(0, count).mapToObj(test).toList());
    }

    /** The comparisons of one value with each of the others. */
    private Value withEach(String word, Value left, String symbol, List<Value> others) {
        return junction(word, others.size(), i -> typing.call(symbol, List.of(left, others.get(i))));
    }

    Value operator(Expression.Operator operator) {
        List<Expression> operands = operator.operands();
        if (operands.size() == 2
                && operands.getFirst() instanceof Expression.Row
                && COMPARISONS.contains(operator.symbol())) {
            return compareRows(operator.symbol(), members(operands.getFirst()), members(operands.getLast()));
        }
        Value result = typing.call(operator.symbol(), expressions.values(operands));
        return expressions.inWhere() && expressions.isFilter(operator) && operands.size() == 2
                ? new PeriodBounds(expressions, typing)
                        .addedTo(result, operator.symbol(), operands.getFirst(), operands.getLast())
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
            String word = symbol.equals("=") ? "AND" : "OR";
            return junction(word, left.size(), i -> typing.call(symbol, List.of(left.get(i), right.get(i))));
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
            throw SqlState.SYNTAX_ERROR.error("unequal number of entries in row expressions");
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
        Value all = junction("AND", parts.size(), i -> Value.test("$1 $2", parts.get(i), Sql.word(words)));
        return parts.size() > 1 ? allNull(test, all) : all;
    }

    Value distinct(Expression.Distinct test) {
        boolean rows = test.left() instanceof Expression.Row && test.right() instanceof Expression.Row;
        List<Value> left = rows ? members(test.left()) : List.of(expressions.value(test.left()));
        List<Value> right = rows ? members(test.right()) : List.of(expressions.value(test.right()));
        requireSameLength(left.size(), right.size());
        Sql not = Sql.of(test.negated() ? "NOT " : "");
        return junction(test.negated() ? "AND" : "OR", left.size(), i -> {
            List<Value> pair = compared("=", left.get(i), right.get(i));
            Value first = pair.getFirst();
            Value each = Value.test("$1 IS $2DISTINCT FROM $3", first, not, pair.getLast());
            return mayJoin(test) ? each : Barriers.againstScans(each, first.type());
        });
    }

    /** Whether it is a filter that finds equal values, and has no column on both of its sides. */
    private boolean mayJoin(Expression.Distinct test) {
        if (!test.negated() || !expressions.isFilter(test)) {
            return false;
        }
        List<List<String>> left = names(test.left());
        return names(test.right()).stream().noneMatch(name -> left.stream().anyMatch(other -> maybeSame(name, other)));
    }

    private static boolean maybeSame(List<String> name, List<String> other) {
        return name.size() == other.size() ? name.equals(other) : name.getLast().equals(other.getLast());
    }

    private static List<List<String>> names(Expression whole) {
        return whole.nodes().stream()
                .flatMap(node -> node instanceof Expression.Name name ? Stream.of(name.parts()) : Stream.empty())
                .toList();
    }

    /** Two values in the forms that DuckDB's own comparison needs. */
    private List<Value> compared(String symbol, Value left, Value right) {
        return Scales.widest(typing.operands(symbol, List.of(left, right))).stream()
                .map(value -> FloatFilters.unprunable(comparable(symbol, value)))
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
        Value any = junction("OR", candidates.size(), i -> compareRows("=", row, candidates.get(i)));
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
    Value junction(Expression.Junction parsed) {
        String word = parsed.word();
        List<Expression> tests = parsed.operands();
        Value all = junction(word, tests.size(), i -> expressions.as(SqlType.BOOL, tests.get(i), word));
        if (parsed.isBetween()) {
            // The cast keeps the two tests together, as DuckDB's own BETWEEN does. Apart, they mislead its join order.
            return all.castTo(SqlType.BOOL);
        }
        if (word.equals("AND")) {
            return count(tests, Expression.Is.class) > 1 ? allNull(parsed, all) : all;
        }
        // Given x = 1 OR x IS NOT DISTINCT FROM NULL, DuckLake skips the files in which x is always NULL.
        if (tests.stream().anyMatch(Predicates::isDistinct)) {
            return Barriers.hidden(all);
        }
        return count(tests, Expression.Junction.class) > LONG_DISJUNCTION ? opaqueToFilters(all) : all;
    }

    private static long count(List<Expression> tests, Class<? extends Expression> kind) {
        return tests.stream().filter(kind::isInstance).count();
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
        List<SqlType> types = Value.types(all);
        SqlType common = Conversions.common(types).orElse(null);
        if (common != null && common.isOpaque()) {
            return in(
                    sought.unpacked(), candidates.stream().map(Value::unpacked).toList());
        }
        if (common == null || !Conversions.allConvertTo(types, common)) {
            return withEach("OR", sought, "=", candidates);
        }
        List<Value> converted = all.stream()
                .map(value -> typing.convert(value, common.withoutModifier(), IMPLICIT))
                .toList();
        List<Value> alike = Scales.packedAlike(converted).stream()
                .map(value -> FloatFilters.unprunable(comparable("=", value)))
                .toList();
        return in(alike.getFirst(), alike.subList(1, alike.size()));
    }

    /** DuckDB turns it into a comparison for each candidate, unless they are many and constant. */
    private static Value in(Value sought, List<Value> candidates) {
        boolean joined = candidates.size() >= JOINED_LIST && candidates.stream().allMatch(Value::isFixed);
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
        Value opaque = opaqueToFilters(test);
        Sql range = Sql.of("$1 >= list_min([$2]) AND $1 <= list_max([$2])", sought, Sql.list(candidates));
        return bounded ? Value.test("($1 AND $2)", range, opaque) : opaque;
    }

    Value quantified(Expression.Quantified test) {
        if (test.right() instanceof Expression.Subquery subquery && COMPARISONS.contains(test.symbol())) {
            QueryRows rows = Queries.joinable(expressions.subquery(subquery.query()), subquery.query());
            return overQuery(test, rows.settled(typing));
        }
        Value left = expressions.value(test.left());
        Value array = expressions.value(
                test.right() instanceof Expression.Subquery subquery
                        ? new Expression.ArrayQuery(subquery.query(), subquery.at())
                        : test.right());
        array = typing.asArray(array);
        if (array.type().isUntyped()) {
            List<Value> operands = typing.operands(test.symbol(), List.of(left, Value.NULL));
            array = typing.convert(array, operands.getLast().type().array(), IMPLICIT);
        }
        if (!array.type().isArray() && !array.type().isOpaque()) {
            throw SqlState.WRONG_OBJECT_TYPE.error("op ANY/ALL (array) requires array on right side");
        }
        List<Value> elements = elementsOf(test.right(), array);
        if (elements.isEmpty()) {
            return overArray(test, left, array);
        }
        // Written out, the test can prune files.
        if (test.symbol().equals(test.all() ? "<>" : "=")) {
            return Value.test(test.all() ? "(NOT $1)" : "$1", among(left, elements));
        }
        return withEach(test.all() ? "AND" : "OR", left, test.symbol(), elements);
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
                && !left.type().isPacked()
                && left.type().scale() <= each.type().scale()) {
            Value sought = compared("=", left, each).getFirst();
            Sql found = Sql.of("list_contains($2, $1) AND len($2) > 0", sought, flat);
            return unlessUnknown(test, found, flat);
        }
        // A lambda's body can hold no subquery and no column of an outer query, so the operand is handed in.
        boolean plain = left.isFixed();
        Value tested =
                typing.call(test.symbol(), List.of(plain ? left : Value.of(Sql.of("_pair[1]"), left.type()), each));
        Sql results = plain
                ? Sql.of("list_transform($1, lambda _each: $2)", flat, tested)
                : Sql.of(
                        "list_transform([row($3, $1)], lambda _pair: list_transform(_pair[2], lambda _each: $2))[1]",
                        flat,
                        tested,
                        left);
        return unlessUnknown(test, Sql.of("list_contains($1, $2)", results, Sql.bool(!test.all())), results);
    }

    /** If no element decides, a NULL in the list makes the answer NULL. */
    private static Value unlessUnknown(Expression.Quantified test, Sql found, Sql list) {
        Sql not = Sql.of(test.all() ? "NOT " : "");
        return Value.test("($3($1 OR (len($2) > list_count($2) AND NULL)))", found, list, not);
    }

    Value overQuery(Expression.Quantified test, QueryRows rows) {
        List<Value> left = new ArrayList<>(
                test.left() instanceof Expression.Row ? members(test.left()) : List.of(expressions.value(test.left())));
        List<Value> right = new ArrayList<>(rows.values());
        if (!rows.isOpen()) {
            if (left.size() != right.size()) {
                String amount = left.size() < right.size() ? "many" : "few";
                throw context.syntaxError("subquery has too %s columns".formatted(amount), test.at());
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
        Sql words = Sql.word(test.symbol());
        return Value.test(test.all() ? "(($1) $2 ALL ($3))" : "(($1) $2 ANY ($3))", Sql.list(left), words, query);
    }
}
