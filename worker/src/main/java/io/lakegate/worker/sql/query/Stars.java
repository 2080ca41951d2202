package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Expands stars, with DuckDB's EXCLUDE, REPLACE and RENAME, and its COLUMNS, so that each column has its own type. */
final class Stars {
    private final Context context;
    private final Expressions expressions;
    private final Scope scope;

    /** The one column that each COLUMNS stands for, in the copies that were made of an expression. */
    private final IdentityHashMap<Expression, Value> chosen = new IdentityHashMap<>();

    Stars(Context context, Expressions expressions) {
        this.context = context;
        this.expressions = expressions;
        scope = expressions.scope();
    }

    /** Empty if only DuckDB knows the columns. */
    Optional<List<Output>> expand(Expression.Star star) {
        boolean isPlain = star.modifiers().isEmpty();
        return columns(star).map(all -> isPlain ? context.reads().star(star, scope, all) : modified(all, star, true));
    }

    private Optional<List<Output>> columns(Expression.Star star) {
        if (star.qualifier().isEmpty()) {
            if (scope.ranges().isEmpty()) {
                throw context.syntaxError("SELECT * with no tables specified is not valid", star.at());
            }
            return Optional.of(scope.columns()).filter(_ -> scope.knowsAllColumns());
        }
        String name = star.qualifier().getLast();
        Optional<RangeVariable> range = scope.range(name);
        // To DuckDB it may be a struct.
        if (range.isEmpty() && scope.column(name).isEmpty() && !scope.mayHaveOtherColumns()) {
            throw Names.missingRange(name).at(context.source().text(), star.at());
        }
        return range.filter(found -> found.knowledge() != RangeVariable.Knowledge.NONE)
                .map(RangeVariable::columns);
    }

    /** @param isItem whether it is an item of a select list, where a view's text can have its columns in its place */
    private List<Output> modified(List<Output> columns, Expression.Star star, boolean isItem) {
        Expression.Modifiers modifiers = star.modifiers();
        List<Output> outputs = new ArrayList<>(columns);
        Map<Integer, String> computed = new HashMap<>();
        for (int n = 0; n < modifiers.replaced().size(); n++) {
            Query.Item item = modifiers.replaced().get(n);
            Value value = expressions.value(item.value());
            Span span = modifiers.tokens().parts().get(n).span();
            for (int i : find(List.of(Names.of(item)), item.value().at(), columns)) {
                outputs.set(i, new Output(columns.get(i).name(), value));
                computed.put(i, new QueryText(context.source().slice(span.from(), span.to())).text());
            }
        }
        for (Query.Item item : modifiers.renamed()) {
            Expression.Name name = (Expression.Name) item.value();
            for (int i : find(name.parts(), name.at(), columns)) {
                Output old = outputs.get(i);
                outputs.set(i, new Output(Names.of(item), old.value(), old.origin()));
            }
        }
        List<Integer> kept = new ArrayList<>(Output.indexes(outputs, _ -> true));
        modifiers.excluded().forEach(name -> kept.removeAll(find(name.parts(), name.at(), columns)));
        context.reads().useAll(columns);
        if (isItem) {
            Stream<String> items = kept.stream()
                    .map(i -> computed.getOrDefault(i, ViewDependencies.spelled(columns.get(i), scope)) + " AS "
                            + Keywords.quoteIfNeeded(outputs.get(i).name()));
            context.reads().spell(star, scope, items);
        }
        return kept.stream().map(outputs::get).toList();
    }

    /** The indexes of the columns that have this name, which DuckDB takes in any letter case. */
    private List<Integer> find(List<String> parts, int at, List<Output> columns) {
        Value qualified = parts.size() > 1 ? Names.resolve(scope, parts) : null;
        List<Integer> found = Output.indexes(
                columns,
                each -> qualified == null
                        ? each.name().equalsIgnoreCase(parts.getFirst())
                        : each.value().equals(qualified));
        if (found.isEmpty()) {
            throw context.undefined(SqlState.UNDEFINED_COLUMN, "column", String.join(".", parts), at);
        }
        return found;
    }

    static boolean repeats(Expression expression) {
        return !repeating(expression).isEmpty();
    }

    private static List<Expression.Columns> repeating(Expression expression) {
        return expression.nodes().stream()
                .flatMap(node -> node instanceof Expression.Columns columns && !columns.unpacked()
                        ? Stream.of(columns)
                        : Stream.empty())
                .toList();
    }

