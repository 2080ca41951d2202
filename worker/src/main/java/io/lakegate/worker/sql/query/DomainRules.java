package io.lakegate.worker.sql.query;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.UserType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What a domain requires of a value, in DuckDB's SQL. Once that is checked, the value is one of the base type. */
public record DomainRules(Context context, Relation domain) {
    /** Empty unless the column has a domain. */
    public static Optional<DomainRules> of(Context context, Attribute column) {
        return column.domain() == 0
                ? Optional.empty()
                : context.environment().catalog().type(column.domain()).map(found -> new DomainRules(context, found));
    }

    public Attribute base() {
        return domain.columns().getFirst();
    }

    public Sql breaks(Constraint check, Value value) {
        RangeVariable row = new RangeVariable(
                domain.name(), List.of(new Output(UserType.VALUE, value)), List.of(), RangeVariable.Knowledge.EXACT);
        return Sql.of(
                "NOT $1", new StoredExpressions(context.typing()).condition(requireNonNull(check.condition()), row));
    }

    public List<RowCheck> checks(Value value) {
        List<RowCheck> faults = new ArrayList<>();
        if (base().notNull()) {
            faults.add(new RowCheck(
                    Sql.of("$1 IS NULL", value),
                    _ -> SqlState.NOT_NULL_VIOLATION.error("domain %s does not allow null values", domain.name())));
        }
        domain.declared().constraints().stream()
                .sorted(Comparator.comparing(Constraint::name))
                .forEach(check -> faults.add(new RowCheck(
                        breaks(check, value),
                        _ -> SqlState.CHECK_VIOLATION
                                .error(
                                        "value for domain %s violates check constraint \"%s\"",
                                        domain.name(), check.name())
                                .with(SqlException.Field.CONSTRAINT, check.name()))));
        return faults;
    }

    /** The same value, which fails the statement if it does not belong to the domain. */
    Value checked(Value value) {
        // A check is translated to mere text, in which EvaluateOnce cannot find the value.
        if (!EvaluateOnce.matters(value)
                || (!base().notNull() && domain.declared().constraints().isEmpty())) {
            return checking(value);
        }
        Value named = checking(Value.of(Sql.of("_value"), value.type()));
        return Value.of(value.type(), "list_transform([$1], lambda _value: $2)[1]", value, named);
    }

    private Value checking(Value value) {
        List<RowCheck> faults = checks(value);
        Sql tests = Sql.join(" ", faults, fault -> {
            SqlException error = fault.error().apply("");
            return Sql.of("WHEN $1 THEN $2", fault.violated(), Raise.error(error.state(), error.getMessage()));
        });
        return faults.isEmpty() ? value : Value.of(value.type(), "CASE $1 ELSE $2 END", tests, value);
    }
}
