package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** ALTER TABLE and ALTER VIEW. Each change writes the relation's record again, so that it is as new as the change. */
final class Alterations {
    private static final List<BaseType> INTEGERS = List.of(BaseType.INT2, BaseType.INT4, BaseType.INT8);

    private final Targets targets;
    private final Steps steps;
    private final ColumnDefinitions definitions;
    private final Relation relation;
    private final Place place;
    private Declarations declared;

    Alterations(Targets targets, ColumnDefinitions definitions, Relation relation) {
        this.targets = targets;
        this.definitions = definitions;
        this.relation = relation;
        steps = targets.steps();
        place = targets.place(relation);
        declared = targets.declarations(relation);
    }

    /** Each action is a stage, and they come in PostgreSQL's order rather than as written. */
    static void inStages(Targets targets, Relation relation, Definition.Alter alter) {
        if (relation.kind() == Relation.Kind.INDEX) {
            new Indexes(targets).alter(relation, alter);
            return;
        }
        if (!alter.object().equals("table")) {
            Targets.requireKind(relation, alter.object());
        }
        alter.actions().stream()
                .sorted(Comparator.comparing(Action::pass))
                .forEach(action -> targets.then(
                        targets.place(relation),
                        (next, current) -> new Alterations(next, next.columns(), current).alter(action)));
    }

    void alter(Action action) {
        if (relation.kind() == Relation.Kind.SEQUENCE && action instanceof Action.Rename rename) {
            new SequenceDefinitions(targets).move(relation, place.named(rename.to()));
            return;
        }
        if (relation.kind() == Relation.Kind.VIEW && action instanceof Action.RenameColumn) {
            throw unsupported("renaming a view's column").withHint("Use CREATE OR REPLACE VIEW.");
        }
        if (!(action instanceof Action.Rename)) {
            Targets.requireKind(relation, "table");
        }
        switch (action) {
            case Action.Rename rename -> rename(place.named(rename.to()));
            case Action.RenameColumn rename -> renameColumn(rename);
            case Action.AddColumn add -> addColumn(add);
            case Action.DropColumn drop -> dropColumn(drop);
            case Action.SetType set -> {
                setType(set);
                targets.then(place, (next, table) -> new Constraints(next, table).retyped(set.column()));
            }
            case Action.SetDefault set -> setDefault(set);
            case Action.SetNotNull set -> setNotNull(set);
            case Action.OfConstraint change -> new ConstraintChanges(targets, relation).apply(change.change());
            case Action.Other other -> change(targets.context().copy(other.words()));
            case Action.ChangeIdentity change -> new Identities(targets, relation).change(change);
        }
        new Identities(targets, relation).follow(action);
    }

    private void change(Sql action) {
        steps.add("ALTER TABLE $1 $2", place.sql(), action);
        steps.keep(place.record(), declared);
    }

    private void rename(Place to) {
        if (!to.name().equalsIgnoreCase(place.name()) || to.equals(place)) {
            targets.occupant(to).ifPresent(_ -> {
                throw new SqlException(SqlState.DUPLICATE_TABLE, "relation \"%s\" already exists".formatted(to.name()));
            });
        }
        steps.add("ALTER $1 $2 RENAME TO $3", relation.kind(), place.sql(), Sql.name(to.name()));
        steps.keep(place.record(), Declarations.NONE);
        steps.keep(to.record(), declared);
        new OwnedSequences(targets).moved(place, to);
    }

    private boolean isFree(String name, boolean lenient) {
        if (relation.column(name).isPresent()) {
            steps.skip(lenient, SqlState.DUPLICATE_COLUMN, Targets.columnOf(relation, name) + " already exists");
            return false;
        }
        Targets.requireNoTwin(
                name, relation.columns().stream().map(Attribute::name).toList());
        return true;
    }

    private void renameColumn(Action.RenameColumn rename) {
        String from = Targets.column(relation, rename.column()).name();
        boolean changesCase = !from.equals(rename.to()) && Lexer.fold(from).equals(Lexer.fold(rename.to()));
        if (changesCase || isFree(rename.to(), false)) {
            declared = declared.renaming(Map.of(from, rename.to()));
            change(Sql.of("RENAME COLUMN $1 TO $2", Sql.name(from), Sql.name(rename.to())));
        }
    }

    private void addColumn(Action.AddColumn add) {
        String name = add.column().name().last();
        if (!isFree(name, add.ifNotExists())) {
            return;
        }
        if (add.column().notNull() && !place.isTemporary()) {
            throw unsupported("adding a column that is NOT NULL")
                    .withHint("Add the column, fill it, commit, and then use ALTER COLUMN ... SET NOT NULL.");
        }
        ColumnDefinitions.Column column = definitions.column(add.column(), place);
        definitions.requireConstant(add.column().fallback(), place);
        declared = declared.with(name, column.declared());
        change(Sql.of("ADD COLUMN $1", column.sql()));
        new OwnedSequences(targets).added(place, add.column());
        if (add.column().notNull()) {
            change(Sql.of("ALTER COLUMN $1 SET NOT NULL", Sql.name(name)));
        }
        ConstraintChanges.addLater(targets, place, add.column().constraints());
    }

