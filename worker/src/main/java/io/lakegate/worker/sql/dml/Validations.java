package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Statements that fail if the rows which a table already has break its rules. */
public record Validations(RuleTranslator translator) {
    /** For a constraint that is being added. */
    public static Sql of(Context context, Relation table, Constraint constraint) {
        Validations rows = new Validations(new RuleTranslator(context, table));
        if (constraint.kind() != Constraint.Kind.CHECK) {
            return rows.duplicates(constraint, "could not create unique index \"%s\"");
        }
        return rows.any(
                rows.translator().check(new TableRule.Check(constraint)).violated(),
                SqlState.CHECK_VIOLATION,
                "check constraint \"%s\" of relation \"%s\" is violated by some row"
                        .formatted(constraint.name(), table.name()));
    }

    /**
     * After a write that only DuckDB understands, and whose rows are therefore not known.
     *
     * @param addedFiles whether the rows came in whole files, in which DuckDB checks nothing
     */
    public List<Sql> afterWrite(boolean addedFiles) {
        // PostgreSQL looks at a row's keys last.
        return translator.rules().all().stream()
                .sorted(Comparator.comparing(TableRule.Unique.class::isInstance))
                .flatMap(rule -> statements(rule, addedFiles))
                .toList();
    }

    private Stream<Sql> statements(TableRule rule, boolean addedFiles) {
        return switch (rule) {
            // A stored NULL does not tell whether its column was left out, nor a number whether it was rounded.
            case TableRule.Default _, TableRule.PlainNumeric _ -> Stream.empty();
            // Only a translated statement has these.
            case TableRule.Guard _ -> Stream.empty();
            case TableRule.Generated(Attribute column) ->
                Stream.of(any(
                        Sql.of("$1 IS DISTINCT FROM $2", RuleTranslator.valueOf(column), translator.generated(column)),
                        SqlState.GENERATED_ALWAYS,
                        "generated %s does not have the value of its expression in some row"
                                .formatted(translator.table().describeColumn(column.name()))));
            case TableRule.DeclaredType(Attribute column) -> declaredType(column);
            case TableRule.ParquetLimit(Attribute column) -> parquetLimit(column);
            case TableRule.Domain domain -> translator.checks(domain).stream().map(this::any);
            case TableRule.NotNull notNull ->
                notNull.inEngine() && !addedFiles ? Stream.empty() : Stream.of(any(translator.check(notNull)));
            case TableRule.Check check -> Stream.of(any(translator.check(check)));
            // A foreign key needs the rows that were there before, and a deferrable key is also a Unique.
            case TableRule.Triggered _ -> Stream.empty();
            case TableRule.Unique(Constraint key) ->
                Stream.of(duplicates(key, "duplicate key value violates unique constraint \"%s\""));
        };
    }

    /** Only a length or an enum's labels can refuse a value that is stored already. */
    private Stream<Sql> declaredType(Attribute column) {
        SqlType type = column.type();
        if (!type.hasLabels() && (type.modifier() == PgType.NO_MODIFIER || !Conversions.isString(type.element()))) {
            return Stream.empty();
        }
        Sql value = translator.conformed(column, SqlType.TEXT.withDimensions(type.dimensions()));
        return Stream.of(Sql.of("SELECT count($1) FROM $2", value, translator.sql()));
    }

    /** A hugeint that has been rounded is still too large. An interval that has been cut shows no sign of it. */
    private Stream<Sql> parquetLimit(Attribute column) {
        if (!column.limited()) {
            return Stream.empty();
        }
        Value value = translator.stored(Value.of(Sql.name(column.name()), column.type()), column);
        return Stream.of(Sql.of("SELECT count($1) FROM $2 WHERE snapshot_id IS NULL", value, translator.sql()));
    }

    private Sql any(RowCheck check) {
        SqlException error = check.error().apply("");
        return any(check.violated(), error.state(), error.getMessage());
    }

    private Sql any(Sql test, SqlState state, String message) {
        return failIfAny(
                Sql.of("SELECT 1 FROM $1 AS $2 WHERE $3", translator.sql(), ChangedTable.ROW, test), state, message);
    }

    private Sql duplicates(Constraint constraint, String message) {
        UniqueKey key = translator.key(constraint, translator.row());
        Sql rows = Sql.of("SELECT 1 FROM ($1) GROUP BY $2 HAVING count(*) > 1", key.of(translator.sql()), key.names());
        return failIfAny(rows, SqlState.UNIQUE_VIOLATION, message.formatted(constraint.name()));
    }

    private static Sql failIfAny(Sql rows, SqlState state, String message) {
        Sql error = Raise.error(state, message).sql();
        return Sql.of("SELECT CASE WHEN count(*) > 0 THEN $1 ELSE count(*) END FROM ($2 LIMIT 1)", error, rows);
    }
}
