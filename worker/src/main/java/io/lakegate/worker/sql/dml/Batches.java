package io.lakegate.worker.sql.dml;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.change.BatchOrder;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates many runs of one INSERT, UPDATE or DELETE into one write over their {@link BatchRows}. Unless each run just
 * appends a row and returns nothing, the result has a row for each row that is changed, with the number of its statement
 * after the columns of RETURNING.
 *
 * <p>That is right only if no run can see another's effects. A statement for which that cannot be shown is refused. What
 * depends on the values is checked when the write runs, before it has changed anything, and fails with {@link #overlap}.
 */
public final class Batches {
    /** These tell of earlier runs, or change later ones. */
    private static final Set<String> DEPENDENT = Set.of("currval", "lastval", "setval", "set_config");

    public record Translated(QueryRows rows, BatchOrder order) {}

    private final Context context;

    private Batches(Context context) {
        this.context = context;
    }

    public static Translated translate(Context context, Statement statement) {
        Batches batches = new Batches(context);
        return switch (statement) {
            case Statement.Insert insert -> batches.insert(insert);
            case Statement.Update(var with, var table, var assignments, var from, var where, var returning)
            when from.isEmpty() && with.tables().isEmpty() -> batches.change(table, assignments, where, returning);
            case Statement.Delete(var with, var table, var using, var where, var returning)
            when using.isEmpty() && with.tables().isEmpty() -> batches.change(table, List.of(), where, returning);
            default -> throw refusal("it reads other rows than its own");
        };
    }

    private static SqlException refusal(String reason) {
        return SqlState.FEATURE_NOT_SUPPORTED.error("the statement runs row by row, because %s", reason);
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw refusal(otherwise);
        }
    }

    static RowCheck overlap(Sql test) {
        return new RowCheck(
                test, _ -> SqlState.CARDINALITY_VIOLATION.error("statements of a batch depend on each other"));
    }

    private Translated insert(Statement.Insert insert) {
        Query source = insert.source();
        List<List<Expression>> values =
                source != null && source.isOnlyBody() && source.body() instanceof Query.Values list
                        ? list.rows()
                        : List.of();
        require(
                values.size() == 1 && insert.with().tables().isEmpty() && !insert.byName(),
                "it is not one row of values");
        List<Expression> row = values.getFirst();
        Statement.Conflict conflict = insert.conflict();
        requireSelfContained(row.stream());
        requireSelfContained(
                conflict == null ? List.of() : conflict.assignments(),
                conflict == null ? null : conflict.where(),
                insert.returning());
        QueryRows rows = Writes.translate(context, insert, null);
        ChangePlan plan = context.changes().plan(Sql.empty()).orElse(null);
        if (plan == null) {
            return new Translated(rows, BatchOrder.APPENDS);
        }
        RowChange change = plan.changes().getFirst();
        BatchConstraints constraints = new BatchConstraints(context, change);
        if (conflict == null || conflict.assignments().isEmpty()) {
            boolean unordered = constraints.guard();
            return new Translated(
                    rows, conflict == null && unordered ? BatchOrder.APPENDS : new BatchOrder(List.of(), false, false));
        }
        requireKnownEffects(plan.subplans().get(1));
        require(!change.settled().isEmpty(), "it changes the key of its conflict");
        Relation table = change.target().table();
        require(isTable(insert.target()), "it writes through a view");
        List<String> named = insert.columns().isEmpty()
                ? table.columnNames()
                : insert.columns().stream().map(name -> name.parts().getFirst()).toList();
        Set<String> arbiter = table.constraints().stream()
                .filter(key -> change.settled().contains(key.name()))
                .flatMap(key -> key.columns().stream())
                .collect(Collectors.toSet());
        List<Expression> cells = IntStream.range(0, row.size())
                .filter(i -> arbiter.contains(named.get(i)))
                .mapToObj(row::get)
                .toList();
        // A sequence's values come in the order of the statements, and equal parameters must make equal keys.
        boolean repeatable = !plan.subplans().getFirst().query().isVolatile();
        return new Translated(
                rows, new BatchOrder(BatchKey.parameters(cells), constraints.guard() && repeatable, false));
    }

    private boolean isTable(From.Table name) {
        return context.typing()
                .environment()
                .table(name.name())
                .filter(found -> found.kind() == Relation.Kind.TABLE)
                .isPresent();
    }

    /** Without assignments it is a DELETE. */
    private Translated change(
            From.Table name,
            List<Statement.Assignment> assignments,
            @Nullable Expression where,
            List<Query.Item> returning) {
        requireSelfContained(assignments, where, returning);
        require(isTable(name), "it writes through a view");
        RowChange.Action action = assignments.isEmpty() ? RowChange.Action.DELETE : RowChange.Action.UPDATE;
        WriteTarget target = new WriteTarget(context, Query.With.NONE, name, null, Set.of(action), true);
        target.finding(action);
        require(
                target.table().columns().stream()
                        .noneMatch(column -> column.type().isOpaque()),
                "a column has a type of DuckDB's");
        Branches branches = new Branches(target, CarriedColumns.NONE);
        Map<String, Sql> values = target.assignments(assignments, branches.scope(true));
        BatchKey key = BatchKey.of(target.table(), values.keySet(), where);
        require(!key.conditions().isEmpty(), "it has no key");
        Sql join = target.where(target.scope(), key.condition());
        require(!join.isVolatile(), "its key is volatile");
        // A row that fails the rest of WHERE may pass it after another run, so it counts as an overlap too.
        Sql test = new Expressions(context, target.scope())
                .as(SqlType.BOOL, requireNonNull(where), "WHERE")
                .sql();
        branches.add(test, action, values);
        Sql found = branches.found(
                Sql.empty(),
                Sql.of(
                        "$1, $2$3",
                        target.sql(),
                        context.changes().batch().orElseThrow().item(),
                        join));
        RowCheck repeat = overlap(Sql.of("count(*) OVER (PARTITION BY $1) > 1", Locator.NAMES));
        RowChange change = branches.stage(found, repeat, Sql.empty(), false, Set.of());
        QueryRows rows = target.returning(change, returning, CarriedColumns.NONE);
        target.guard().finish();
        requireKnownEffects(
                context.changes().plan(Sql.empty()).orElseThrow().subplans().getFirst());
        boolean commutes = new BatchConstraints(context, change).guard();
        return new Translated(rows, new BatchOrder(BatchKey.parameters(key.conditions()), commutes, false));
    }

    /** A join gives its rows in any order, and a macro may read the table. */
    private void requireKnownEffects(Subplan joined) {
        require(joined.query().variance() != Variance.HAS_EFFECT, "it draws from a sequence");
        require(context.typing().findings().isComplete(), "only DuckDB understands a part of it");
    }

    private static void requireSelfContained(
            List<Statement.Assignment> assignments, @Nullable Expression where, List<Query.Item> returning) {
        List<Expression> returned = returning.stream().map(Query.Item::value).toList();
        require(BatchKey.parameters(returned).isEmpty(), "it returns a parameter");
        requireSelfContained(returned.stream());
        requireSelfContained(Stream.ofNullable(where));
        for (Statement.Assignment assignment : assignments) {
            requireSelfContained(Stream.concat(Stream.of(assignment.value()), assignment.subscripts().stream()));
        }
    }

    private static void requireSelfContained(Stream<Expression> expressions) {
        require(
                expressions.flatMap(each -> each.nodes().stream()).allMatch(Batches::isSelfContained),
                "it reads more than its row");
    }

    private static boolean isSelfContained(Expression node) {
        return switch (node) {
            case Expression.Subquery _, Expression.Exists _, Expression.ArrayQuery _ -> false;
            case Expression.Opaque _, Expression.Lambda _, Expression.Columns _ -> false;
            case Expression.Star star -> star.modifiers().isEmpty();
            case Expression.Call call -> {
                String function = call.name().getLast();
                yield !DEPENDENT.contains(function)
                        && !Variance.isAdvisoryLock(function)
                        && Signature.named(function).stream().noneMatch(Signature::returnsSet);
            }
            default -> true;
        };
    }
}