    private void dropColumn(Action.DropColumn drop) {
        if (relation.column(drop.column()).isEmpty()) {
            steps.skip(
                    drop.ifExists(),
                    SqlState.UNDEFINED_COLUMN,
                    Targets.columnOf(relation, drop.column()) + " does not exist");
            return;
        }
        if (relation.columns().size() == 1) {
            throw unsupported("a table with no columns");
        }
        if (drop.cascade()) {
            targets.requireNoOtherReaders(List.of(relation));
        }
        ConstraintChanges.beforeDropOf(targets, relation, drop.column(), drop.cascade());
        declared = declared.dropping(drop.column());
        change(Sql.of("DROP COLUMN $1", Sql.name(drop.column())));
    }

    private void setDefault(Action.SetDefault set) {
        Attribute column = Targets.column(relation, set.column());
        Optional<ColumnDefinitions.Default> fallback = Optional.ofNullable(set.fallback())
                .flatMap(given -> definitions.fallback(given, new SqlType.Field(column.name(), column.type()), place));
        definitions.requireConstant(set.fallback(), place);
        String text = fallback.map(ColumnDefinitions.Default::text).orElse(null);
        declared = declared.with(column.name(), Declarations.Column.of(column.type(), text, null));
        change(Sql.of(
                "ALTER COLUMN $1 $2",
                Sql.name(column.name()),
                fallback.map(value -> Sql.of("SET DEFAULT $1", value.sql())).orElse(Sql.raw("DROP DEFAULT"))));
    }

    private void setNotNull(Action.SetNotNull set) {
        if (!set.notNull()) {
            ConstraintChanges.requireOutsidePrimaryKey(relation, set.column());
        }
        if (Targets.column(relation, set.column()).notNull() != set.notNull()) {
            change(Sql.of("ALTER COLUMN $1 $2 NOT NULL", Sql.name(set.column()), set.notNull() ? "SET" : "DROP"));
        }
    }

    private void setType(Action.SetType set) {
        Attribute column = Targets.column(relation, set.column());
        ColumnDefinitions.Type target = definitions.type(set.type());
        SqlType from = column.type();
        SqlType to = target.type();
        Sql name = Sql.name(column.name());
        declared = declared.with(column.name(), Declarations.Column.of(to, column.defaultText(), null));
        if (set.using() == null && (from.isOpaque() || to.isOpaque())) {
            change(Sql.of("ALTER COLUMN $1 TYPE $2", name, target.sql()));
            return;
        }
        Value value = converted(set, to);
        if (place.isTemporary()) {
            change(Sql.of("ALTER COLUMN $1 TYPE $2 USING $3", name, target.sql(), value));
        } else if (!to.isOpaque() && from.engineName().equals(to.engineName())) {
            // Only the declaration changes, but each value must pass under it, and may be padded or rounded.
            steps.add(
                    "UPDATE $1 SET $2 = $3 WHERE CAST($2 AS VARCHAR) IS DISTINCT FROM CAST(CAST($3 AS $4) AS VARCHAR)",
                    place.sql(),
                    name,
                    value,
                    target.sql());
            steps.keep(place.record(), declared);
        } else if (widens(from, to) && onlyCasts(set, to)) {
            change(Sql.of("ALTER COLUMN $1 TYPE $2", name, target.sql()));
        } else {
            throw unsupported("changing the stored values of column \"%s\" to another type".formatted(column.name()))
                    .withHint("Add a column of the new type, fill it with UPDATE, and drop the old one.");
        }
    }

    private Value converted(Action.SetType set, SqlType to) {
        List<SqlType.Field> fields = relation.columns().stream()
                .map(column -> new SqlType.Field(column.name(), column.type()))
                .toList();
        Range range = Range.of(relation.name(), fields, Range.Knowledge.EXACT);
        Expression written = set.using() == null
                ? new Expression.Name(List.of(set.column()), set.type().at())
                : set.using();
        Scope scope = new Scope(null).add(List.of(range), range.columns());
        Value value = new Expressions(targets.context(), scope).value(written);
        return targets.context().typing().assign(value, new SqlType.Field(set.column(), to));
    }

    /** Django and others write USING column::type even where it says nothing. */
    private boolean onlyCasts(Action.SetType set, SqlType to) {
        Expression using = set.using() instanceof Expression.Cast cast
                        && definitions.type(cast.type()).type().equals(to)
                ? cast.operand()
                : set.using();
        return using == null
                || (using instanceof Expression.Name name && name.parts().equals(List.of(set.column())));
    }

    /** DuckLake converts old files as it reads them, which is right only where no value can change or fail. */
    private static boolean widens(SqlType from, SqlType to) {
        if (from.dimensions() != to.dimensions()) {
            return false;
        }
        if (from.base() == BaseType.NUMERIC && to.base() == BaseType.NUMERIC) {
            return to.scale() >= from.scale() && wholeDigits(to) >= wholeDigits(from);
        }
        int rank = INTEGERS.indexOf(from.base());
        return (rank >= 0 && INTEGERS.indexOf(to.base()) > rank)
                || (rank >= 0 && to.base() == BaseType.NUMERIC && wholeDigits(to) >= 5 << rank)
                || (to.base() == BaseType.FLOAT8 && (rank >= 0 || from.base() == BaseType.FLOAT4));
    }

    private static int wholeDigits(SqlType numeric) {
        int digits = numeric.modifier() == PgType.NO_MODIFIER ? SqlType.MAX_DIGITS : (numeric.modifier() - 4) >> 16;
        return Math.min(digits, SqlType.MAX_DIGITS) - numeric.scale();
    }

    private static SqlException unsupported(String what) {
        return new SqlException(SqlState.FEATURE_NOT_SUPPORTED, what + " is not supported");
    }
}