    /** The expression once for each column of its COLUMNS, or just once if it has none. */
    List<Expression> repeated(Expression expression) {
        if (!repeats(expression) || !scope.knowsAllColumns()) {
            return List.of(expression);
        }
        return items(new Query.Item(expression, null)).stream()
                .map(Query.Item::value)
                .toList();
    }

    /** The same for an item that has COLUMNS. Each is named after its column, unless there is an alias. */
    List<Query.Item> items(Query.Item item) {
        List<Expression.Columns> nodes = repeating(item.value());
        List<List<Output>> selections = nodes.stream().map(this::selected).toList();
        List<String> names = Output.names(selections.getFirst());
        if (!selections.stream().map(Output::names).allMatch(names::equals)) {
            int at = nodes.getLast().at();
            throw context.syntaxError("each COLUMNS of an expression must give the same columns", at);
        }
        List<String> aliases = aliases(nodes.getFirst(), names, item.alias());
        List<Query.Item> items = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            for (int node = 0; node < nodes.size(); node++) {
                chosen.put(nodes.get(node), selections.get(node).get(i).value());
            }
            items.add(new Query.Item(
                    standIn(expressions.value(item.value()), item.value().at()), aliases.get(i)));
        }
        return items;
    }

    /** An alias may refer to the column's name as \0, and to the groups of the pattern that matched it. */
    private List<String> aliases(Expression.Columns columns, List<String> names, @Nullable String alias) {
        if (alias == null) {
            return names;
        }
        return columns.selector() instanceof Expression.Literal
                ? matching(columns, Sql.of(" AS $1", Sql.name(alias)))
                : names.stream().map(name -> alias.replace("\\0", name)).toList();
    }

    /** The arguments or elements, with the columns in the place of each *COLUMNS. */
    List<Expression> unpacked(List<Expression> parsed) {
        return parsed.stream()
                .flatMap(each ->
                        each instanceof Expression.Columns columns && columns.unpacked() && scope.knowsAllColumns()
                                ? selected(columns).stream().map(column -> standIn(column.value(), each.at()))
                                : Stream.of(each))
                .toList();
    }

    private Expression standIn(Value value, int at) {
        Expression standIn = new Expression.Columns(new Expression.All(at), false, at);
        chosen.put(standIn, value);
        return standIn;
    }

    Value current(Expression.Columns columns) {
        Value value = chosen.get(columns);
        if (value != null) {
            return value;
        }
        if (scope.knowsAllColumns()) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("COLUMNS is not supported here")
                    .withHint(Parsing.OTHER_DIALECT);
        }
        return Value.of(SqlType.OPAQUE, "$1COLUMNS($2)", Sql.of(columns.unpacked() ? "*" : ""), selector(columns));
    }

    private List<Output> selected(Expression.Columns columns) {
        if (columns.selector() instanceof Expression.Star star) {
            return modified(columns(star).orElseThrow(() -> noMatch(columns)), star, false);
        }
        List<Sql> names = Output.engineNames(scope.columns());
        List<Output> selected = matching(columns, Sql.empty()).stream()
                .map(name -> scope.columns().get(names.indexOf(Sql.name(name))))
                .toList();
        context.reads().useAll(selected);
        return selected;
    }

    /** DuckDB picks the columns, from a row that has only their names. */
    private List<String> matching(Expression.Columns columns, Sql alias) {
        Sql row = Sql.list(Output.engineNames(scope.columns()), name -> Sql.of("1 AS $1", name));
        Sql query = Sql.of("SELECT COLUMNS($1)$2 FROM (SELECT $3)", selector(columns), alias, row);
        return context.describe(query).orElseThrow(() -> noMatch(columns)).stream()
                .map(SqlType.Field::name)
                .toList();
    }

    private Sql selector(Expression.Columns columns) {
        return switch (columns.selector()) {
            case Expression.Lambda lambda -> new Lambdas(context, expressions).test(lambda, SqlType.TEXT);
            case Expression.Star star -> expressions.unexpanded(star).sql();
            case Expression other -> expressions.value(other).sql();
        };
    }

    private SqlException noMatch(Expression.Columns columns) {
        return context.error(SqlState.UNDEFINED_COLUMN, "COLUMNS matches no column", columns.at());
    }
}
