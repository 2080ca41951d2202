package io.lakegate.worker.sql.ddl;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.ddl.ColumnDefinitions.Default;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.DomainRules;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.AccessStatement;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.types.NeededDigits;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** ALTER TABLE and ALTER VIEW. Each change writes the relation's record again, so that it is as new as the change. */
final class Alterations {
    /** Defaults that are the same for every row of a statement. */
    private static final Set<String> MOMENTS = Set.of("now()", "CURRENT_TIMESTAMP", "CURRENT_DATE", "LOCALTIMESTAMP");

    private final DdlContext ddl;
    private final ScriptBuilder script;
    private final Relation relation;
    private final QualifiedName target;
    private Declarations declared;

    Alterations(DdlContext ddl, Relation relation) {
        this.ddl = ddl;
        this.relation = relation;
        script = ddl.script();
        target = ddl.qualify(relation);
        declared = ddl.declarations(relation);
    }

    /** PostgreSQL's lock, except that VALIDATE CONSTRAINT keeps writers out, as every change of a record must. */
    static LockMode lockFor(Definition.Alter alter) {
        return alter.actions().stream()
                .map(action -> switch (action) {
                    case Action.NoOp _ -> LockMode.SHARE_UPDATE_EXCLUSIVE;
                    case Action.OfConstraint(ConstraintSyntax.Change.Validate _),
                            Action.OfConstraint(ConstraintSyntax.Change.Add(ConstraintSyntax.Foreign _)) ->
                        LockMode.SHARE_ROW_EXCLUSIVE;
                    default -> LockMode.ACCESS_EXCLUSIVE;
                })
                .max(Comparator.naturalOrder())
                .orElse(LockMode.ACCESS_EXCLUSIVE);
    }

    /** Each action is a stage, and they come in PostgreSQL's order rather than as written. */
    static void inStages(DdlContext ddl, Relation relation, Definition.Alter alter) {
        if (relation.kind() == Relation.Kind.INDEX) {
            new Indexes(ddl).alter(relation, alter);
            return;
        }
        if (!alter.object().equals("table")) {
            DdlContext.requireKind(relation, alter.object());
        }
        Action first = alter.actions().getFirst();
        if (!(first instanceof Action.Rename
                || first instanceof Action.RenameColumn
                || first instanceof Action.SetSchema
                || alter.actions().stream().allMatch(Action.ReserveDigits.class::isInstance)
                || first instanceof Action.OfConstraint(ConstraintSyntax.Change.Rename _))) {
            ddl.requireNoDeferredChecks(relation, "ALTER TABLE");
        }
        QualifiedName target = ddl.qualify(relation);
        List<Action.SetType> types = alter.actions().stream()
                .filter(Action.SetType.class::isInstance)
                .map(Action.SetType.class::cast)
                .toList();
        Map<String, NeededDigits> reserved = new HashMap<>();
        for (Action action : alter.actions().stream()
                .sorted(Comparator.comparing(Action::pass))
                .toList()) {
            if (readsRows(action)) {
                ddl.requireSeesAllRows(relation);
            }
            if (action instanceof Action.OwnerTo(AccessStatement.Who role)) {
                ddl.then(
                        target,
                        (next, current) -> new Owners(next.access())
                                .set(next.catalog().rights().on(current), role));
            } else if (action instanceof Action.SetRowSecurity set) {
                ddl.then(target, (next, current) -> new PolicyDefinitions(next.access()).set(current, set));
            } else if (action instanceof Action.SetViewOptions set) {
                ddl.then(target, (next, current) -> new PolicyDefinitions(next.access()).set(current, set));
            } else if (action instanceof Action.NoOp noOp) {
                noOp.columns().forEach(column -> ddl.then(target, (_, current) -> current.requireColumn(column)));
                Optional.ofNullable(noOp.notice()).ifPresent(ddl.script()::notice);
            } else if (action instanceof Action.ReserveDigits(String column, int whole, int fraction)) {
                reserved.merge(column, new NeededDigits(whole, fraction), NeededDigits::and);
            } else if (!(action instanceof Action.SetType)) {
                ddl.then(target, (next, current) -> new Alterations(next, current).alter(action));
            } else if (action.equals(types.getFirst())) {
                ddl.then(target, (next, current) -> new TypeChanges(next, current).apply(types));
            }
        }
        if (!reserved.isEmpty()) {
            ddl.then(target, (next, current) -> new NumericPoints(next, current).reserve(reserved));
        }
    }

