package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.RelationGuard;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.UpdatableView;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A view as the target of a write: how its table's rows look through it, and which of them it shows. */
record ViewTarget(Typing typing, RelationGuard guard, Relation view, UpdatableView shape) {
    /** The table's name in DuckDB's SQL, which no subquery of the view or the statement can hide. */
    private static final String TABLE = "@table";

    /** A row of the table as a row of the view, which it is only if the conditions hold. */
    record Seen(List<Output> columns, List<Condition> conditions) {}

    record Condition(Relation view, Sql sql) {}

    static ViewTarget of(Context context, Relation view) {
        Typing typing = context.typing();
        return UpdatableView.of(view, typing.environment().catalog())
                .map(shape -> new ViewTarget(typing, new RelationGuard(context), view, shape))
                .orElseThrow(
                        () -> SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                                .error("cannot change view \"%s\"", view.name())
                                .withDetail(
                                        "A view can be written if it shows columns of one table or such view, with no"
                                                + " DISTINCT, GROUP BY, LIMIT, WITH, set operation, window or set-returning function."));
    }

    From.Table table(From.Table written) {
        List<String> name = List.of(shape.table().schema(), shape.table().name());
        From.Alias alias = new From.Alias(TABLE, List.of(), List.of());
        return new From.Table(name, alias, written.version(), written.sample(), written.at());
    }

    /** The table's column that the view's shows. */
    Attribute column(String name) {
        return shape.columns()
                .get(view.columns().indexOf(view.requireColumn(name)))
                .orElseThrow(() -> SqlState.FEATURE_NOT_SUPPORTED
                        .error("cannot change column \"%s\" of view \"%s\"", name, view.name())
                        .withDetail("View columns that are not columns of their base relation are not updatable."));
    }

    /** The SQL is detached, because its positions are not in the client's statement. */
    Seen see(List<Output> row) {
        List<Value> values = row.stream().map(Output::value).toList();
        List<Condition> conditions = new ArrayList<>();
        for (UpdatableView.Layer layer : shape.layers()) {
            RangeVariable input = new RangeVariable(
                    layer.range(), named(layer.inputs(), values), List.of(), RangeVariable.Knowledge.EXACT);
            Expressions expressions = new Expressions(
                    new Context(layer.source(), typing, ViewDependencies.tracing(ViewDependencies.among(layer.uses()))),
                    Scope.of(input));
            Expression where = layer.select().where();
            if (where != null) {
                Value test = under(layer.view(), () -> expressions.as(SqlType.BOOL, where, "WHERE"));
                conditions.add(new Condition(layer.view(), test.sql().detached()));
            }
            values = new ArrayList<>();
            for (Query.Item item : layer.select().items()) {
                Value value = under(layer.view(), () -> expressions.value(item.value()));
                Value shown =
                        item.value() instanceof Expression.Name || value.type().isPacked()
                                ? value
                                : typing.settled(value).stored();
                values.add(Value.of(shown.sql().detached(), shown.type()));
            }
        }
        return new Seen(named(view.columnNames(), values), conditions);
    }

    private Value under(Relation layer, Supplier<Value> translation) {
        return guard.isVouchedFor(layer)
                ? typing.clearance().in(Clearance.Mode.TRUSTED, translation)
                : guard.under(layer, translation);
    }

    private static List<Output> named(List<String> names, List<Value> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> new Output(names.get(i), values.get(i)))
                .toList();
    }
}
