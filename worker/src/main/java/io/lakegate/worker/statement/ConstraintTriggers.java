package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.commit.ParentCache;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.change.DeferrableKey;
import io.lakegate.worker.sql.change.ForeignKey;
import io.lakegate.worker.sql.change.KeyQuery;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.staging.KeySet;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.transaction.DeferredChecks;
import io.lakegate.worker.transaction.KnownParents;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What PostgreSQL does in the triggers of constraints: the checks and actions that follow a session's writes, at the end
 * of the statement or, if they are deferred, of the transaction.
 *
 * <p>As there, the work that an action's own write causes goes to the end of one queue, so a cascade of any length needs
 * no stack. Unlike there, a piece of work is for all the keys of a write, and not for one row.
 */
public final class ConstraintTriggers {
    private record Work(KeySet keys, Consumer<Environment.Relation> action) {}

    private final Supplier<EnginePlanner> planner;
    private final DeferredChecks deferred;
    private final ParentCache parents;
    private final Queue<Work> queue = new ArrayDeque<>();
    private boolean firing;
    private long failures;
    private boolean suspended;

    /** @param planner one whose context has this object */
    public ConstraintTriggers(Supplier<EnginePlanner> planner, DeferredChecks deferred, ParentCache parents) {
        this.planner = planner;
        this.parents = parents;
        this.deferred = deferred;
    }

    EnginePlanner planner() {
        return planner.get();
    }

    private StatementContext context() {
        return planner.get().context();
    }

    boolean areOff() {
        return context().engine().settings().get(Settings.REPLICATION_ROLE).equals("replica");
    }

    /** Counts the writes that have failed here, and so after they changed rows. */
    public long failures() {
        return failures;
    }

    /** For writes that will be rolled back. */
    public <T> T suspendedDuring(Supplier<T> writes) {
        suspended = true;
        try {
            return writes.get();
        } finally {
            suspended = false;
        }
    }

    /** For the writes that the translator does not stage. */
    public UnseenWrites unseen() {
        return new UnseenWrites(planner.get(), this);
    }

    /** Hands all of a statement's changes to the transaction, and then does what they set off. */
    void write(List<StagedRows> all) {
        Transaction transaction = context().transaction();
        boolean isSettled = suspended || all.stream().allMatch(this::needsNoQuery);
        if (!isSettled) {
            // Otherwise the keys would be checked only at the commit, and a taken key is the error that comes first.
            transaction.prepareToStage(transaction.hasStarted());
        }
        all.forEach(staged -> transaction.writeBuffer().add(staged, !transaction.hasStarted()));
        if (!isSettled) {
            fire(() -> all.stream().filter(staged -> staged.rows().size() > 0).forEach(this::schedule));
        }
    }

    /** An insert that is all of its transaction has nothing to defer a check for, and its commit checks its keys. */
    private boolean needsNoQuery(StagedRows staged) {
        return staged.target().triggered().stream()
                .allMatch(rule -> !context().transaction().hasStarted()
                        && (!(rule instanceof TableRule.References(ForeignKey key))
                                || areOff()
                                || holdsParents(key, staged)));
    }

    private boolean holdsParents(ForeignKey key, StagedRows children) {
        return new KnownParents(context().engine(), context().transaction(), parents).hold(key, children);
    }

    private void schedule(StagedRows staged) {
        // PostgreSQL goes by the keys' age, which is not kept. This order passes whatever that one does.
        staged.target().triggered().stream()
                .sorted(Comparator.comparing(rule -> !changesChildren(rule, staged.change())))
                .forEach(rule -> schedule(rule, staged));
    }

    private static boolean changesChildren(TableRule.Triggered rule, RowChange change) {
        return rule instanceof TableRule.Referenced(ForeignKey key)
                && switch (key.reference().action(change.actions().contains(RowChange.Action.DELETE))) {
                    case CASCADE, SET_NULL, SET_DEFAULT -> true;
                    case NO_ACTION, RESTRICT -> false;
                };
    }

    private void schedule(TableRule.Triggered rule, StagedRows staged) {
        RowChange change = staged.change();
        Sql rows = staged.rows().query();
        switch (rule) {
            case TableRule.Deferrable(Constraint key) -> {
                DeferrableKey unique = new DeferrableKey(change.target().table(), key);
                KeyQuery.added(change, rows, key.keyColumns(), unique.leastParts())
                        .ifPresent(keys -> keysTaken(unique, keys));
            }
            case TableRule.ForeignKeyEnd _ when areOff() -> {}
            case TableRule.References(ForeignKey key)
            when !deferred.isDeferred(key.constraint()) && holdsParents(key, staged) -> {}
            case TableRule.References(ForeignKey key) ->
                KeyQuery.added(change, rows, key.columns(), key.leastParts())
                        .ifPresent(keys -> childrenWritten(key, keys));
            case TableRule.Referenced(ForeignKey key) -> {
                boolean follows = key.reference().action(false) == Constraint.Action.CASCADE;
                KeyQuery.deleted(change, rows, key.referenced()).ifPresent(keys -> parentsGone(key, keys, true));
                KeyQuery.replaced(change, rows, key.referenced(), follows)
                        .ifPresent(keys -> parentsGone(key, keys, false));
            }
        }
    }