    private static boolean readsRows(Action action) {
        return switch (action) {
            case Action.AddColumn add ->
                add.column().generation() != null || !add.column().constraints().isEmpty();
            case Action.SetType _, Action.OfConstraint _, Action.SetNotNull _, Action.Other _ -> true;
            // A plain DuckDB's view would read it in the place of another.
            case Action.Rename _, Action.SetSchema _ -> true;
            default -> false;
        };
    }

    void alter(Action action) {
        if (action instanceof Action.SetDefault && relation.kind() == Relation.Kind.VIEW) {
            throw SqlException.unsupported("a default for a view's column");
        }
        boolean moves = action instanceof Action.Rename || action instanceof Action.SetSchema;
        boolean movesOrNames = moves || action instanceof Action.RenameColumn;
        if (!(movesOrNames && relation.kind().hasQuery())
                && !((moves || action instanceof Action.SetLogged) && relation.kind() == Relation.Kind.SEQUENCE)
                && !(action instanceof Action.Other && relation.kind().isStored())) {
            DdlContext.requireKind(relation, "table");
        }
        switch (action) {
            case Action.Rename rename -> Renames.rename(ddl, relation, rename.to());
            case Action.SetSchema set -> Renames.setSchema(ddl, relation, set.to());
            case Action.SetLogged set -> setLogged(set.logged());
            case Action.RenameColumn rename -> renameColumn(rename);
            case Action.AddColumn add -> addColumn(add);
            case Action.DropColumn drop -> dropColumn(drop);
            case Action.SetType _,
                    Action.ReserveDigits _,
                    Action.NoOp _,
                    Action.OwnerTo _,
                    Action.SetRowSecurity _,
                    Action.SetViewOptions _ -> throw new IllegalStateException("no stage of its own: " + action);
            case Action.SetDefault set -> setDefault(set);
            case Action.SetNotNull set -> setNotNull(set);
            case Action.OfConstraint change -> new ConstraintChanges(ddl, relation).apply(change.change());
            case Action.Other other -> changeLayout(ddl.context().plainCopy(other.words()));
            case Action.ChangeIdentity change -> new Identities(ddl, relation).change(change);
        }
        new Identities(ddl, relation).follow(action);
    }

    private void change(@CompileTimeConstant String template, Fragment... fillings) {
        Sql action = Sql.of(template, fillings);
        if (TableRewrites.touchesNewNested(relation, action.text())) {
            TableRewrites.copy(ddl, relation, target, Map.of());
        }
        ddl.add("ALTER TABLE $1 $2", target, action);
        script.keep(target.record(), declared);
    }

    private void changeLayout(Sql action) {
        if (Partitions.isAction(action.text())) {
            Partitions.alter(ddl, relation, action.detached());
            script.keep(target.record(), declared);
        } else {
            change("$1", action);
            TableRewrites.afterAdding(ddl, target, action.text());
        }
    }

    /** DuckDB cannot commit a transaction that changes the rows of one of its own tables and then its columns. */
    private void renewTemporary() {
        if (target.isTemporary()) {
            TableRewrites.copy(ddl, relation, target, Map.of());
        }
    }

    private void setLogged(boolean logged) {
        if (target.isTemporary()) {
            throw SqlState.INVALID_TABLE_DEFINITION.error(
                    "cannot change logged status of table \"%s\" because it is temporary", relation.name());
        }
        if (!logged) {
            script.notice(
                    relation.kind() == Relation.Kind.SEQUENCE ? SequenceDefinitions.UNLOGGED : Creations.UNLOGGED);
        }
        script.keep(target.record(), declared.withUnlogged(!logged));
    }

