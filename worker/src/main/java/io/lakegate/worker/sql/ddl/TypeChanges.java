package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.builtin.system.TypeText;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.NeededDigits;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ALTER COLUMN ... TYPE actions of one statement. Each USING sees the row as it was before any of them.
 *
 * <p>A change of DuckDB's type always copies the table. DuckLake can widen a column in place, but then keeps its bounds
 * and its buckets as they were for the old type, and forgets the default that older rows stand for.
 */
final class TypeChanges {
    private final DdlContext ddl;
    private final Relation table;
    private final QualifiedName target;
    private final Map<String, TableRewrites.Replacement> replacements = new HashMap<>();
    private final List<Sql> inPlace = new ArrayList<>();
    private Declarations declared;
    private boolean copies;

    TypeChanges(DdlContext ddl, Relation table) {
        this.ddl = ddl;
        this.table = DdlContext.requireKind(table, "table");
        target = ddl.qualify(table);
        declared = ddl.declarations(table);
    }

    private void requireNoPolicy(String column) {
        PolicyConditions.reading(ddl, table, table.requireColumn(column)).stream()
                .findFirst()
                .ifPresent(each -> {
                    throw SqlState.FEATURE_NOT_SUPPORTED
                            .error("cannot alter type of a column used in a policy definition")
                            .withDetail("policy %s on %s depends on column \"%s\""
                                    .formatted(each.policy().name(), ddl.describe(each.table()), column));
                });
    }

    void apply(List<Action.SetType> actions) {
        actions.forEach(each -> requireNoPolicy(each.column()));
        actions.forEach(this::plan);
        if (copies) {
            TableRewrites.copy(ddl, table, target, replacements);
        } else {
            TableRewrites.requireNoWriters(ddl, table);
            inPlace.forEach(ddl.script()::add);
        }
        ddl.script().keep(target.record(), declared);
        for (Action.SetType set : actions) {
            new Identities(ddl, table).follow(set);
            ddl.then(target, (next, changed) -> new Alterations(next, changed).requireInDomain(set.column()));
            ddl.then(target, (next, changed) -> new Constraints(next, changed).retyped(set.column()));
        }
    }

    private void plan(Action.SetType set) {
        Attribute column = table.requireColumn(set.column());
        Expression using = set.using() == null
                ? new Expression.Name(List.of(set.column()), set.type().at())
                : set.using();
        Value given = new Expressions(ddl.context(), Scope.of(table)).value(using);
        ColumnDefinitions.Type newType = withRoomFor(given, ddl.columns().type(set.type(), target), column);
        SqlType to = newType.type();
        Value value = converted(given, set, column, newType);
        requireNoReaders(column);
        new GeneratedColumns(ddl, table).requireRetypable(column);
        Sql name = Sql.name(column.name());
        Sql fallback = fallback(column, to);
        replacements.put(column.name(), new TableRewrites.Replacement(newType.sql(), fallback, value));
        String text = column.generated() ? null : column.defaultText();
        declared = declared.changing(
                column.name(),
                was -> was.withType(to).withDomain(newType.domain()).withDefault(text));
        boolean plain = onlyCasts(set, to) && !target.isTemporary();
        if (plain && ddl.layout(table).column(column.name()).type().equals(ddl.spelledOut(newType.sql()))) {
            // Only the declaration changes, but each value must pass under it, and may be padded or rounded.
            Sql differs = Sql.of(
                    "CAST($1 AS VARCHAR) IS DISTINCT FROM CAST(CAST($2 AS $3) AS VARCHAR)", name, value, newType.sql());
            inPlace.add(Sql.of("UPDATE $1 SET $2 = $3 WHERE $4", target, name, value, differs));
        } else {
            copies = true;
        }
    }

