package io.lakegate.worker.sql.dml;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.builtin.system.SequenceFunctions;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowChange.Action;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Generation;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.DomainRules;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.StoredExpressions;
import io.lakegate.worker.sql.remedy.FloatFilters;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies a table's rules in DuckDB's SQL: to a value on its way into a column, and to the rows of a staged write. */
public record RuleTranslator(Context context, Relation table, TableRules rules) {
    public RuleTranslator(Context context, Relation table) {
        this(context, table, TableRules.of(table, context.typing().environment()));
    }

    /** For rows that reach the table by another way than a translated statement. */
    public static RuleTranslator of(Environment environment, Relation table) {
        Typing typing = new Typing(BuiltInRules.RULES, environment, new HashMap<>());
        return new RuleTranslator(new Context(Lexer.statement("COPY"), typing), table);
    }

    /** The table's columns, of a row that DuckDB knows by this name. */
    RangeVariable range(String visibleName, String engineName) {
        List<Output> columns = RangeVariable.references(engineName, table.fields());
        return new RangeVariable(visibleName, columns, List.of(), RangeVariable.Knowledge.EXACT)
                .unfiltered(context.typing().environment().widenedTypes(table));
    }

    StoredExpressions expressions() {
        return new StoredExpressions(context.typing());
    }

    public Sql sql() {
        Environment environment = context.typing().environment();
        List<String> name = List.of(table.schema(), table.name());
        return environment.relation(name).orElseThrow().sql().detached();
    }

    /** A value on its way into a column. */
    public Value stored(Value value, Attribute column) {
        Typing typing = context.typing();
        // Only a value of a known type is checked against the column's length.
        boolean limited = value.type().isOpaque() && column.type().modifier() != PgType.NO_MODIFIER;
        Value assigned = typing.assign(
                limited ? value.castTo(column.type().withoutModifier()) : value,
                new SqlType.Field(column.name(), column.type()),
                new Declarations.Name(table.schema(), table.name()));
        if (table.origin() == Relation.Origin.TEMPORARY) {
            return assigned;
        }
        if (column.limited()) {
            Sql query = Sql.of("SELECT $1 FROM $2", Sql.name(column.name()), sql());
            String type = typing.environment().engineColumns(query).getFirst().type();
            return Value.of(ParquetValues.ofColumn(typing, assigned.sql(), type), assigned.type());
        }
        return typing.persisted(assigned, column.type());
    }

    /** A value that was read from the column, as the column holds it. */
    Sql restored(Value value, Attribute column) {
        return (column.type().isHeldAsText() ? context.typing().persisted(value, column.type()) : value).sql();
    }

    /** The column's value, which DuckDB takes for one of this other type, under the rules of its declared type. */
    public Sql conformed(Attribute column, SqlType from) {
        SqlType type = column.type();
        Typing typing = context.typing();
        Value value = Value.of(Sql.name(column.name()), from);
        Value conformed = type.hasLabels()
                ? typing.convert(
                        value.as(SqlType.TEXT.withDimensions(type.dimensions())), type, Conversions.Context.EXPLICIT)
                : typing.assign(value, new SqlType.Field(column.name(), type));
        return restored(conformed, column);
    }

    /** In the very type of the column, so that keys and checks see what will be stored. */
    Sql inColumnType(Sql value, Attribute column) {
        SqlType type = column.type();
        if (type.isOpaque()) {
            return Sql.of("cast_to_type($1, (SELECT $2 FROM $3 LIMIT 0))", value, Sql.name(column.name()), sql());
        }
        // A plain DuckDB may have given these nanoseconds.
        boolean finer = type.base() == BaseType.TIMESTAMP || type.base() == BaseType.TIME;
        return finer ? value : Sql.of("CAST($1 AS $2)", value, type);
    }

    /** The column's own, or else its domain's. */
    public @Nullable String defaultText(Attribute column) {
        return column.defaultText() != null
                ? column.defaultText()
                : DomainRules.of(context, column)
                        .map(domain -> domain.base().defaultText())
                        .orElse(null);
    }

    /** A generated column's value, for the row {@link ChangedTable#ROW}. */
    public Sql generated(Attribute column, Generation generation) {
        Value value = stored(expressions().value(generation.expression(), row()), column);
        return inColumnType(value.sql(), column);
    }

    Sql generated(Attribute column) {
        Generation generation = table.declared().column(column.name()).generation();
        return generated(column, requireNonNull(generation));
    }

