package io.lakegate.worker.sql.dml;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.builtin.system.SequenceFunctions;
import io.lakegate.worker.sql.change.InsertValue;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Recognizes an inserted row that is made of parameters, constants and the usual defaults. It has been translated already. */
record InsertValues(WriteTarget target) {
    /** One for each of the table's columns, or none if DuckDB must compute or check any. */
    List<InsertValue> of(List<Attribute> named, List<Expression> row) {
        List<InsertValue> values = new ArrayList<>();
        for (Attribute column : target.table().columns()) {
            int index = named.indexOf(column);
            Optional<InsertValue> value = index < 0 || row.get(index) instanceof Expression.Default
                    ? defaultOf(column)
                    : given(row.get(index), column);
            if (value.isEmpty()) {
                return List.of();
            }
            values.add(value.get());
        }
        return values;
    }

    private Optional<InsertValue> defaultOf(Attribute column) {
        Value value = target.translator().defaultValue(column);
        if (value.constant() != null) {
            return constant(value, column);
        }
        Typing typing = target.context().typing();
        if (column.type().is(BaseType.TIMESTAMPTZ) && isStored(typing.call("now", List.of()), value, column)) {
            return Optional.of(new InsertValue.Now());
        }
        if (!column.type().isInteger() || !value.sql().isVolatile()) {
            return Optional.empty();
        }
        Sequences sequences = Sequences.of(typing.environment().catalog());
        Optional<Relation> sequence = column.identity() != Identity.NONE
                ? sequences.identityOf(target.table(), column.name())
                : sequences.ownedBy(target.table(), column.name()).stream()
                        .filter(owned -> isStored(SequenceFunctions.next(owned), value, column))
                        .filter(this::mayDraw)
                        .findFirst();
        return sequence.filter(found -> staysWithin(Sequences.definition(found).options(), column.type()))
                .map(InsertValue.Next::new);
    }

    /** If not, nextval is left to refuse it. */
    private boolean mayDraw(Relation sequence) {
        Rights rights = target.context().typing().clearance().rights();
        return rights.current().has(rights.on(sequence), Privilege.USAGE);
    }

    private static boolean staysWithin(Sequence.Options options, SqlType integer) {
        long min = -1L << (integer.base().length() * Byte.SIZE - 1);
        return options.minimum() >= min && options.maximum() <= ~min;
    }

    private boolean isStored(Value candidate, Value stored, Attribute column) {
        Sql sql = target.translator().stored(candidate, column).sql();
        return sql.text().equals(stored.sql().text());
    }

    private Optional<InsertValue> given(Expression written, Attribute column) {
        Expression bare = written instanceof Expression.Cast cast ? cast.operand() : written;
        if (column.identity() != Identity.NONE
                || !(bare instanceof Expression.Parameter || bare instanceof Expression.Literal)) {
            return Optional.empty();
        }
        Value value = new Expressions(target.context(), target.outer()).value(written);
        if (value.parameter().isEmpty()) {
            return constant(target.translator().stored(value, column), column);
        }
        return keepsItsValue(value.type(), column.type())
                ? Optional.of(new InsertValue.Parameter(value.parameter().getAsInt()))
                : Optional.empty();
    }

    private static Optional<InsertValue> constant(Value stored, Attribute column) {
        Datum value = stored.constant();
        return value != null && (stored.isNull() || keepsItsValue(stored.type(), column.type()))
                ? Optional.of(new InsertValue.Constant(value))
                : Optional.empty();
    }

    /** Whether a value that fits the column is stored as it is. */
    private static boolean keepsItsValue(SqlType from, SqlType to) {
        return (from.is(to.base()) && !to.hasLabels())
                || (from.isInteger() && (to.isInteger() || to.is(BaseType.NUMERIC)))
                || (isText(from) && isText(to));
    }

    static boolean isText(SqlType type) {
        return type.is(BaseType.TEXT) || type.is(BaseType.VARCHAR);
    }
}