    private void keysTaken(DeferrableKey unique, KeyQuery keys) {
        if (deferred.isDeferred(unique.key())) {
            deferred.add(unique.key(), DeferredChecks.Kind.IS_UNIQUE, unique.table(), keys);
        } else {
            enqueue(keys, taken -> requireUnique(unique, taken));
        }
    }

    private void requireUnique(DeferrableKey key, Environment.Relation keys) {
        new NestedStatements(planner.get(), keys).first(key.repeated()).ifPresent(values -> {
            throw key.violation(values);
        });
    }

    void childrenWritten(ForeignKey key, KeyQuery keys) {
        if (deferred.isDeferred(key.constraint())) {
            deferred.add(key.constraint(), DeferredChecks.Kind.HAS_PARENT, key.child(), keys);
        } else {
            enqueue(key, keys, ForeignKeyActions::requireParents);
        }
    }

    void parentsGone(ForeignKey key, KeyQuery keys, boolean deleted) {
        if (key.reference().action(deleted) == Constraint.Action.NO_ACTION && deferred.isDeferred(key.constraint())) {
            deferred.add(key.constraint(), DeferredChecks.Kind.HAS_NO_CHILD, key.parent(), keys);
        } else {
            enqueue(key, keys, actions -> actions.carryOut(deleted));
        }
    }

    void enqueue(ForeignKey key, KeyQuery query, Consumer<ForeignKeyActions> action) {
        enqueue(query, keys -> ForeignKeyActions.of(planner.get(), key, keys).ifPresent(action));
    }

    private void enqueue(KeyQuery query, Consumer<Environment.Relation> action) {
        try (Prepared prepared = context().engine().claim().prepare(query.sql());
                Result result = prepared.start()) {
            queue.add(new Work(KeySet.of(context().buffers(), result, query.fields()), action));
        }
    }

    /** Within an action it only schedules. */
    void fire(Runnable scheduling) {
        if (firing) {
            scheduling.run();
            return;
        }
        firing = true;
        try {
            scheduling.run();
            for (Work work = queue.poll(); work != null; work = queue.poll()) {
                try (KeySet keys = work.keys()) {
                    if (!keys.isEmpty()) {
                        work.action().accept(keys.relation());
                    }
                }
            }
        } catch (RuntimeException e) {
            failures++;
            throw e;
        } finally {
            firing = false;
            queue.forEach(work -> work.keys().close());
            queue.clear();
        }
    }

    /** Checks every row against a foreign key, whether or not triggers are off. */
    public void validate(long foreignKey) {
        ConstraintList all = constraints();
        ForeignKey key = ForeignKey.of(all, all.entry(foreignKey).orElseThrow());
        try (KeySet orphans = unseen().orphans(key)) {
            if (!orphans.isEmpty()) {
                ForeignKeyActions.of(planner.get(), key, orphans.relation())
                        .ifPresent(ForeignKeyActions::requireParents);
            }
        }
    }

    private ConstraintList constraints() {
        context().transaction().prepareToBind(StatementKind.SELECT);
        return context().environment().constraints();
    }

    /** SET CONSTRAINTS. No names stand for all. */
    public void setMode(List<List<String>> names, boolean defers) {
        List<Constraint> named =
                names.stream().flatMap(name -> named(name, defers).stream()).toList();
        deferred.setMode(named, defers);
        if (!defers) {
            deferred.run(oid -> names.isEmpty() || named.stream().anyMatch(each -> each.oid() == oid), this::check);
        }
    }

    private List<Constraint> named(List<String> name, boolean defers) {
        context().transaction().prepareToBind(StatementKind.SELECT);
        List<Constraint> found = context().environment().catalog().constraintsNamed(name);
        if (found.isEmpty()) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "constraint", name.getLast());
        }
        if (defers && !found.stream().allMatch(each -> each.status().deferrable())) {
            throw SqlState.WRONG_OBJECT_TYPE.error("constraint \"%s\" is not deferrable", name.getLast());
        }
        return found;
    }

    public void beforeCommit() {
        deferred.run(_ -> true, this::check);
    }

    /** A constraint that has been dropped meanwhile asks for nothing. */
    private void check(DeferredChecks.Check check, Environment.Relation keys) {
        ConstraintList all = constraints();
        all.entry(check.constraint()).ifPresent(entry -> {
            switch (check.kind()) {
                case HAS_PARENT ->
                    ForeignKeyActions.of(planner.get(), ForeignKey.of(all, entry), keys)
                            .ifPresent(ForeignKeyActions::requireParents);
                case HAS_NO_CHILD ->
                    ForeignKeyActions.of(planner.get(), ForeignKey.of(all, entry), keys)
                            .ifPresent(actions -> actions.requireNoChildren(true));
                case IS_UNIQUE -> requireUnique(new DeferrableKey(entry.table(), entry.constraint()), keys);
            }
        });
    }
}