    private boolean isFree(String name, boolean lenient) {
        if (relation.column(name).isPresent()) {
            script.skip(lenient, SqlState.DUPLICATE_COLUMN, relation.describeColumn(name) + " already exists");
            return false;
        }
        DdlContext.requireNoTwin(name, relation.columnNames());
        return true;
    }

    private void renameColumn(Action.RenameColumn rename) {
        Attribute column = relation.column(rename.column())
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_COLUMN, "column", rename.column()));
        String from = column.name();
        if (from.equals(rename.to()) || !Lexer.fold(from).equals(Lexer.fold(rename.to()))) {
            isFree(rename.to(), false);
        }
        if (relation.kind().hasQuery()) {
            new Views(ddl).renameColumn(relation, from, rename.to());
        } else {
            declared = declared.renaming(Map.of(from, rename.to()));
            change("RENAME COLUMN $1 TO $2", Sql.name(from), Sql.name(rename.to()));
        }
        new DependentViews(ddl).followRename(relation, column);
        PolicyConditions.follow(ddl, relation, target, Map.of(from, rename.to()));
    }

    /** DuckLake gives the old rows a constant without writing them. Any other value is filled in by the next stage. */
    private void addColumn(Action.AddColumn add) {
        Definition.Column parsed = add.column();
        String name = parsed.name().last();
        if (!isFree(name, add.ifNotExists())) {
            return;
        }
        ColumnDefinitions.Type type = ddl.columns().type(parsed.type(), target);
        Optional<Default> fallback = ddl.columns().fallback(parsed.fallback(), name, type.type(), target);
        Optional<Sql> moment = fallback.filter(value -> MOMENTS.contains(value.text()))
                .map(Default::sql)
                .map(value -> Sql.literal(ddl.evaluator().apply(value)));
        Optional<Sql> constant = fallback.flatMap(Default::literal).or(() -> moment);
        declared = declared.with(
                name, ddl.columns().column(parsed, target).declared().withNotNull(parsed.notNull()));
        renewTemporary();
        Sql clause = Sql.clause("DEFAULT", constant.stream().toList());
        change("ADD COLUMN $1 $2$3", Sql.name(name), type.sql(), clause);
        if (moment.isPresent()) {
            change("ALTER COLUMN $1 DROP DEFAULT", Sql.name(name));
        }
        TableRewrites.renewInlinedRows(ddl, target);
        new OwnedSequences(ddl).added(target, parsed);
        GeneratedColumns.declareLater(ddl, target, List.of(parsed));
        if (constant.isEmpty()) {
            ddl.then(target, (next, table) -> new Alterations(next, table).fill(table.requireColumn(name)));
        }
        if (type.domain() != 0) {
            ddl.then(target, (next, table) -> new Alterations(next, table).requireInDomain(name));
        }
        for (ConstraintSyntax constraint : parsed.constraints()) {
            ddl.then(target, (next, table) -> new ConstraintChanges(next, table).add(constraint));
        }
    }

    void requireInDomain(String name) {
        Attribute column = relation.requireColumn(name);
        DomainRules.of(ddl.context(), column).ifPresent(domain -> {
            for (RowCheck check : domain.checks(Value.ofColumn(Sql.name(name), column.type()))) {
                if (ddl.finds("FROM $1 WHERE $2", target, check.violated())) {
                    throw check.error().apply("");
                }
            }
        });
    }

    private void fill(Attribute column) {
        RuleTranslator rules = new RuleTranslator(ddl.context(), relation);
        if (rules.defaultText(column) == null && column.identity() == Identity.NONE) {
            if (column.notNull()) {
                requireNoNulls(column);
            }
            return;
        }
        TableRewrites.requireNoWriters(ddl, relation);
        if (!ddl.finds("FROM $1", target)) {
            return;
        }
        if (column.generated()) {
            new GeneratedColumns(ddl, relation).fill(column);
        } else {
            Sql stored = rules.defaultValue(column).sql();
            ddl.add("UPDATE $1 SET $2 = $3", target, Sql.name(column.name()), stored.detached());
        }
        if (column.type().isPlainNumeric()) {
            NumericPoints.afterFilling(
                    ddl,
                    target,
                    false,
                    (next, table) -> new Alterations(next, table).fill(table.requireColumn(column.name())));
        }
        if (column.notNull()) {
            ddl.then(target, (next, table) -> new Alterations(next, table).requireNoNulls(column));
        }
    }

    private void requireNoNulls(Attribute column) {
        if (ddl.finds("FROM $1 WHERE $2 IS NULL", target, Sql.name(column.name()))) {
            throw SqlState.NOT_NULL_VIOLATION.error(relation.describeColumn(column.name()) + " contains null values");
        }
        TableRewrites.requireNoWriters(ddl, relation);
    }

    private void dropColumn(Action.DropColumn drop) {
        if (relation.column(drop.column()).isEmpty()) {
            String message = relation.describeColumn(drop.column()) + " does not exist";
            script.skip(drop.ifExists(), SqlState.UNDEFINED_COLUMN, message);
            return;
        }
        if (relation.columns().size() == 1) {
            throw SqlException.unsupported("a table with no columns");
        }
        Attribute column = relation.requireColumn(drop.column());
        Drops drops = new Drops(ddl);
        drops.dropReaders(relation, column, drop.cascade());
        ConstraintChanges.beforeDropOf(ddl, relation, drop.column(), drop.cascade());
        declared = declared.dropping(drop.column());
        renewTemporary();
        change("DROP COLUMN $1", Sql.name(drop.column()));
        drops.followDrop(relation, column);
        Partitions.afterDrop(ddl, relation, column.name());
        TableRewrites.afterDropping(ddl, relation, column.name());
    }

    private void setDefault(Action.SetDefault set) {
        Attribute column = relation.requireColumn(set.column());
        if (column.generated()) {
            throw SqlState.SYNTAX_ERROR.error(relation.describeColumn(column.name()) + " is a generated column");
        }
        Optional<Default> fallback = ddl.columns().fallback(set.fallback(), column.name(), column.type(), target);
        String text = fallback.map(Default::text).orElse(null);
        declared = declared.changing(column.name(), was -> was.withDefault(text));
        Optional<Sql> sets = fallback.flatMap(Default::literal).map(value -> Sql.of("SET DEFAULT $1", value));
        change("ALTER COLUMN $1 $2", Sql.name(column.name()), sets.orElse(Sql.of("DROP DEFAULT")));
    }

    /** DuckLake sets NOT NULL only if its statistics prove it. Otherwise the record has it, and Lakegate enforces it. */
    private void setNotNull(Action.SetNotNull set) {
        Attribute column = relation.requireColumn(set.column());
        if (!set.notNull()) {
            ConstraintChanges.requireOutsidePrimaryKey(relation, set.column());
        }
        if (column.notNull() == set.notNull()) {
            return;
        }
        Sql name = Sql.name(column.name());
        Sql alter = Sql.of("ALTER TABLE $1 ALTER COLUMN $2", target, name);
        if (set.notNull()) {
            requireNoNulls(column);
        } else if (ddl.layout(relation).column(column.name()).notNull()) {
            ddl.add("$1 DROP NOT NULL", alter);
        }
        boolean onlyRecorded = set.notNull()
                && (target.isTemporary()
                        || TableRewrites.touchesNewNested(relation, name.text())
                        || !ddl.environment().attempt(Sql.of("$1 SET NOT NULL", alter)));
        ddl.keep(relation, declared.changing(column.name(), was -> was.withNotNull(onlyRecorded)));
    }
}
