package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;

/** A select list with its stars expanded. Its values are translated on demand, because GROUP BY must come first. */
final class SelectList {
    private record Entry(String name, Supplier<Value> value, Function<Value, Column.Origin> origin) {
        Entry(String name, Supplier<Value> value) {
            this(name, value, _ -> Column.Origin.NONE);
        }

        Output output() {
            Value translated = value.get();
            return new Output(name, translated, origin.apply(translated));
        }
    }

    private final Context context;
    private final Expressions expressions;
    private final List<Entry> entries = new ArrayList<>();

    SelectList(Context context, Expressions expressions, List<Query.Item> items) {
        this.context = context;
        this.expressions = expressions;
        items.forEach(this::add);
    }

    /** The number of the output that a key of ORDER BY or GROUP BY names. */
    static OptionalInt position(Expression key) {
        return key instanceof Expression.Literal literal
                        && literal.kind() == Expression.LiteralKind.NUMBER
                        && literal.value().matches("-?\\d{1,9}")
                ? OptionalInt.of(Integer.parseInt(literal.value()))
                : OptionalInt.empty();
    }

    private void add(Query.Item item) {
        Expression written = item.value();
        if (written instanceof Expression.Star star) {
            expand(star)
                    .map(outputs -> context.reads().star(star, expressions.scope(), outputs))
                    .orElseGet(() -> List.of(new Output("", expressions.unexpanded(star))))
                    .forEach(this::add);
        } else if (written instanceof Expression.Field field && field.name().equals("*")) {
            Value record = expressions.value(field.operand());
            if (record.type().fields().isEmpty()) {
                add(new Output("", Value.of(SqlType.OPAQUE, "unnest($1)", record)));
            }
            record.type()
                    .fields()
                    .forEach(each -> add(new Output(each.name(), Names.fields(record, List.of(each.name())))));
        } else if (mentionsColumns(written)) {
            Sql alias = item.alias() == null ? Sql.empty() : Sql.of(" AS $1", Sql.name(item.alias()));
            entries.add(new Entry("", () -> Value.of(SqlType.OPAQUE, "$1$2", expressions.value(written), alias)));
        } else {
            entries.add(new Entry(Names.of(item), () -> expressions.value(written), value -> origin(written, value)));
        }
    }

    private void add(Output output) {
        entries.add(new Entry(output.name(), output::value, _ -> output.origin()));
    }

    /** As in PostgreSQL, a cast to the column's own type does not hide the column. */
    private Column.Origin origin(Expression written, Value value) {
        Expression bare = written instanceof Expression.Cast cast ? cast.operand() : written;
        if (!(bare instanceof Expression.Name name) || context.variables().has(name)) {
            return Column.Origin.NONE;
        }
        Value column = Names.resolve(expressions.scope(), name.parts());
        return column.type().onWire().equals(value.type().onWire())
                ? expressions.scope().originOf(column)
                : Column.Origin.NONE;
    }

    /** DuckDB's COLUMNS(...) turns one item into any number. */
    private static boolean mentionsColumns(Expression expression) {
        return switch (expression) {
            case Expression.Call call ->
                call.name().equals(List.of("columns")) || call.values().stream().anyMatch(SelectList::mentionsColumns);
            case Expression.Operator operator -> operator.operands().stream().anyMatch(SelectList::mentionsColumns);
            case Expression.Cast cast -> mentionsColumns(cast.operand());
            case Expression.Is test -> mentionsColumns(test.operand());
            default -> false;
        };
    }

    private Optional<List<Output>> expand(Expression.Star star) {
        Scope scope = expressions.scope();
        if (!star.modifiers().isEmpty()) {
            return Optional.empty();
        }
        if (star.qualifier().isEmpty()) {
            if (scope.ranges().isEmpty()) {
                throw context.error(SqlState.SYNTAX_ERROR, "SELECT * with no tables specified is not valid", star.at());
            }
            return Optional.of(scope.columns()).filter(_ -> scope.knowsAllColumns());
        }
        String name = star.qualifier().getLast();
        Optional<Range> range = scope.range(name);
        // To DuckDB it may be a struct.
        if (range.isEmpty() && scope.column(name).isEmpty() && !scope.mayHaveOtherColumns()) {
            throw Names.missingRange(name).at(context.source().text(), star.at());
        }
        return range.filter(found -> found.knowledge() != Range.Knowledge.NONE).map(Range::columns);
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
        return entries.get(index).value().get();
    }

    List<Output> outputs() {
        return entries.stream().map(Entry::output).toList();
    }
}
