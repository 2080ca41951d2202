package io.lakegate.worker.sql.query;

import static java.util.stream.Collectors.joining;

import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a stored query reads, gathered while it is translated.
 *
 * <p>PostgreSQL stores a view with its names resolved. Here the text is stored, so the edits are gathered too that make
 * the text mean the same later: stars and natural joins are spelled out, and a column among several tables gets its table's name.
 */
public final class ViewDependencies {
    /** One mention of a relation. */
    public record Use(From.Table mention, List<String> name, RangeVariable range) {}

    public record Column(Use use, int index) {}

    private final boolean traces;
    private final UnaryOperator<List<String>> meaning;
    private final List<Use> uses = new ArrayList<>();
    private final IdentityHashMap<Value, Column> columns = new IdentityHashMap<>(2);
    private final List<Column> used = new ArrayList<>();
    private final Map<Expression.Name, String> qualified = new HashMap<>();
    private final Map<Expression.Name, Column> named = new HashMap<>();
    private final Map<Expression.Star, String> stars = new HashMap<>();

    private final SortedMap<Integer, List<String>> naturals = new TreeMap<>();

    private final List<Map.Entry<Expression.Literal, Value>> strings = new ArrayList<>();
    private Consumer<Value> observer = _ -> {};
    private boolean shapedByData;

    private ViewDependencies(boolean traces, UnaryOperator<List<String>> meaning) {
        this.traces = traces;
        this.meaning = meaning;
    }

    /** For a query that runs now and is not stored. */
    public static ViewDependencies untraced() {
        return new ViewDependencies(false, UnaryOperator.identity());
    }

    /** @param meaning gives the relation's name for a name as written */
    public static ViewDependencies tracing(UnaryOperator<List<String>> meaning) {
        return new ViewDependencies(true, meaning);
    }

    /** Bare names mean what they did when the query was stored, whatever the search path is now. */
    public static UnaryOperator<List<String>> among(List<Declarations.Name> known) {
        return name -> known.stream()
                .filter(relation -> name.equals(List.of(relation.name())))
                .map(relation -> List.of(relation.schema(), relation.name()))
                .findFirst()
                .orElse(name);
    }

    /** The statement's analysis learns of each column that is used, whether the query is stored or not. */
    void reportTo(Findings findings) {
        observer = findings::use;
    }

    boolean traces() {
        return traces;
    }

    void noteShapedByData() {
        shapedByData = traces;
    }

    /** Whether it has a PIVOT whose columns come from the data. */
    public boolean isShapedByData() {
        return shapedByData;
    }

    List<String> resolve(List<String> name) {
        return meaning.apply(name);
    }

    public void table(From.Table parsed, RangeVariable range) {
        if (traces) {
            Use use = new Use(parsed, resolve(parsed.name()), range);
            uses.add(use);
            for (int i = 0; i < range.columns().size(); i++) {
                columns.put(range.columns().get(i).value(), new Column(use, i));
            }
        }
    }

    void natural(From.Join join, List<String> shared) {
        if (traces && !shared.isEmpty()) {
            naturals.put(join.at(), shared);
        }
    }

    Value string(Expression.Literal literal, Value value) {
        if (traces) {
            strings.add(Map.entry(literal, value));
        }
        return value;
    }

    Value use(Value value) {
        observer.accept(value);
        if (traces && columns.containsKey(value)) {
            used.add(columns.get(value));
        }
        return value;
    }

    void useAll(List<Output> outputs) {
        outputs.forEach(output -> use(output.value()));
    }

    Value name(Expression.Name name, Scope scope, Value value) {
        Column column = traces ? columns.get(value) : null;
        String last = name.parts().getLast();
        if (column != null) {
            RangeVariable range = column.use().range();
            if (name.parts().size() != 2
                    && scope.range(range.name()).filter(range::equals).isPresent()) {
                qualified.put(name, Keywords.qualified(range.name(), last));
            }
            named.put(name, column);
        } else if (!value.type().fields().isEmpty()
                || (value.type().isOpaque() && scope.column(last).isEmpty())) {
            scope.range(last).ifPresent(range -> useAll(range.columns()));
        }
        return use(value);
    }

    List<Output> star(Expression.Star star, Scope scope, List<Output> outputs) {
        useAll(outputs);
        List<String> range = star.qualifier();
        Stream<String> items = outputs.stream()
                .map(each -> range.isEmpty() ? spelled(each, scope) : Keywords.qualified(range.getLast(), each.name()));
        spell(star, scope, items);
        return outputs;
    }

    void spell(Expression.Star star, Scope scope, Stream<String> items) {
        if (traces && scope.ranges().stream().allMatch(ViewDependencies::canBeNamed)) {
            stars.put(star, items.collect(joining(", ")));
        }
    }

    private static boolean canBeNamed(RangeVariable range) {
        return range.knowledge() == RangeVariable.Knowledge.EXACT
                && !range.name().startsWith("unnamed_subquery")
                && !range.name().equals("_rows")
                && Set.copyOf(Output.names(range.columns())).size()
                        == range.columns().size();
    }

    /** A column that a join has merged belongs to no range. */
    static String spelled(Output output, Scope scope) {
        return scope.ranges().stream()
                .filter(range -> range.columns().contains(output))
                .map(range -> Keywords.qualified(range.name(), output.name()))
                .findFirst()
                .orElse(Keywords.quoteIfNeeded(output.name()));
    }

    public List<Use> uses() {
        return uses;
    }

    /** The column that each name means, if that is a relation's. */
    public Map<Expression.Name, Column> named() {
        return named;
    }

    public List<Column> used() {
        return used;
    }

    /** The query's text, so edited that later columns, other settings and another day leave its meaning alone. */
    public QueryText pinned(Source source, Typing typing, Catalog catalog) {
        QueryText text = new QueryText(source);
        strings.forEach(each ->
                typing.localTimes().absolute(each.getValue()).ifPresent(time -> text.replace(each.getKey(), time)));
        stars.forEach(text::expand);
        naturals.forEach(text::joinUsing);
        qualified.forEach((name, replacement) -> {
            if (uses.size() > 1 || name.parts().size() > 2) {
                text.replace(name, replacement);
            }
        });

        for (Use use : uses) {
            List<String> name = use.name();
            boolean hasNamesake = name.size() == 1
                    && uses.stream()
                            .map(Use::name)
                            .anyMatch(
                                    other -> other.size() > 1 && other.getLast().equals(name.getLast()));
            catalog.relation(name)
                    .filter(_ -> hasNamesake)
                    .ifPresent(found -> text.retarget(use.mention(), found.schema(), found.name()));
        }
        return text;
    }

    /** For the stored query of a view, in which each name means what it did when that was created. */
    static Context contextOf(Relation view, Source query, Typing typing) {
        return new Context(
                query,
                typing,
                tracing(among(Relation.namesOf(typing.environment().dependencies(view)))));
    }
}
