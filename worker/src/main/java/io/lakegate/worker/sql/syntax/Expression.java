package io.lakegate.worker.sql.syntax;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression. Like PostgreSQL's, the parser turns special syntax such as EXTRACT or LIKE into calls and operators. */
public sealed interface Expression {
    /** The index in the client's text that an error about this expression points at. */
    int at();

    default boolean hasSubquery() {
        return nodes().stream()
                .anyMatch(node -> node instanceof Subquery || node instanceof Exists || node instanceof ArrayQuery);
    }

    record Literal(LiteralKind kind, String value, int at) implements Expression {}

    enum LiteralKind {
        NULL,
        BOOLEAN,
        NUMBER,
        STRING,
        BITS
    }

    record Parameter(int number, int at) implements Expression {}

    /** A column, a whole row, or a field of a column. */
    record Name(List<String> parts, int at) implements Expression {}

    record Star(List<String> qualifier, Modifiers modifiers, int at) implements Expression {}

    /** DuckDB's EXCLUDE, REPLACE and RENAME after a star. Each of the last two is "value AS name". */
    record Modifiers(List<Name> excluded, List<Query.Item> replaced, List<Query.Item> renamed, Opaque tokens) {
        public static final Modifiers NONE =
                new Modifiers(List.of(), List.of(), List.of(), new Opaque(Span.NONE, List.of(), 0));

        public boolean isEmpty() {
            return tokens.span().isEmpty();
        }
    }

    record Default(int at) implements Expression {}

    /** A prefix operator has one operand. */
    record Operator(String symbol, List<Expression> operands, int at) implements Expression {}

    /** AND or OR, of any number of operands. */
    record Junction(String word, List<Expression> operands, int at) implements Expression {
        /** The parser gives all the parts of BETWEEN one position. */
        public boolean isBetween() {
            return operands.getFirst().at() == at;
        }
    }

    record Not(Expression operand, int at) implements Expression {}

    /** The test is NULL, TRUE, FALSE or UNKNOWN. */
    record Is(Expression operand, boolean negated, String test, int at) implements Expression {}

    record Distinct(Expression left, Expression right, boolean negated, int at) implements Expression {}

    record InList(Expression operand, List<Expression> values, int at) implements Expression {}

    /** ANY or ALL, over a {@link Subquery} or an array. IN with a query is = ANY. */
    record Quantified(String symbol, boolean all, Expression left, Expression right, int at) implements Expression {}

    record Case(
            @Nullable Expression operand,
            List<When> branches,
            @Nullable Expression otherwise,
            int at) implements Expression {}

    record When(Expression condition, Expression result) {}

    /** A lenient one is DuckDB's TRY_CAST. */
    record Cast(Expression operand, TypeName type, boolean lenient, int at) implements Expression {}

    record Collate(Expression operand, String collation, int at) implements Expression {}

    record ArrayOf(List<Expression> elements, int at) implements Expression {}

    record ArrayQuery(Query query, int at) implements Expression {}

    record Row(List<Expression> fields, int at) implements Expression {}

    record Subquery(Query query, int at) implements Expression {}

    record Exists(Query query, int at) implements Expression {}

    record Subscript(Expression operand, Expression index, int at) implements Expression {}

    record Slice(
            Expression operand,
            @Nullable Expression lower,
            @Nullable Expression upper,
            int at) implements Expression {}

    /** A subscript or slice in parentheses, so that one which follows is not its next dimension. */
    record Enclosed(Expression part, int at) implements Expression {}

    /** The name is * for all fields. */
    record Field(Expression operand, String name, int at) implements Expression {}

    /** CURRENT_DATE and its like. The precision is negative if none is given. */
    record Keyword(String word, int precision, int at) implements Expression {}

