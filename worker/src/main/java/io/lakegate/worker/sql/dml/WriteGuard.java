package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Policies;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.RelationGuard;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.UpdatableView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies privileges, policies and a view's options to the table that a statement writes. */
final class WriteGuard {
    private final Context context;
    private final Clearance clearance;
    private final RelationGuard guard;
    private final Relation table;
    private final @Nullable ViewTarget view;
    private final Optional<Policies> policies;
    private final boolean isBarrier;

    /**
     * Each holds what the policies for SELECT require, which they do only of a write that reads a column. They are emptied at
     * the end if it has read none, so whatever has used one earlier errs on the safe side.
     */
    private final List<List<Sql>> ifRead = new ArrayList<>();

    private boolean isRead;
    private boolean isWritten;

    WriteGuard(Context context, Relation table, @Nullable ViewTarget view) {
        this.context = context;
        this.table = table;
        this.view = view;
        clearance = context.typing().clearance();
        guard = new RelationGuard(context);
        guard.requireSchemaOf(named());
        policies = view == null
                ? Policies.of(context, table)
                : guard.under(view.shape().views().getLast(), () -> Policies.of(context, table));
        Batches.require(
                context.changes().batch().isEmpty()
                        || policies.filter(Policies::readTables).isEmpty(),
                "its policies read other rows");
        isBarrier = view != null && guard.isBarrier(view.view());
    }

    private Relation named() {
        return view == null ? table : view.view();
    }

    /** Gives the relation that is named, and then each one under it, while acting for whoever must be allowed to write it. */
    private void forEachLevel(Consumer<Relation> check) {
        check.accept(named());
        List<Relation> views = view == null ? List.of() : view.shape().views();
        for (int i = 0; i < views.size(); i++) {
            Relation under = i + 1 < views.size() ? views.get(i + 1) : table;
            guard.under(views.get(i), () -> {
                check.accept(under);
                return true;
            });
        }
    }

    /** @param columns the table's. With none, any one will do */
    void require(Privilege privilege, List<Attribute> columns) {
        isWritten |= privilege != Privilege.SELECT;
        isRead |= privilege == Privilege.SELECT;
        forEachLevel(relation -> {
            guard.require(relation, privilege);
            if (clearance.applies()) {
                Securable subject = clearance.rights().on(relation);
                Principal actor = clearance.actor();
                boolean hasAll = actor.has(subject, privilege)
                        || columns.stream()
                                .allMatch(column -> namesIn(relation, column)
                                        .anyMatch(name -> actor.has(subject, privilege, name)));
                clearance.refuseUnless(hasAll, subject);
            }
        });
    }

    private Stream<String> namesIn(Relation relation, Attribute column) {
        List<Optional<Attribute>> shown = UpdatableView.of(
                        relation, context.typing().environment().catalog())
                .map(UpdatableView::columns)
                .orElse(List.of());
        return IntStream.range(0, shown.size())
                .filter(i -> shown.get(i).equals(Optional.of(column)))
                .mapToObj(i -> relation.columns().get(i).name());
    }

    /** A row of what is named, for the statement's own expressions. */
    RangeVariable readable(RangeVariable row) {
        RangeVariable range = guard.readable(named(), row);
        if (policies.isPresent() || view != null) {
            // The others are refused if they are used.
            Stream.concat(row.columns().stream(), row.hidden().stream())
                    .forEach(column -> clearance.whenUsed(column.value(), () -> isRead = true));
        }
        return range;
    }

    /** As in PostgreSQL, a MERGE must be allowed the subqueries of the policies for all commands, whatever its actions. */
    void clearAllPolicies(RangeVariable row) {
        policies.ifPresent(all -> {
            List.of(Privilege.UPDATE, Privilege.DELETE).forEach(command -> all.using(command, row));
            List.of(Privilege.UPDATE, Privilege.INSERT).forEach(command -> all.checks(command, row));
        });
    }

    /** Comes when the whole statement has been translated. */
    void finish() {
        if (!isWritten) {
            require(Privilege.SELECT, List.of());
        }
        if (!isRead) {
            ifRead.forEach(slot -> slot.set(0, Sql.bool(true)));
        } else if (view != null && !guard.isVouchedFor(view.view())) {
            Relation read = view.view();
            guard.opened(
                    read,
                    context.typing()
                            .environment()
                            .relation(List.of(read.schema(), read.name()))
                            .orElseThrow());
        }
    }

