package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.SequenceSyntax.IdentityChange;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** Identity columns: their values, and what ALTER TABLE does to them. */
record Identities(DdlContext ddl, Relation table) {
    void change(Action.ChangeIdentity action) {
        Attribute column = table.requireColumn(action.column());
        String described = table.describeColumn(column.name());
        if (action.change() instanceof IdentityChange.Add add) {
            new SequenceOptions(ddl.context(), add.generated().options(), column.type()).over(null);
            require(column.notNull(), described + " must be declared NOT NULL before identity can be added");
            require(column.identity() == Identity.NONE, described + " is already an identity column");
            require(column.defaultText() == null, described + " already has a default value");
            new OwnedSequences(ddl).attach(table, column, add.generated());
        } else if (column.identity() == Identity.NONE) {
            boolean lenient = action.change() instanceof IdentityChange.Drop drop && drop.ifExists();
            ddl.script()
                    .skip(lenient, SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, described + " is not an identity column");
        } else if (action.change() instanceof IdentityChange.Alter alter) {
            Relation sequence = ddl.sequences().requireIdentityOf(table, column.name());
            new SequenceDefinitions(ddl).alter(sequence, alter.options(), column.type());
            if (alter.identity() != Identity.NONE) {
                ddl.redeclare(table, column.name(), was -> was.withIdentity(alter.identity()));
            }
        } else {
            List<Relation> owned =
                    ddl.sequences().identityOf(table, column.name()).stream().toList();
            new SequenceDrops(ddl).drop(owned, table, column.name(), false);
            ddl.redeclare(table, column.name(), was -> was.withIdentity(Identity.NONE));
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(otherwise);
        }
    }

    /** What another action means for a column's identity and sequences. Call it after that has been translated. */
    void follow(Action action) {
        switch (action) {
            case Action.RenameColumn rename ->
                new OwnedSequences(ddl).renamedColumn(table, rename.column(), rename.to());
            case Action.DropColumn drop -> {
                List<Relation> owned = ddl.sequences().ownedBy(table, drop.column());
                new SequenceDrops(ddl).drop(owned, table, drop.column(), drop.cascade());
            }
            case Action.SetDefault set -> requireNone(set.column());
            case Action.SetNotNull set when !set.notNull() -> requireNone(set.column());
            case Action.SetType set ->
                ddl.sequences().identityOf(table, set.column()).ifPresent(sequence -> {
                    SqlType type = ddl.columns().type(set.type()).type();
                    new SequenceDefinitions(ddl).alter(sequence, List.of(), type);
                });
            default -> {}
        }
    }

    private void requireNone(String column) {
        if (table.requireColumn(column).identity() != Identity.NONE) {
            throw SqlState.SYNTAX_ERROR
                    .error(table.describeColumn(column) + " is an identity column")
                    .withHint("Use ALTER TABLE ... ALTER COLUMN ... DROP IDENTITY first.");
        }
    }
}
