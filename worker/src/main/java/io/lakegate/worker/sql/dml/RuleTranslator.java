package io.lakegate.worker.sql.dml;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.builtin.system.SequenceFunctions;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Generation;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.DomainRules;
import io.lakegate.worker.sql.query.Output;
import io.lakegate.worker.sql.query.Range;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.query.StoredExpressions;
import io.lakegate.worker.sql.remedy.FloatFilters;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a table declares of its rows, in DuckDB's SQL: defaults, NOT NULL, checks and keys. */
public record RuleTranslator(Context context, Relation table) {
    /** The table's columns, of a row that DuckDB knows by this name. */
    Range range(String visibleName, String engineName) {
        return new Range(visibleName, Range.references(engineName, table.fields()), List.of(), Range.Knowledge.EXACT)
                .unfiltered(context.typing().environment().widenedTypes(table));
    }

    StoredExpressions expressions() {
        return new StoredExpressions(context.typing());
    }

    static SqlType.Field field(Attribute column) {
        return new SqlType.Field(column.name(), column.type());
    }

    Sql sql() {
        return Sql.unchecked(context.typing()
                .environment()
                .relation(List.of(table.schema(), table.name()))
                .orElseThrow()
                .sql()
                .text());
    }

    /** A value on its way into a column. */
    Value stored(Value value, Attribute column) {
        Typing typing = context.typing();
        // Only a value of a known type is checked against the column's length.
        boolean limited = value.type().isOpaque() && column.type().modifier() != PgType.NO_MODIFIER;
        Value assigned = typing.assign(limited ? value.castTo(column.type().withoutModifier()) : value, field(column));
        if (table.origin() == Relation.Origin.TEMPORARY) {
            return assigned;
        }
        if (column.limited()) {
            String type = typing.environment()
                    .engineColumns(Sql.of("SELECT $1 FROM $2", Sql.name(column.name()), sql()))
                    .getFirst()
                    .type();
            return Value.of(ParquetValues.ofColumn(typing, assigned.sql(), type), assigned.type());
        }
        return typing.persisted(assigned);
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

    boolean hasDefault(Attribute column) {
        return column.identity() != Identity.NONE || defaultText(column) != null;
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
        return inColumnType(
                stored(expressions().value(generation.expression(), row()), column)
                        .sql(),
                column);
    }

    /** The rows of a query that has the table's columns, with the generated ones computed. */
    Sql generating(Sql rows) {
        List<Sql> values = new ArrayList<>();
        table.declared()
                .generations()
                .forEach((name, generation) -> table.column(name)
                        .ifPresent(column ->
                                values.add(Sql.of("$1 AS $2", generated(column, generation), Sql.name(name)))));
        return values.isEmpty()
                ? rows
                : Sql.of("SELECT * REPLACE ($1) FROM ($2) AS $3", Sql.list(values), rows, Sql.of(ChangedTable.ROW));
    }

    /** Whether each row that is written needs a query, to compute a column or to check one against its domain. */
    boolean computes() {
        return table.columns().stream().anyMatch(column -> column.generated() || column.domain() != 0);
    }

    public Value defaultValue(Attribute column) {
        if (column.identity() != Identity.NONE) {
            Sequences sequences = Sequences.of(context.typing().environment().catalog());
            return SequenceFunctions.next(sequences.requireIdentityOf(table, column.name()))
                    .castTo(column.type());
        }
        String text = column.generated() ? null : defaultText(column);
        // The type's name, after a label, need not be on this session's search path.
        if (text != null
                && column.type().hasLabels()
                && text.startsWith("'")
                && text.endsWith("'::" + column.type().sqlName())) {
            text = text.substring(0, text.length() - column.type().sqlName().length() - "::".length());
        }
        return stored(text == null ? Value.NULL : expressions().value(text, new Scope(null)), column);
    }

    List<Constraint> checks() {
        return table.constraints().stream()
                .filter(constraint -> constraint.kind() == Constraint.Kind.CHECK)
                .sorted(Comparator.comparing(Constraint::name))
                .toList();
    }

    List<Constraint> keys() {
        return table.constraints().stream()
                .filter(constraint -> constraint.kind().isKey())
                .toList();
    }

    List<Constraint> enforcedKeys() {
        return keys().isEmpty() || context.typing().environment().enforcesKeys() ? keys() : List.of();
    }

    /** Whether the record alone says that the column is NOT NULL, or may. */
    boolean declaresNotNull(Attribute column) {
        return table.declared().column(column.name()).notNull()
                || keys().stream()
                        .anyMatch(key -> key.kind() == Constraint.Kind.PRIMARY_KEY
                                && key.columns().contains(column.name()));
    }

    /** Whether DuckDB would let a row through that must be refused, if these columns are written. */
    boolean constrains(Predicate<String> written) {
        return !checks().isEmpty()
                || computes()
                || enforcedKeys().stream()
                        .anyMatch(key -> key.columns().stream().anyMatch(written))
                || table.columns().stream().anyMatch(column -> written.test(column.name()) && declaresNotNull(column));
    }

    UniqueKey key(Constraint key, Range row) {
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
        return new UniqueKey(
                key.name(),
                values.stream()
                        .map(value -> FloatFilters.unprunable(context.typing().sortKey(value))
                                .sql())
                        .toList(),
                Sql.of("coalesce($1, false)", Sql.join(" AND ", applies)),
                key.nullsNotDistinct(),
                key.parts().size() == 1 ? key.parts().getFirst().column() : null,
                label,
                () -> text(values, ""));
    }

    private Sql text(List<Value> values, String clip) {
        List<Sql> texts = new ArrayList<>();
        for (Value value : values) {
            Sql text = value.type().isOpaque()
                    ? value.castTo(SqlType.TEXT).sql()
                    : context.typing().call("concat", List.of(value)).sql();
            texts.add(Sql.of("CASE WHEN $1 IS NULL THEN 'null' $2 ELSE $3 END", value, Sql.of(clip, text), text));
        }
        return Sql.of("concat_ws(', ', $1)", Sql.list(texts));
    }

    Range row() {
        return range(table.name(), ChangedTable.ROW);
    }

    /** With the keys that a write of these columns can break. */
    ChangedTable target(Predicate<String> written) {
        Range row = row();
        List<UniqueKey> keys = enforcedKeys().stream()
                .filter(key -> key.columns().isEmpty() || key.columns().stream().anyMatch(written))
                .map(key -> key(key, row))
                .toList();
        return new ChangedTable(
                table,
                sql(),
                keys,
                () -> text(
                        row.columns().stream().map(Output::value).toList(),
                        "WHEN length($1) > 64 THEN left($1, 64) || '...'"));
    }

    /** In the order in which PostgreSQL looks for them. */
    List<RowCheck> faults() {
        List<RowCheck> faults = new ArrayList<>();
        for (Attribute column : table.columns()) {
            DomainRules.of(context, column)
                    .ifPresent(domain -> faults.addAll(domain.checks(
                            Value.of(column.type(), "$1.$2", Sql.name(ChangedTable.ROW), Sql.name(column.name())))));
        }
        for (Attribute column : table.columns()) {
            if (column.notNull()) {
                String message =
                        "null value in %s violates not-null constraint".formatted(table.describeColumn(column.name()));
                faults.add(new RowCheck(
                        Sql.of("$1.$2 IS NULL", Sql.name(ChangedTable.ROW), Sql.name(column.name())),
                        row -> error(SqlState.NOT_NULL_VIOLATION, message, row)
                                .with(SqlException.Field.COLUMN, column.name())));
            }
        }
        for (Constraint check : checks()) {
            String message = "new row for relation \"%s\" violates check constraint \"%s\""
                    .formatted(table.name(), check.name());
            faults.add(new RowCheck(
                    Sql.of("NOT $1", expressions().condition(requireNonNull(check.condition()), row())),
                    row -> error(SqlState.CHECK_VIOLATION, message, row)
                            .with(SqlException.Field.CONSTRAINT, check.name())));
        }
        return faults;
    }

    private SqlException error(SqlState state, String message, String row) {
        return new SqlException(state, message)
                .withDetail("Failing row contains (%s).".formatted(row))
                .with(SqlException.Field.SCHEMA, table.schema())
                .with(SqlException.Field.TABLE, table.name());
    }

    /** The rows of a query that has the table's columns, each with the first of the faults that it has. */
    static Subplan checked(String name, Sql rows, List<RowCheck> faults, ChangedTable target) {
        if (faults.isEmpty()) {
            return new Subplan(name, rows, faults, target);
        }
        List<Sql> tests = new ArrayList<>();
        faults.forEach(fault -> tests.add(Sql.of("WHEN $1 THEN $2", fault.violated(), Sql.number(tests.size()))));
        Sql query = Sql.of(
                "SELECT *, CASE $1 END AS $2 FROM ($3) AS $4",
                Sql.join(" ", tests),
                Sql.of(Subplan.FAULT),
                rows,
                Sql.of(ChangedTable.ROW));
        return new Subplan(name, query, faults, target);
    }
}
