package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The keys of one GROUP BY. */
final class Groupings {
    private final Context context;
    private final Typing typing;
    private final Expressions expressions;
    private final Scope scope;
    private final SelectList list;
    private final List<Expression> written;
    private final boolean hasSets;
    private final List<Value> values = new ArrayList<>();

    /** By a key's text, the first output that was grouped by with that text. */
    private final Map<String, Integer> grouped = new HashMap<>();

    Groupings(Context context, Expressions expressions, SelectList list, Query.Select select) {
        this.context = context;
        this.expressions = expressions;
        this.list = list;
        written = spelledOut(select);
        typing = context.typing();
        scope = expressions.scope();
        hasSets = written.stream().anyMatch(Expression.GroupingSet.class::isInstance);
    }

    /** DuckDB's GROUP BY ALL would group by the forms that the client is shown. It stays where only DuckDB can tell. */
    private static List<Expression> spelledOut(Query.Select select) {
        if (select.groupBy().stream().noneMatch(Expression.All.class::isInstance)) {
            return select.groupBy();
        }
        List<Expression> keys = new ArrayList<>();
        for (Query.Item item : select.items()) {
            List<Expression> nodes = RowExpressions.nodes(item.value());
            if (nodes.stream().anyMatch(Groupings::isUnclear)) {
                return select.groupBy();
            }
            if (nodes.stream().anyMatch(Expression.Name.class::isInstance)
                    && nodes.stream()
                            .allMatch(node -> !(node instanceof Expression.Call call) || Calls.isScalar(call))) {
                keys.add(item.value());
            }
        }
        return keys;
    }

    private static boolean isUnclear(Expression node) {
        return switch (node) {
            case Expression.Call call ->
                call.over() != null
                        || Calls.returnsSet(call)
                        || (!Calls.isScalar(call) && Calls.builtInName(call).isEmpty());
            case Expression.Field field -> field.name().equals("*");
            case Expression.Star _, Expression.Columns _, Expression.Row _ -> true;
            case Expression.Subquery _, Expression.Exists _, Expression.ArrayQuery _ -> true;
            default -> false;
        };
    }

    List<Sql> keys() {
        List<Sql> keys = new ArrayList<>(written.stream().map(this::key).toList());
        scope.dependents().groupedBy(keys);
        if (!hasSets && !list.isOpen() && values.size() == keys.size()) {
            for (int i = 0; i < keys.size(); i++) {
                Value value = values.get(i);
                if (typing.needsEqualityKey(value) && value.constant() == null && !isInAnother(value)) {
                    keys.set(i, typing.equalityKey(value).sql());
                    scope.groupByKeyOf(value);
                }
            }
        }
        return keys;
    }

    private boolean isInAnother(Value key) {
        String text = key.sql().text();
        return values.stream()
                        .filter(other -> other.sql().text().contains(text))
                        .count()
                > 1;
    }

    /** Unlike ORDER BY, GROUP BY takes a name for an input column before it looks at the outputs. */
    private Sql key(Expression key) {
        if (key instanceof Expression.GroupingSet set) {
            return Sql.of(
                    "$1 ($2)",
                    set.words(),
                    set.members().stream().map(this::key).toList());
        }
        if (key instanceof Expression.Row row) {
            return Sql.of("($1)", row.fields().stream().map(this::key).toList());
        }

        OptionalInt position = Selects.position(context, key, "GROUP BY");
        if (position.isPresent() && list.isOpen()) {
            return Sql.raw("" + position.getAsInt());
        }
        int index =
                position.isPresent() ? Selects.checked(context, position.getAsInt(), list.size(), key, "GROUP BY") : -1;
        if (key instanceof Expression.Name(List<String> parts, int at)
                && parts.size() == 1
                && context.at(at, () -> scope.ownColumn(parts.getFirst())).isEmpty()) {
            index = list.indexOf(parts.getFirst());
        }
        Value value = typing.settled(index >= 0 ? list.value(index) : expressions.value(key));
        Selects.requireComparable(value);
        if (hasSets && !list.isOpen()) {
            value = toldApart(value, index);
        }
        values.add(value);
        scope.groupBy(value);
        return Selects.notPosition(value);
    }

    /**
     * PostgreSQL knows a key by its place in the select list, and DuckDB by its text. So a constant, or the same
     * expression in a second place, needs a text of its own to be NULL in just the sets that lack it.
     */
    private Value toldApart(Value value, int given) {
        String text = value.sql().text();
        int index = given >= 0
                ? given
                : IntStream.range(0, list.size())
                        .filter(i ->
                                typing.settled(list.original(i)).sql().text().equals(text))
                        .findFirst()
                        .orElse(-1);
        if (index < 0 || list.isPinned(index)) {
            return index < 0 ? value : list.value(index);
        }
        if (value.constant() != null || grouped.computeIfAbsent(text, _ -> index) != index) {
            list.pin(index, Value.of(value.type(), "coalesce($1$2)", value, ", NULL".repeat(index + 2)));
            return list.value(index);
        }
        return value;
    }
}
