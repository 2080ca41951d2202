package io.lakegate.worker.sql.dml;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.BatchRows;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keys and foreign keys let statements on different rows affect each other. A constraint holds after each statement, and
 * a batch is checked only as a whole, so this finds the batches that would pass where a statement would fail.
 */
final class BatchConstraints {
    private final Context context;
    private final RowChange change;
    private final Relation table;
    private final ConstraintList constraints;

    BatchConstraints(Context context, RowChange change) {
        this.context = context;
        this.change = change;
        table = change.target().table();
        constraints = context.typing().environment().catalog().constraints();
    }

    /** Refuses the statement, or adds the checks that it needs. Returns whether the order of its runs is free. */
    boolean guard() {
        if (change.actions().contains(RowChange.Action.DELETE)) {
            requireOneWayToEachReferrer();
            return true;
        }
        for (Constraint key : table.constraints()) {
            if (change.settled().contains(key.name()) || Collections.disjoint(key.columns(), change.assigned())) {
                continue;
            }
            Batches.require(constraints.referrers(key).isEmpty(), "it changes a key that is referred to");
            change.uncheckedKeys().stream()
                    .filter(each -> each.name().equals(key.name()))
                    .forEach(this::checkHandovers);
        }
        List<Constraint> own = change.actions().contains(RowChange.Action.INSERT) ? selfReferences() : List.of();
        own.forEach(this::checkForwardReferences);
        return own.isEmpty() && (change.onlyInserts() || change.uncheckedKeys().isEmpty());
    }

    private List<Constraint> selfReferences() {
        return referrers(table)
                .filter(entry -> entry.table().oid() == table.oid())
                .map(ConstraintList.Entry::constraint)
                .toList();
    }

    private Stream<ConstraintList.Entry> referrers(Relation parent) {
        return parent.constraints().stream().flatMap(key -> constraints.referrers(key).stream());
    }

    /** One delete's cascade must not remove or change a row that decides what another delete does. */
    private void requireOneWayToEachReferrer() {
        Set<Long> changed = new HashSet<>(Set.of(table.oid()));
        Set<Long> checked = new HashSet<>();
        Deque<Relation> parents = new ArrayDeque<>(List.of(table));
        while (!parents.isEmpty()) {
            for (ConstraintList.Entry child : referrers(parents.remove()).toList()) {
                String action = requireNonNull(child.constraint().reference()).onDelete();
                if (action.equals("NO ACTION") || action.equals("RESTRICT")) {
                    checked.add(child.table().oid());
                } else {
                    Batches.require(
                            !action.equals("SET DEFAULT")
                                    && changed.add(child.table().oid()),
                            "its cascades may meet");
                    parents.add(child.table());
                }
            }
        }
        Batches.require(Collections.disjoint(changed, checked), "it removes rows that refer to others that it removes");
    }

    /** A row takes the key that another statement's row gives up. */
    private void checkHandovers(UniqueKey key) {
        Sql rows = Sql.name(change.subplan());
        Sql olds = Sql.list(change.assigned(), name -> Sql.of("$1 AS $2", RowChange.old(name), Sql.name(name)));
        Sql before = Sql.of("(SELECT * REPLACE ($1) FROM $2)", olds, rows);
        Sql number = BatchRows.STATEMENT;
        Sql takers = Sql.of(
                "SELECT _new.$1 FROM ($2) AS _new JOIN ($3) AS _old ON $4 AND _new.$1 <> _old.$1",
                number,
                key.of(rows, number),
                key.of(before, number),
                key.matches());
        refuse(Sql.of("$1 WHERE $2 IN ($3)", rows, number, takers));
    }

    /** A row refers to one that only a later statement writes. */
    private void checkForwardReferences(Constraint foreignKey) {
        List<String> referring = foreignKey.keyColumns();
        List<String> referenced = constraints.referencedColumns(requireNonNull(foreignKey.reference()));
        Expressions expressions = new Expressions(context, scopeOf("_child", "_parent"));
        Sql same =
                Sql.join(" AND ", IntStream.range(0, referring.size()).boxed().toList(), i -> {
                    List<Expression> sides = List.of(
                            new Expression.Name(List.of("_child", referring.get(i)), 0),
                            new Expression.Name(List.of("_parent", referenced.get(i)), 0));
                    return expressions.value(new Expression.Operator("=", sides, 0));
                });
        Sql rows = Sql.of("(SELECT *, row_number() OVER () AS \"@order\" FROM $1)", Sql.name(change.subplan()));
        refuse(Sql.of(
                "$1 AS _child SEMI JOIN $1 AS _parent ON $2 AND _parent.\"@order\" > _child.\"@order\"", rows, same));
    }

    private Scope scopeOf(String... ranges) {
        RuleTranslator translator = new RuleTranslator(context, table);
        return new Scope(null)
                .add(Stream.of(ranges).map(name -> translator.range(name, name)).toList(), List.of());
    }

    /** Fails the batch if this FROM clause has a row. */
    private void refuse(Sql from) {
        Sql query = Sql.of(
                "SELECT $1, 0 AS $2 FROM $3 LIMIT 1",
                Sql.names(table.columnNames()),
                Sql.name(Subplan.VIOLATION),
                from);
        List<RowCheck> always = List.of(Batches.overlap(Sql.bool(true)));
        context.changes().add(new Subplan(context.changes().nextName(), query, always, change.target()));
    }
}
