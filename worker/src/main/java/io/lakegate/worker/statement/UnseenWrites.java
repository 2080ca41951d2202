package io.lakegate.worker.statement;

import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.ForeignKey;
import io.lakegate.worker.sql.change.ForeignKeyStatements;
import io.lakegate.worker.sql.change.KeyQuery;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.staging.KeySet;
import io.lakegate.worker.transaction.Transaction;
import io.lakegate.worker.transaction.TransactionSnapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Foreign keys for a write whose rows only DuckDB sees. All of the keys that children have are checked after it, and it
 * fails if an action was due. The orphans that there were before are not the write's doing. The caller has locked the tables.
 */
public record UnseenWrites(EnginePlanner planner, ConstraintTriggers triggers) {
    /** @param assigns whether the write may update the column of this name */
    public <T> T around(List<Relation> tables, StatementKind kind, Predicate<String> assigns, Supplier<T> write) {
        boolean adds = kind != StatementKind.DELETE && kind != StatementKind.TRUNCATE_TABLE;
        List<TableRule.ForeignKeyEnd> rules = tables.stream()
                .flatMap(table ->
                        TableRules.of(table, planner.context().environment()).ofKind(TableRule.ForeignKeyEnd.class))
                .filter(rule -> rule instanceof TableRule.References ? adds : kind != StatementKind.INSERT)
                .toList();
        if (rules.isEmpty() || triggers.areOff()) {
            return write.get();
        }
        Transaction transaction = planner.context().transaction();

        Map<Long, KeySet> oldOrphans = new HashMap<>();
        try {
            for (TableRule.ForeignKeyEnd rule : rules) {
                ForeignKey key = rule.key();
                // Keys that pass from row to row would leave no orphan to show that an action was due.
                if (rule instanceof TableRule.Referenced
                        && key.reference().action(false) != Constraint.Action.NO_ACTION
                        && key.referenced().stream().anyMatch(assigns)) {
                    throw key.actionImpossible();
                }
                if (rule instanceof TableRule.Referenced) {
                    boolean keepsKeys = kind == StatementKind.UPDATE
                            && key.referenced().stream().noneMatch(assigns);
                    transaction.lockAllRows(key.parent(), keepsKeys ? LockMode.FOR_NO_KEY_UPDATE : LockMode.FOR_UPDATE);
                }
                oldOrphans.computeIfAbsent(key.constraint().oid(), _ -> orphans(key));
            }
            T outcome = write.get();
            triggers.fire(() -> rules.forEach(rule -> schedule(
                    rule,
                    kind,
                    Objects.requireNonNull(
                            oldOrphans.get(rule.key().constraint().oid())))));
            return outcome;
        } finally {
            oldOrphans.values().forEach(KeySet::close);
        }
    }

    private void schedule(TableRule.ForeignKeyEnd rule, StatementKind kind, KeySet oldOrphans) {
        ForeignKey key = rule.key();
        TransactionSnapshot snapshot = planner.context().transaction().snapshot();
        // The keys that are gone are known only from their children, so none of those may be hidden.
        if (rule instanceof TableRule.Referenced
                && !snapshot.catchUp()
                && snapshot.later().had(key.child(), ConcurrentCommits.Effect.INSERTED)) {
            throw Conflicts.concurrentUpdate(key.child().name());
        }
        ForeignKeyStatements statements = new ForeignKeyStatements(key);
        try (KeySet keys = childKeys(key, statements.allButOldOrphans(), oldOrphans.relation())) {
            KeyQuery all = new KeyQuery(keys.rows().query(), KeyQuery.types(key.child(), key.columns()));
            boolean deleted = kind != StatementKind.UPDATE;
            if (rule instanceof TableRule.References) {
                triggers.childrenWritten(key, all);
                return;
            }
            switch (key.reference().action(deleted)) {
                case NO_ACTION -> triggers.parentsGone(key, all, deleted);
                case RESTRICT -> triggers.enqueue(key, all, actions -> actions.requireNoChildren(true));
                case CASCADE, SET_NULL, SET_DEFAULT -> triggers.enqueue(key, all, ForeignKeyActions::requireNoAction);
            }
        }
    }

    KeySet orphans(ForeignKey key) {
        return childKeys(key, new ForeignKeyStatements(key).orphans(), null);
    }

    private KeySet childKeys(ForeignKey key, Sql query, Environment.@Nullable Relation given) {
        List<SqlType.Field> fields = new KeyQuery(query, KeyQuery.types(key.child(), key.columns())).fields();
        return new NestedStatements(planner, given).buffer(query, fields);
    }
}