    private void requireNoReaders(Attribute column) {
        for (Relation view : new DependentViews(ddl).ofColumn(table, column)) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("cannot alter type of a column used by a view or rule")
                    .withDetail(
                            "rule _RETURN on %s depends on column \"%s\"".formatted(ddl.describe(view), column.name()));
        }
    }

    /** The default keeps its text, and USING is not applied to it. */
    private @Nullable Sql fallback(Attribute column, SqlType to) {
        String text = column.defaultText();
        if (text == null || column.generated() || to.isOpaque() || column.type().isOpaque()) {
            return null;
        }
        Value given = ddl.columns().valueOf(text);
        if (!isAssignable(given.type().isUntyped() ? given : Value.of(given.sql(), given.type()), to)) {
            throw SqlState.DATATYPE_MISMATCH.error(
                    "default for column \"%s\" cannot be cast automatically to type %s",
                    column.name(), to.withoutModifier().sqlName());
        }
        if (mayFail(given, new SqlType.Field(column.name(), to))) {
            return null;
        }
        return ddl.columns()
                .over(text)
                .fallback(ColumnDefinitions.parsed(text), column.name(), to, target)
                .map(ColumnDefinitions.Default::sql)
                .orElse(null);
    }

    /** A default that the new type cannot hold fails only the insert that takes it, so DuckLake is not told of it. */
    private boolean mayFail(Value fallback, SqlType.Field column) {
        Value value;
        try {
            value = ddl.typing().assign(fallback, column);
        } catch (SqlException outOfRange) {
            return true;
        }
        if (value.constant() != null || value.sql().isVolatile()) {
            return false;
        }
        // DuckDB's TRY refuses the calls that raise PostgreSQL's errors.
        String sql = value.sql().text();
        return sql.contains("error(")
                || sql.contains("lakegate_")
                || ddl.evaluator().apply(Sql.of("TRY($1) IS NULL", value)).equals("true");
    }

    private boolean isAssignable(Value value, SqlType to) {
        return ddl.typing()
                .tryConvert(value, to.inQuery(), Conversions.Context.ASSIGNMENT)
                .isPresent();
    }

    /** A plain numeric gets its point where the table's values need it. */
    private ColumnDefinitions.Type withRoomFor(Value value, ColumnDefinitions.Type type, Attribute column) {
        SqlType to = type.type();
        if (!to.isPlainNumeric() || !isAssignable(value, to)) {
            return type;
        }
        if (!PlainNumerics.mayMisfit(ddl.typing()
                .assign(value, new SqlType.Field(column.name(), to))
                .sql()
                .text())) {
            return type;
        }
        Value number = ddl.typing().convert(value, to, Conversions.Context.ASSIGNMENT);
        NeededDigits digits = new NumericPoints(ddl, table).digitsOf(number, to);
        return type.holding(digits.typeOf(column.name()).withDimensions(to.dimensions()));
    }

    private Value converted(Value value, Action.SetType set, Attribute column, ColumnDefinitions.Type newType) {
        SqlType to = newType.type();
        if (to.isOpaque()) {
            return Value.of(to, "CAST($1 AS $2)", value, newType.sql());
        }
        if (!isAssignable(value, to)) {
            String subject = (set.using() == null ? "column \"%s\"" : "result of USING clause for column \"%s\"")
                    .formatted(column.name());
            throw SqlState.DATATYPE_MISMATCH
                    .error(
                            "%s cannot be cast automatically to type %s",
                            subject, to.withoutModifier().sqlName())
                    .withHint(
                            set.using() == null
                                    ? "You might need to specify \"USING %s::%s\"."
                                            .formatted(
                                                    Keywords.quoteIfNeeded(column.name()), TypeText.format(to.onWire()))
                                    : "You might need to add an explicit cast.");
        }
        Value assigned = ddl.typing().assign(value, new SqlType.Field(set.column(), to));
        return target.isTemporary() ? assigned : ddl.typing().persisted(assigned, to);
    }

    /** Django and others write USING column::type even where it says nothing. */
    private boolean onlyCasts(Action.SetType set, SqlType to) {
        Expression using = set.using() instanceof Expression.Cast cast
                        && ddl.columns().type(cast.type()).type().equals(to.inQuery())
                ? cast.operand()
                : set.using();
        return using == null
                || (using instanceof Expression.Name name && name.parts().equals(List.of(set.column())));
    }
}
