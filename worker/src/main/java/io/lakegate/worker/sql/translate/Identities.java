package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.families.system.SequenceFunctions;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.SequenceSyntax.IdentityChange;
import java.util.List;

/** Identity columns: their values, and what ALTER TABLE does to them. */
record Identities(Targets targets, Relation table) {
    /** The next value of the column's sequence, in the column's type, under any search path. */
    static Value next(Context context, Relation table, Attribute column) {
        Relation sequence = sequence(context.typing().environment().catalog(), table, column);
        return SequenceFunctions.next(sequence).castTo(column.type());
    }

    private static Relation sequence(Catalog catalog, Relation table, Attribute column) {
        return Sequences.of(catalog)
                .identityOf(table, column.name())
                .orElseThrow(() -> new SqlException(
                                SqlState.UNDEFINED_OBJECT,
                                "the sequence of %s is missing".formatted(Targets.columnOf(table, column.name())))
                        .withHint("Use ALTER COLUMN ... DROP IDENTITY, and then add the identity again."));
    }

    void change(Action.ChangeIdentity action) {
        Attribute column = Targets.column(table, action.column());
        String described = Targets.columnOf(table, column.name());
        if (action.change() instanceof IdentityChange.Add add) {
            new SequenceOptions(targets.context(), add.generated().options(), column.type()).over(null);
            require(column.notNull(), described + " must be declared NOT NULL before identity can be added");
            require(column.identity() == Identity.NONE, described + " is already an identity column");
            require(column.defaultText() == null, described + " already has a default value");
            new OwnedSequences(targets).attach(table, column, add.generated());
        } else if (column.identity() == Identity.NONE) {
            boolean lenient = action.change() instanceof IdentityChange.Drop drop && drop.ifExists();
            targets.steps()
                    .skip(lenient, SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, described + " is not an identity column");
        } else if (action.change() instanceof IdentityChange.Alter alter) {
            new SequenceDefinitions(targets)
                    .alter(
                            sequence(targets.catalog(), table, column),
                            new SequenceOptions(targets.context(), alter.options(), column.type()));
            if (alter.identity() != Identity.NONE) {
                OwnedSequences.redeclare(targets, table, column.name(), was -> was.withIdentity(alter.identity()));
            }
        } else {
            List<Relation> owned = Sequences.of(targets.catalog()).identityOf(table, column.name()).stream()
                    .toList();
            new SequenceDrops(targets).drop(owned, table, column.name(), false);
            OwnedSequences.redeclare(targets, table, column.name(), was -> was.withIdentity(Identity.NONE));
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, otherwise);
        }
    }

    /** What another action means for a column's identity and sequences. Call it after that has been translated. */
    void follow(Action action) {
        switch (action) {
            case Action.RenameColumn rename ->
                new OwnedSequences(targets).renamedColumn(table, rename.column(), rename.to());
            case Action.DropColumn drop -> new SequenceDrops(targets).alongColumn(table, drop.column(), drop.cascade());
            case Action.SetDefault set -> requireNone(set.column());
            case Action.SetNotNull set when !set.notNull() -> requireNone(set.column());
            case Action.SetType set ->
                Sequences.of(targets.catalog()).identityOf(table, set.column()).ifPresent(sequence -> {
                    SequenceOptions retyped = new SequenceOptions(
                            targets.context(),
                            List.of(),
                            targets.columns().type(set.type()).type());
                    new SequenceDefinitions(targets).alter(sequence, retyped);
                });
            default -> {}
        }
    }

    private void requireNone(String column) {
        if (Targets.column(table, column).identity() != Identity.NONE) {
            throw new SqlException(SqlState.SYNTAX_ERROR, Targets.columnOf(table, column) + " is an identity column")
                    .withHint("Use ALTER TABLE ... ALTER COLUMN ... DROP IDENTITY first.");
        }
    }
}
