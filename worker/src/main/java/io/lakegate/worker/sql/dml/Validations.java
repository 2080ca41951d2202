package io.lakegate.worker.sql.dml;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.RowCheck;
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
import java.util.ArrayList;
import java.util.List;

/** Statements that fail if the rows which a table already has break what it declares. */
public final class Validations {
    private Validations() {}

    /** For a constraint that is being added. */
    public static Sql of(Context context, Relation table, Constraint constraint) {
        RuleTranslator rules = new RuleTranslator(context, table);
        return constraint.kind() == Constraint.Kind.CHECK
                ? any(
                        rules,
                        Sql.of(
                                "NOT $1",
                                rules.expressions().condition(requireNonNull(constraint.condition()), rules.row())),
                        SqlState.CHECK_VIOLATION,
                        "check constraint \"%s\" of relation \"%s\" is violated by some row"
                                .formatted(constraint.name(), table.name()))
                : duplicates(rules, constraint, "could not create unique index \"%s\"");
    }

    /** After a write that only DuckDB understands, and whose rows are therefore not known. */
    static List<Sql> afterWrite(Context context, Relation table) {
        RuleTranslator rules = new RuleTranslator(context, table);
        List<Sql> statements = new ArrayList<>();
        if (rules.constrains(_ -> true)) {
            for (RowCheck check : rules.faults()) {
                SqlException error = check.error().apply("");
                statements.add(any(rules, check.violated(), error.state(), error.getMessage()));
            }
        }
        for (Attribute column : table.columns()) {
            SqlType type = column.type();
            if (type.modifier() != PgType.NO_MODIFIER && Conversions.isString(type.element())) {
                Value stored = Value.of(Sql.name(column.name()), SqlType.TEXT.withDimensions(type.dimensions()));
                statements.add(Sql.of("SELECT count($1) FROM $2", rules.stored(stored, column), rules.sql()));
            } else if (column.limited() && table.origin() == Relation.Origin.LAKE) {
                // A hugeint that has been rounded is still too large.
                Value written = rules.stored(Value.of(Sql.name(column.name()), type), column);
                statements.add(Sql.of("SELECT count($1) FROM $2 WHERE snapshot_id IS NULL", written, rules.sql()));
            }
        }
        rules.enforcedKeys()
                .forEach(key -> statements.add(
                        duplicates(rules, key, "duplicate key value violates unique constraint \"%s\"")));
        return statements;
    }

    private static Sql any(RuleTranslator rules, Sql test, SqlState state, String message) {
        return failIfAny(
                Sql.of("SELECT 1 FROM $1 AS $2 WHERE $3", rules.sql(), Sql.of(ChangedTable.ROW), test), state, message);
    }

    private static Sql duplicates(RuleTranslator rules, Constraint constraint, String message) {
        UniqueKey key = rules.key(constraint, rules.row());
        Sql rows = Sql.of(
                "SELECT 1 FROM (SELECT $1 FROM $2 AS $3 WHERE $4) GROUP BY $5 HAVING count(*) > 1",
                key.selectList(),
                rules.sql(),
                Sql.of(ChangedTable.ROW),
                key.applies(),
                key.names());
        return failIfAny(rows, SqlState.UNIQUE_VIOLATION, message.formatted(constraint.name()));
    }

    private static Sql failIfAny(Sql rows, SqlState state, String message) {
        return Sql.of(
                "SELECT CASE WHEN count(*) > 0 THEN $1 ELSE count(*) END FROM ($2 LIMIT 1)",
                Raise.error(state, message),
                rows);
    }
}