    public Value defaultValue(Attribute column) {
        if (column.identity() != Identity.NONE) {
            Sequences sequences = Sequences.of(context.typing().environment().catalog());
            return SequenceFunctions.nextIdentity(sequences.requireIdentityOf(table, column.name()))
                    .castTo(column.type());
        }
        String text = column.generated() ? null : defaultText(column);
        // The type's name, after a label, need not be on this session's search path.
        String cast = column.type().hasLabels() ? "::" + column.type().sqlName() : "";
        if (text != null && text.startsWith("'") && text.endsWith("'" + cast)) {
            text = text.substring(0, text.length() - cast.length());
        }
        return stored(text == null ? Value.NULL : expressions().value(text, new Scope(null)), column);
    }

    UniqueKey key(Constraint key, RangeVariable row) {
        List<Value> values = key.expressions().stream()
                .map(text -> expressions().value(text, row))
                .toList();
        List<Sql> applies = new ArrayList<>(
                List.of(key.condition() == null ? Sql.of("true") : expressions().condition(key.condition(), row)));
        if (!key.nullsNotDistinct()) {
            values.forEach(value -> applies.add(Sql.of("$1 IS NOT NULL", value)));
        }
        String label = key.parts().stream()
                .map(part -> part.computed() == null
                        ? Keywords.quoteIfNeeded(requireNonNull(part.column()))
                        : part.computed().shown().text(true, Keywords::quoteIfNeeded))
                .collect(joining(", "));
        List<Sql> parts = values.stream().map(this::keyPart).toList();
        Sql test = Sql.of("coalesce($1, false)", Sql.join(" AND ", applies));
        String column = key.parts().size() == 1 && values.getFirst().type().isInteger()
                ? key.parts().getFirst().column()
                : null;
        boolean deferrable = key.status().deferrable();
        return new UniqueKey(
                key.name(), parts, test, key.nullsNotDistinct(), deferrable, column, label, () -> text(values, false));
    }

    /** The form in which a part of a key is compared. */
    Sql keyPart(Value value) {
        return FloatFilters.unprunable(context.typing().sortKey(value)).sql();
    }

    RangeVariable row() {
        return range(table.name(), ChangedTable.ROW_NAME);
    }

    /** The values as a message shows them. PostgreSQL clips those of a whole row, and not those of a key. */
    private Sql text(List<Value> values, boolean clips) {
        List<Sql> texts = new ArrayList<>();
        for (Value value : values) {
            Value text = value.type().isOpaque()
                    ? value.castTo(SqlType.TEXT)
                    : context.typing().call("concat", List.of(value));
            Sql clipped = clips ? Sql.of("WHEN length($1) > 64 THEN left($1, 64) || '...'", text) : Sql.empty();
            texts.add(Sql.of("CASE WHEN $1 IS NULL THEN 'null' $2 ELSE $3 END", value, clipped, text));
        }
        return Sql.of("concat_ws(', ', $1)", Sql.list(texts));
    }

