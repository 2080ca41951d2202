package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A query that groups by a table's primary key may use the table's other columns too. DuckDB must be told to group by
 * those as well. Only the ones that are used outside an aggregate are added, because a key may be merely declared.
 */
final class DependentColumns {
    private record Table(Relation relation, RangeVariable range) {
        /** The indexes of the primary key's columns, if there is one. */
        Stream<List<Integer>> primaryKey() {
            List<String> names = relation.columnNames();
            return relation.constraints().stream()
                    .filter(constraint -> constraint.kind() == Constraint.Kind.PRIMARY_KEY)
                    .map(key -> key.parts().stream()
                            .map(part -> names.indexOf(part.column()))
                            .toList());
        }
    }

    private final List<Table> tables = new ArrayList<>();
    private final Map<String, Sql> allowed = new LinkedHashMap<>();
    private final List<Sql> used = new ArrayList<>();
    private int aggregates;

    void table(Relation relation, RangeVariable range) {
        tables.add(new Table(relation, range));
    }

    /** A grouping set is one key here, so the columns in it do not count. */
    void groupedBy(List<Sql> keys) {
        Set<String> texts = keys.stream().map(Sql::text).collect(Collectors.toSet());
        for (Table table : tables) {
            if (!texts.isEmpty() && hasKeyAmong(table, texts)) {
                List<Output> columns = table.range().columns();
                columns.forEach(column -> allowed.put(column.sql().text(), column.sql()));
            }
        }
        allowed.keySet().removeAll(texts);
    }

    private static boolean hasKeyAmong(Table table, Set<String> keys) {
        List<Output> columns = table.range().columns();
        return table.primaryKey()
                .anyMatch(key -> key.stream()
                        .allMatch(i -> keys.contains(columns.get(i).sql().text())));
    }

    /** @param withParts whether the columns inside the value count, as those of a whole row do */
    void mention(Value value, boolean withParts) {
        if (aggregates == 0 && !allowed.isEmpty()) {
            String text = value.sql().text();
            List.copyOf(allowed.keySet()).stream()
                    .filter(column -> withParts ? text.contains(column) : text.equals(column))
                    .forEach(column -> used.add(allowed.remove(column)));
        }
    }

    /** A column of the range's primary key, if it is a table that has one. */
    Optional<Sql> keyColumn(RangeVariable range) {
        return tables.stream()
                .filter(table -> table.range().name().equals(range.name()))
                .flatMap(Table::primaryKey)
                .findFirst()
                .map(key -> range.columns().get(key.getFirst()).sql());
    }

    boolean isInAggregate() {
        return aggregates > 0;
    }

    <T> T inAggregate(Supplier<T> translation) {
        aggregates++;
        try {
            return translation.get();
        } finally {
            aggregates--;
        }
    }

    List<Sql> used() {
        return used;
    }
}
