package io.lakegate.worker.sql.dml;

import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.NullableSide;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The columns of some ranges, taken along through a subquery so that expressions outside it can still name them. */
final class CarriedColumns {
    static final CarriedColumns NONE = new CarriedColumns("", List.of(), List.of());

    private final String prefix;
    private final List<RangeVariable> ranges;
    private final List<Output> visible;

    /** By a range's name, what tells whether an outer join gave it a row. */
    private final Map<String, List<Output>> markers = new HashMap<>();

    /** By their SQL in the subquery. */
    private final Map<Sql, Sql> names = new LinkedHashMap<>();

    CarriedColumns(String prefix, List<RangeVariable> ranges, List<Output> visible) {
        this.prefix = prefix;
        this.ranges = ranges;
        this.visible = visible;
        Stream.concat(ranges.stream().flatMap(range -> range.columns().stream()), visible.stream())
                .filter(column -> !Clearance.withholds(column.sql()))
                .forEach(column -> names.putIfAbsent(column.value().sql().detached(), Sql.name(prefix + names.size())));
    }

    /** The ranges of a scope that came after the table being written. */
    static CarriedColumns after(WriteTarget table, Scope scope) {
        CarriedColumns others = new CarriedColumns(
                "@other",
                scope.ranges().stream().skip(1).toList(),
                scope.columns().stream().skip(table.named().columns().size()).toList());
        for (RangeVariable range : others.ranges) {
            scope.presence(range).ifPresent(marker -> {
                Output column = new Output(NullableSide.MARKER, Value.of(marker, SqlType.BOOL));
                others.markers.put(range.name(), List.of(column));
                others.names.putIfAbsent(marker.detached(), Sql.name(others.prefix + others.names.size()));
            });
        }
        return others;
    }

    /** For the subquery, each after a comma. */
    Sql selectList() {
        return Sql.join("", names.entrySet(), item -> Sql.of(", $1 AS $2", item.getKey(), item.getValue()));
    }

    /** For a query round that, each after a comma. */
    Sql passedOn() {
        return Sql.join("", names.values(), name -> Sql.of(", $1", name));
    }

    Scope addTo(Scope scope, String subquery) {
        List<RangeVariable> carried = new ArrayList<>();
        for (RangeVariable range : ranges) {
            List<Output> columns = outside(range.columns(), subquery);
            List<Output> hidden = outside(markers.getOrDefault(range.name(), List.of()), subquery);
            carried.add(new RangeVariable(range.name(), columns, hidden, RangeVariable.Knowledge.EXACT));
        }
        return scope.add(carried, outside(visible, subquery));
    }

    List<Output> outside(List<Output> columns, String subquery) {
        List<Output> outputs = new ArrayList<>();
        for (Output column : columns) {
            Sql name = names.getOrDefault(column.value().sql().detached(), Sql.name(prefix));
            Value carried = Value.of(column.value().type(), "$1.$2", Sql.name(subquery), name);
            outputs.add(Clearance.withholds(column.sql()) ? column : new Output(column.name(), carried));
        }
        return outputs;
    }
}