    record Call(
            List<String> name,
            List<Argument> arguments,
            Aggregation aggregation,
            @Nullable Window over,
            int at) implements Expression {

        public static Call of(String name, int at, List<Expression> arguments) {
            List<Argument> plain = arguments.stream()
                    .map(value -> new Argument("", value, false, Span.NONE))
                    .toList();
            return new Call(List.of("pg_catalog", name), plain, Aggregation.NONE, null, at);
        }

        static Call unqualified(String name, int at, List<Expression> arguments) {
            return new Call(List.of(name), of(name, at, arguments).arguments(), Aggregation.NONE, null, at);
        }

        /** DuckDB reads x.f(y) as f(x, y). */
        public Call on(Expression receiver) {
            List<Argument> all = new ArrayList<>(arguments);
            all.addFirst(new Argument("", receiver, false, Span.NONE));
            return new Call(List.of(name.getLast()), all, aggregation, over, at);
        }

        public List<Expression> values() {
            return arguments.stream().map(Argument::value).toList();
        }
    }

    /** The name is empty for a positional argument. */
    record Argument(String name, Expression value, boolean variadic, Span span) {}

    /** What only a call of an aggregate or window function has. {@code nulls} is DuckDB's IGNORE NULLS. */
    record Aggregation(
            boolean star,
            boolean distinct,
            List<Query.Sort> order,
            boolean withinGroup,
            @Nullable Expression filter,
            Span nulls) {
        public static final Aggregation NONE = new Aggregation(false, false, List.of(), false, null, Span.NONE);
    }

    /** The base is the name of the window that this one extends, or empty. */
    record Window(
            String base,
            List<Expression> partition,
            List<Query.Sort> order,
            @Nullable Frame frame) {}

    record Frame(String unit, Bound start, Bound end, Span exclusion) {}

    record Bound(@Nullable Expression offset, String words) {}

    /** ROLLUP, CUBE or GROUPING SETS, in GROUP BY. */
    record GroupingSet(String words, List<Expression> members, int at) implements Expression {}

    /** DuckDB's list in brackets. */
    record ListOf(List<Expression> elements, int at) implements Expression {}

    /** An argument of one of DuckDB's list functions. A list comprehension is read as calls of those. */
    record Lambda(List<String> parameters, Expression body, int at) implements Expression {}

    /** DuckDB's COLUMNS. It repeats the expression round it for each column, or if unpacked is so many arguments. */
    record Columns(Expression selector, boolean unpacked, int at) implements Expression {}

    /** DuckDB's ALL, in GROUP BY or ORDER BY. */
    record All(int at) implements Expression {}

    /** Other syntax that only DuckDB has, such as a struct. Its tokens are kept, except those of its parts. */
    record Opaque(Span span, List<Part> parts, int at) implements Expression {}

    /** An expression inside DuckDB's syntax. */
    record Part(Expression value, Span span) {}

    /** It and all that is inside it, except in subqueries. BETWEEN has its operand twice, but that is listed once. */
    default List<Expression> nodes() {
        List<Expression> nodes = new ArrayList<>(List.of(this));
        Set<Expression> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int i = 0; i < nodes.size(); i++) {
            children(nodes.get(i)).filter(seen::add).forEach(nodes::add);
        }
        return nodes;
    }

    private static Stream<Expression> present(@Nullable Expression... nodes) {
        return Stream.of(nodes).flatMap(Stream::ofNullable);
    }

    private static Stream<Expression> children(Expression node) {
        return switch (node) {
            case Operator operator -> operator.operands().stream();
            case Junction junction -> junction.operands().stream();
            case Not not -> Stream.of(not.operand());
            case Is test -> Stream.of(test.operand());
            case Distinct test -> Stream.of(test.left(), test.right());
            case InList test -> Stream.concat(Stream.of(test.operand()), test.values().stream());
            case Quantified test -> Stream.of(test.left(), test.right());
            case Case choice ->
                Stream.concat(
                        present(choice.operand(), choice.otherwise()),
                        choice.branches().stream().flatMap(branch -> Stream.of(branch.condition(), branch.result())));
            case Cast cast -> Stream.of(cast.operand());
            case Collate collate -> Stream.of(collate.operand());
            case ArrayOf array -> array.elements().stream();
            case Row row -> row.fields().stream();
            case Subscript part -> Stream.of(part.operand(), part.index());
            case Slice part -> present(part.operand(), part.lower(), part.upper());
            case Enclosed enclosed -> Stream.of(enclosed.part());
            case Field field -> Stream.of(field.operand());
            case Call call -> call.values().stream();
            case ListOf list -> list.elements().stream();
            case Opaque opaque -> opaque.parts().stream().map(Part::value);
            default -> Stream.empty();
        };
    }
}
