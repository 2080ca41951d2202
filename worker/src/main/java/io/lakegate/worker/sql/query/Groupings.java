package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The keys of one GROUP BY. */
final class Groupings {
    /** @param again translates it anew */
    private record Key(Value value, Supplier<Value> again) {}

    private final Context context;
    private final Typing typing;
    private final Expressions expressions;
    private final Scope scope;
    private final SelectList list;
    private final List<Expression> parsed;
    private final boolean hasSets;
    private final List<Key> values = new ArrayList<>();
    private final Set<Integer> seen = new HashSet<>();

    /** By a key's text, the first output that was grouped by with that text. */
    private final Map<String, Integer> grouped = new HashMap<>();

    Groupings(Context context, Expressions expressions, SelectList list, Query.Select select) {
        this.context = context;
        this.expressions = expressions;
        this.list = list;
        parsed = spelledOut(select);
        typing = context.typing();
        scope = expressions.scope();
        hasSets = parsed.stream().anyMatch(Expression.GroupingSet.class::isInstance);
    }

    /** DuckDB's GROUP BY ALL would group by the forms that the client is shown. It stays where only DuckDB can tell. */
    private static List<Expression> spelledOut(Query.Select select) {
        if (select.groupBy().stream().noneMatch(Expression.All.class::isInstance)) {
            return select.groupBy();
        }
        List<Expression> keys = new ArrayList<>();
        for (Query.Item item : select.items()) {
            List<Expression> nodes = item.value().nodes();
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
        List<Supplier<Sql>> keys = parsed.stream().map(this::key).toList();
        scope.dependents().groupedBy(all(keys));
        if (!list.isOpen()
                && ((hasSets && scope.groupsByMergeable())
                        || values.stream().map(Key::value).anyMatch(typing::needsEqualityKey))) {
            values.stream()
                    .sorted(Comparator.comparingLong(key -> key.value().sql().size()))
                    .forEach(this::groupByValue);
        }
        return new ArrayList<>(all(keys));
    }

    private void groupByValue(Key key) {
        Value value = key.value();
        // A key that is computed from a shorter one now translates differently, and would be NULL in sets without it.
        boolean mayBeComputed =
                hasSets && (scope.groupsByKeys() || scope.groupsByMergeable()) && !scope.groupsByKeyOf(value);
        Value fromOthers = mayBeComputed ? key.again().get() : null;
        if (typing.needsEqualityKey(value) && value.constant() == null) {
            scope.groupByKeyOf(value, hasSets ? typing.equalityKey(value) : null);
        }
        if (fromOthers != null
                && !scope.groupsByKeyOf(fromOthers)
                && !fromOthers.sql().text().equals(value.sql().text())) {
            scope.standsFor(fromOthers, scope.afterGrouping(value));
        }
    }

    private static List<Sql> all(List<Supplier<Sql>> keys) {
        return keys.stream().map(Supplier::get).toList();
    }

    /**
     * Unlike ORDER BY, GROUP BY takes a name for an input column before it looks at the outputs. A key's SQL is known only
     * when all have been read.
     */
    private Supplier<Sql> key(Expression key) {
        if (key instanceof Expression.GroupingSet set) {
            List<Supplier<Sql>> members = set.members().stream().map(this::key).toList();
            return () -> Sql.of("$1 ($2)", Sql.word(set.words()), Sql.list(members, Supplier::get));
        }
        if (key instanceof Expression.Row row) {
            List<Supplier<Sql>> fields = row.fields().stream().map(this::key).toList();
            return () -> Sql.of("($1)", Sql.list(fields, Supplier::get));
        }

        OptionalInt position = Selects.position(context, key, "GROUP BY");
        if (position.isPresent() && list.isOpen()) {
            return () -> Sql.number(position.getAsInt());
        }
        int index =
                position.isPresent() ? Selects.checked(context, position.getAsInt(), list.size(), key, "GROUP BY") : -1;
        if (key instanceof Expression.Name(List<String> parts, int at)
                && parts.size() == 1
                && context.at(at, () -> scope.ownColumn(parts.getFirst())).isEmpty()) {
            index = list.indexOf(parts.getFirst());
        }
        int output = index;
        Supplier<Value> translation = () -> typing.settled(output >= 0 ? list.value(output) : expressions.value(key));
        Value value = translation.get();
        Selects.requireComparable(value);
        if (index >= 0 && list.hasSubquery(index) && !list.isOpen()) {
            list.pin(index, value);
        }
        Value apart = hasSets && !list.isOpen() ? toldApart(value, index) : value;
        values.add(new Key(apart, translation));
        scope.groupBy(apart);
        return () -> Selects.notPosition(scope.groupsByKeyOf(apart) ? typing.equalityKey(apart) : apart);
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
                        .filter(i -> !list.hasSubquery(i)
                                && typing.settled(list.original(i)).sql().text().equals(text))
                        .findFirst()
                        .orElse(-1);
        if (index < 0 || !seen.add(index)) {
            return index >= 0 && list.isPinned(index) ? list.value(index) : value;
        }
        if (value.constant() != null || grouped.computeIfAbsent(text, _ -> index) != index) {
            Sql nulls = Sql.list(Collections.nCopies(index + 2, Value.NULL));
            list.pin(index, Value.of(value.type(), "coalesce($1, $2)", value, nulls));
            return list.value(index);
        }
        return value;
    }
}