    private Sql ifRead(Sql test) {
        ifRead.add(new ArrayList<>(List.of(test)));
        return new Sql.Sequence(ifRead.getLast());
    }

    /**
     * What an existing row must satisfy for the statement to find it. Empty if it finds all.
     *
     * @param command SELECT if the statement's actions have policies of their own
     */
    Optional<Sql> filter(Privilege command, RangeVariable row) {
        List<Sql> tests = new ArrayList<>();
        policies.ifPresent(all -> {
            tests.add(ifRead(all.using(Privilege.SELECT, row)));
            if (command != Privilege.SELECT) {
                tests.add(all.using(command, row));
            }
        });
        if (view != null && isBarrier) {
            view.see(row.columns()).conditions().forEach(condition -> tests.add(Sql.of("($1)", condition.sql())));
        }
        return tests.isEmpty() ? Optional.empty() : Optional.of(Sql.join(" AND ", tests));
    }

    /** The test of a branch, which fails for an existing row that the command may not change. */
    Sql demanding(Sql test, Privilege command, RangeVariable row, String whose) {
        Sql refusal = Raise.error(
                SqlState.INSUFFICIENT_PRIVILEGE,
                "%s row violates row-level security policy (USING expression) for table \"%s\""
                        .formatted(whose, table.name()));
        return filter(command, row)
                .map(allowed ->
                        Sql.of("CASE WHEN $1 THEN CASE WHEN $2 THEN true ELSE $3 END END", test, allowed, refusal))
                .orElse(test);
    }

    /** The table's rules, with those that new rows of these kinds must obey here. */
    TableRules rules(RuleTranslator plain, Set<RowChange.Action> actions) {
        List<TableRule> first = new ArrayList<>();
        List<TableRule> last = new ArrayList<>();
        for (RowChange.Action action : actions) {
            policies.ifPresent(all -> {
                all.checks(Privilege.valueOf(action.name()), plain.row())
                        .forEach(test -> first.add(policyCheck(action, test.name(), test.sql())));
                all.checks(Privilege.SELECT, plain.row())
                        .forEach(test -> first.add(policyCheck(action, test.name(), ifRead(test.sql()))));
            });
            if (view != null) {
                checkOptions(view, plain).forEach(check -> last.add(new TableRule.Guard(action, check)));
            }
        }
        return first.isEmpty() && last.isEmpty() ? plain.rules() : plain.rules().between(first, last);
    }

    private TableRule policyCheck(RowChange.Action action, String policy, Sql test) {
        String named = policy.isEmpty() ? "" : " \"%s\"".formatted(policy);
        return new TableRule.Guard(
                action,
                new RowCheck(
                        fails(test),
                        _ -> SqlState.INSUFFICIENT_PRIVILEGE.error(
                                "new row violates row-level security policy%s for table \"%s\"", named, table.name())));
    }

    private static Sql fails(Sql test) {
        return Sql.of("NOT coalesce($1, false)", test);
    }

    /** A view's condition is checked if it has the option, or if a view over it has the cascaded one. */
    private List<RowCheck> checkOptions(ViewTarget target, RuleTranslator plain) {
        Set<Relation> checked = new HashSet<>();
        boolean cascades = false;
        for (Relation each : target.shape().views()) {
            Set<Access.ViewOption> options = each.access().viewOptions();
            cascades |= options.contains(Access.ViewOption.CASCADED_CHECK);
            if (cascades || options.contains(Access.ViewOption.LOCAL_CHECK)) {
                checked.add(each);
            }
        }
        if (checked.isEmpty()) {
            return List.of();
        }
        // A condition may have a subquery.
        Batches.require(context.changes().batch().isEmpty(), "its view has a check option");
        context.changes().noteRead();
        return target.see(plain.row().columns()).conditions().stream()
                .filter(condition -> checked.contains(condition.view()))
                .map(condition -> new RowCheck(
                        fails(condition.sql()),
                        row -> plain.error(
                                SqlState.WITH_CHECK_OPTION_VIOLATION,
                                "new row violates check option for view \"%s\""
                                        .formatted(condition.view().name()),
                                row)))
                .toList();
    }
}