    /**
     * Stages the rows of a query that has the table's columns. This is the general way of writing, which applies every rule:
     * the rows get their generated columns and their checks here, and the change names the keys that they may break.
     *
     * @param first the statement's own checks, which come before the table's
     * @param assigned the columns that an update sets
     * @param settled the keys that the statement has already looked for in the table
     */
    RowChange stage(Sql rows, List<RowCheck> first, Set<Action> actions, Set<String> assigned, Set<String> settled) {
        boolean inserts = actions.contains(Action.INSERT);
        boolean updates = actions.contains(Action.UPDATE);
        Set<String> changed = new LinkedHashSet<>(assigned);
        List<Sql> computed = new ArrayList<>();
        List<RowCheck> own = new ArrayList<>();
        List<Constraint> keys = new ArrayList<>();
        List<TableRule.Triggered> triggered = new ArrayList<>();
        for (TableRule rule : rules.all()) {
            switch (rule) {
                // Each value has been through stored() or defaultValue().
                case TableRule.Default _,
                        TableRule.DeclaredType _,
                        TableRule.ParquetLimit _,
                        TableRule.PlainNumeric _ -> {}
                case TableRule.Generated(Attribute column) -> {
                    computed.add(Sql.of("$1 AS $2", generated(column), Sql.name(column.name())));
                    changed.addAll(updates ? List.of(column.name()) : List.of());
                }
                case TableRule.Domain _, TableRule.NotNull _, TableRule.Check _ when !inserts && !updates -> {}
                case TableRule.Guard(Action action, RowCheck check) -> {
                    if (actions.contains(action)) {
                        own.add(actions.size() == 1 ? check : onlyFor(action, check));
                    }
                }
                case TableRule.Domain domain -> own.addAll(checks(domain));
                case TableRule.NotNull notNull -> own.add(check(notNull));
                case TableRule.Check check -> own.add(check(check));
                case TableRule.Unique(Constraint key) -> keys.add(key);
                case TableRule.Referenced _ when actions.equals(Set.of(Action.INSERT)) -> {}
                case TableRule.Triggered later -> triggered.add(later);
            }
        }
        List<RowCheck> checks = new ArrayList<>(first);
        own.forEach(check -> checks.add(actions.contains(Action.DELETE) ? unlessDeleted(check) : check));
        keys.removeIf(key -> !inserts
                && !actions.contains(Action.DELETE)
                && key.columns().stream().noneMatch(changed::contains));
        RangeVariable row = row();
        List<UniqueKey> enforced = keys.stream().map(key -> key(key, row)).toList();
        List<Value> values = row.columns().stream().map(Output::value).toList();
        ChangedTable target = new ChangedTable(table, sql(), enforced, triggered, () -> text(values, true));
        Sql whole = computed.isEmpty()
                ? rows
                : Sql.of("SELECT * REPLACE ($1) FROM ($2) AS $3", Sql.list(computed), rows, ChangedTable.ROW);
        String name = context.changes().nextName();
        context.changes().add(new Subplan(name, withViolation(whole, checks), checks, target));
        return new RowChange(target, name, actions, List.copyOf(changed), settled);
    }

    private static RowCheck onlyFor(Action action, RowCheck check) {
        return new RowCheck(
                Sql.of("CASE WHEN $1 = $2 THEN $3 END", RowChange.ACTION, action, check.violated()), check.error());
    }

    /** A row that is being deleted passes any check. */
    private static RowCheck unlessDeleted(RowCheck check) {
        Sql violated = Sql.of("CASE WHEN $1 <> $2 THEN $3 END", RowChange.ACTION, Action.DELETE, check.violated());
        return new RowCheck(violated, check.error());
    }

    private static Sql withViolation(Sql rows, List<RowCheck> checks) {
        List<Sql> tests = new ArrayList<>();
        checks.forEach(check -> tests.add(Sql.of("WHEN $1 THEN $2", check.violated(), Sql.number(tests.size()))));
        Sql violation = Sql.of("CASE $1 END AS $2", Sql.join(" ", tests), Sql.name(Subplan.VIOLATION));
        return checks.isEmpty() ? rows : Sql.of("SELECT *, $1 FROM ($2) AS $3", violation, rows, ChangedTable.ROW);
    }

    static Value valueOf(Attribute column) {
        return Value.ofColumn(Sql.of("$1.$2", ChangedTable.ROW, Sql.name(column.name())), column.type());
    }

    List<RowCheck> checks(TableRule.Domain rule) {
        return DomainRules.of(context, rule.column())
                .map(domain -> domain.checks(valueOf(rule.column())))
                .orElse(List.of());
    }

    RowCheck check(TableRule.NotNull rule) {
        String name = rule.column().name();
        String message = "null value in %s violates not-null constraint".formatted(table.describeColumn(name));
        return new RowCheck(
                Sql.of("$1 IS NULL", valueOf(rule.column())),
                row -> error(SqlState.NOT_NULL_VIOLATION, message, row).with(SqlException.Field.COLUMN, name));
    }

    RowCheck check(TableRule.Check rule) {
        String name = rule.constraint().name();
        String message = "new row for relation \"%s\" violates check constraint \"%s\"".formatted(table.name(), name);
        Sql condition = expressions().condition(requireNonNull(rule.constraint().condition()), row());
        return new RowCheck(
                Sql.of("NOT $1", condition),
                row -> error(SqlState.CHECK_VIOLATION, message, row).with(SqlException.Field.CONSTRAINT, name));
    }

    SqlException error(SqlState state, String message, String row) {
        return state.error(message)
                .withDetail("Failing row contains (%s).".formatted(row))
                .with(SqlException.Field.SCHEMA, table.schema())
                .with(SqlException.Field.TABLE, table.name());
    }
}
