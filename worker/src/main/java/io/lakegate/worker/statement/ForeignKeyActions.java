package io.lakegate.worker.statement;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.lock.Grant;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.ForeignKey;
import io.lakegate.worker.sql.change.ForeignKeyStatements;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeySet;
import io.lakegate.worker.transaction.Transaction;
import io.lakegate.worker.transaction.TransactionLocks;
import io.lakegate.worker.transaction.TransactionSnapshot;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks one set of keys against a foreign key, or carries out its action for them.
 *
 * <p>As in PostgreSQL, whoever writes a child holds its parent FOR KEY SHARE until the commit. So whoever has locked a
 * parent to remove its key finds all of its children in the newest snapshot. A transaction that must stay on an older one
 * asks another connection.
 */
record ForeignKeyActions(
        ForeignKey key, ForeignKeyStatements statements, NestedStatements nested, Transaction transaction) {
    /** Locks both tables. Empty if the foreign key has been dropped meanwhile. */
    static Optional<ForeignKeyActions> of(EnginePlanner planner, ForeignKey known, Environment.Relation keys) {
        Transaction transaction = planner.context().transaction();
        transaction.prepareToStage(false);
        transaction.locks().lockTable(known.parent(), LockMode.ROW_SHARE);
        transaction.locks().lockTable(known.child(), LockMode.ROW_SHARE);
        ConstraintList all = planner.context().environment().constraints();
        return all.entry(known.constraint().oid())
                .map(entry -> ForeignKey.of(all, entry))
                .map(key -> new ForeignKeyActions(
                        key, new ForeignKeyStatements(key), new NestedStatements(planner, keys), transaction));
    }

    void requireParents() {
        TransactionSnapshot snapshot = transaction.snapshot();
        for (boolean isFirst = true; ; isFirst = false) {
            long readAt = snapshot.id();
            Ranges parents = Ranges.of(nested.numbers(statements.parents()));
            boolean lacksOne = parents.contains(ForeignKeyStatements.NO_PARENT);
            // An older lock may cover a row only because it is coarse, and then nobody has seen whether that is still
            // there.
            boolean isHeld = transaction.locks().keepRows(key.parent(), parents) == Grant.HELD_ALREADY && !isFirst;
            if (isHeld && !lacksOne) {
                return;
            }
            boolean isNewest = snapshot.catchUp();
            if (!isHeld && snapshot.since(readAt).had(key.parent(), ConcurrentCommits.Effect.DELETED)) {
                continue;
            }
            if (!isHeld && !isNewest) {
                requireStillThere(parents);
            }
            // A row may have been changed again since it got its key, but that is only worth asking now.
            if (lacksOne) {
                nested.first(statements.orphaned()).ifPresent(values -> {
                    throw key.notPresent(values);
                });
            }
            // A parent that has come meanwhile is not locked yet.
            if (!lacksOne || !snapshot.since(readAt).had(key.parent(), ConcurrentCommits.Effect.INSERTED)) {
                return;
            }
        }
    }

    private void requireStillThere(Ranges parents) {
        if (isDoubtful(key.parent(), ConcurrentCommits.Effect.DELETED)) {
            Ranges now = Ranges.of(nested.inNewest(statements.parents(), NestedStatements::numbers));
            Ranges lost = parents.minus(now).minus(Ranges.of(ForeignKeyStatements.NO_PARENT));
            if (!lost.isEmpty() || parents.contains(ForeignKeyStatements.ALL_ROWS)) {
                throw Conflicts.concurrentUpdate(key.parent().name());
            }
        }
    }

    /** Whether commits after the snapshot have done this to the table. It fails if their rows cannot be looked at. */
    private boolean isDoubtful(Relation table, ConcurrentCommits.Effect effect) {
        ConcurrentCommits later = transaction.snapshot().later();
        boolean had = TransactionLocks.isShared(table) && later.had(table, effect);
        if (had && (!ForeignKeyStatements.hasSnapshots(table) || later.had(table, ConcurrentCommits.Effect.DEFINED))) {
            throw Conflicts.concurrentUpdate(table.name());
        }
        return had;
    }

    /** @param replaceable whether a key is in order if another parent has it now */
    void requireNoChildren(boolean replaceable) {
        referenced(replaceable).ifPresent(values -> {
            throw key.stillReferenced(values);
        });
    }

    /** For keys of which it is not known whether they were deleted, or what they were changed to. */
    void requireNoAction() {
        referenced(true).ifPresent(values -> {
            throw key.actionImpossible(values);
        });
    }

    /** A child counts only once it is locked, since another transaction may be about to delete it. */
    private Optional<List<@Nullable String>> referenced(boolean replaceable) {
        while (true) {
            boolean isNewest = transaction.snapshot().catchUp();
            List<@Nullable String> found = nested.first(statements.referenced(false))
                    // Mostly there is no child, and then the parents need not be read.
                    .flatMap(child -> replaceable ? nested.first(statements.referenced(true)) : Optional.of(child))
                    .orElse(null);
            if (found == null) {
                return isNewest ? Optional.empty() : referencedLater(replaceable);
            }
            String id = found.getLast();
            Ranges child = id == null ? Ranges.NONE : Ranges.of(Long.parseLong(id));
            if (transaction.locks().keepRows(key.child(), child) == Grant.HELD_ALREADY) {
                if (id != null
                        && !isNewest
                        && isDoubtful(key.child(), ConcurrentCommits.Effect.DELETED)
                        && nested.inNewest(statements.referenced(false), NestedStatements::first)
                                .isEmpty()) {
                    throw Conflicts.concurrentUpdate(key.child().name());
                }
                return Optional.of(found.subList(0, found.size() - 1));
            }
        }
    }

    /** The first key of a child that the snapshot hides. */
    private Optional<List<@Nullable String>> referencedLater(boolean replaceable) {
        if (!isDoubtful(key.child(), ConcurrentCommits.Effect.INSERTED)) {
            return Optional.empty();
        }
        Sql query = statements.referencedAfter(transaction.snapshot().id());
        if (!replaceable) {
            return nested.inNewest(query, NestedStatements::first);
        }
        try (KeySet gone = nested.buffer(
                statements.unreplaced(), requireNonNull(nested.keys()).columns())) {
            return new NestedStatements(nested.planner(), gone.relation()).inNewest(query, NestedStatements::first);
        }
    }

    /** For keys that parents no longer have. */
    void carryOut(boolean deleted) {
        Constraint.Reference reference = key.reference();
        List<String> cleared = deleted && !reference.cleared().isEmpty()
                ? reference.cleared()
                : key.constraint().columns();
        switch (reference.action(deleted)) {
            case NO_ACTION -> requireNoChildren(true);
            case RESTRICT -> requireNoChildren(false);
            case CASCADE -> changeChildren(deleted ? statements.deleteChildren() : statements.followParents());
            case SET_NULL -> changeChildren(statements.clear(cleared, Sql.of("NULL")));
            case SET_DEFAULT -> {
                changeChildren(statements.clear(cleared, Sql.of("DEFAULT")));
                // The default may be the very key that is gone, and then no child has changed.
                requireNoChildren(true);
            }
        }
    }

    private void changeChildren(Sql write) {
        if (!transaction.snapshot().catchUp() && referencedLater(false).isPresent()) {
            throw Conflicts.concurrentUpdate(key.child().name());
        }
        nested.write(write);
    }
}
