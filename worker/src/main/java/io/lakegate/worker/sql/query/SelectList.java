package io.lakegate.worker.sql.query;

import io.lakegate.protocol.message.Column;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A select list with its stars expanded. Its values are translated on demand, because GROUP BY must come first. */
public final class SelectList {
    private record Entry(
            String name, Supplier<Value> value, Function<Value, Column.Origin> origin, boolean hasSubquery) {
        Output output(Value translated) {
            return new Output(name, translated, origin.apply(translated));
        }
    }

    private final Context context;
    private final Expressions expressions;

    private final List<Entry> entries = new ArrayList<>();
    private final Map<Integer, Value> pinned = new HashMap<>();

    public SelectList(Context context, Expressions expressions, List<Query.Item> items) {
        this.context = context;
        this.expressions = expressions;

        items.forEach(this::add);
    }

    private void add(Query.Item item) {
        Expression parsed = item.value();
        if (parsed instanceof Expression.Star star) {
            Optional<List<Output>> columns = expressions.stars().expand(star);
            columns.orElseGet(() -> List.of(new Output("", expressions.unexpanded(star))))
                    .forEach(this::add);
        } else if (parsed instanceof Expression.Field field && field.name().equals("*")) {
            Value record = expressions.value(field.operand());
            if (record.type().fields().isEmpty()) {
                add(new Output("", Value.of(SqlType.OPAQUE, "unnest($1)", record)));
            }
            Names.columnsOf(record).forEach(this::add);
        } else if (Stars.repeats(parsed) && expressions.scope().knowsAllColumns()) {
            expressions.stars().items(item).forEach(this::addValue);
        } else if (Stars.repeats(parsed)) {
            Sql alias = item.alias() == null ? Sql.empty() : Sql.of(" AS $1", Sql.name(item.alias()));
            Supplier<Value> value = () -> Value.of(SqlType.OPAQUE, "$1$2", expressions.value(parsed), alias);
            entries.add(new Entry("", value, _ -> Column.Origin.NONE, false));
        } else {
            addValue(item);
        }
    }

    private void addValue(Query.Item item) {
        Expression parsed = item.value();
        boolean hasSubquery = parsed.nodes().stream().anyMatch(Expressions::isSubquery);
        entries.add(new Entry(
                Names.of(item), () -> expressions.value(parsed), value -> origin(parsed, value), hasSubquery));
    }

    private void add(Output output) {
        entries.add(new Entry(
                output.name(), () -> expressions.scope().afterGrouping(output.value()), _ -> output.origin(), false));
    }

    /** As in PostgreSQL, a cast to the column's own type does not hide the column. */
    private Column.Origin origin(Expression parsed, Value value) {
        Expression bare = parsed instanceof Expression.Cast cast ? cast.operand() : parsed;
        if (!(bare instanceof Expression.Name name) || context.variables().has(name)) {
            return Column.Origin.NONE;
        }
        Value column = Names.resolve(expressions.scope(), name.parts());
        return column.type().onWire().equals(value.type().onWire())
                ? expressions.scope().originOf(column)
                : Column.Origin.NONE;
    }

    int size() {
        return entries.size();
    }

    boolean isOpen() {
        return indexOf("") >= 0;
    }

    int indexOf(String name) {
        return entries.stream().map(Entry::name).toList().indexOf(name);
    }

    Value value(int index) {
        return pinned.containsKey(index) ? expressions.scope().afterGrouping(pinned.get(index)) : original(index);
    }

    Value original(int index) {
        return entries.get(index).value().get();
    }

    /** If so, translating it twice would double the work with each level of nesting. */
    boolean hasSubquery(int index) {
        return entries.get(index).hasSubquery();
    }

    /** Has an output be exactly this key of GROUP BY. */
    void pin(int index, Value key) {
        pinned.put(index, key);
    }

    boolean isPinned(int index) {
        return pinned.containsKey(index);
    }

    public List<Output> outputs() {
        return IntStream.range(0, size())
                .mapToObj(i -> entries.get(i).output(value(i)))
                .toList();
    }
}
