package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What DuckDB must sort and compare in the place of a value whose own order there is not PostgreSQL's. */
record SortKeys(Typing typing, RuleBook rules) {
    /** Whether values of this type need a key. For equality, labels, collations and offsets do not count. */
    boolean needed(SqlType type, boolean forOrder) {
        SqlType element = type.element();
        if (element.hasLabels() || element.is(BaseType.TIMETZ) || element.detail() instanceof SqlType.Detail.Collated) {
            return forOrder;
        }
        if (element.is(BaseType.NUMERIC)) {
            return element.isPacked();
        }
        // Values of one declared length are all padded alike.
        if (element.is(BaseType.BPCHAR)) {
            return type.isArray() || type.modifier() == PgType.NO_MODIFIER;
        }
        return rule(element).isPresent() || element.fields().stream().anyMatch(field -> needed(field.type(), forOrder));
    }

    Value of(Value value, boolean forOrder) {
        SqlType type = value.type();
        if (!needed(type, forOrder)) {
            return value;
        }
        if (type.isArray()) {
            SqlType inner = type.withDimensions(type.dimensions() - 1).withoutModifier();
            Value key = of(Value.of(inner, "_item"), forOrder);
            return Value.of(key.type().array(), "list_transform($1, lambda _item: $2)", value, key);
        }
        if (type.is(BaseType.RECORD)) {
            List<Value> keys = new ArrayList<>();
            for (SqlType.Field field : type.fields()) {
                keys.add(of(
                        Value.of(field.type(), "struct_extract_at(_row, $1)", Sql.number(keys.size() + 1)), forOrder));
            }
            Sql row = Sql.of("CASE WHEN _row IS NOT NULL THEN row($1) END", Sql.list(keys));
            return Value.of(SqlType.OPAQUE, "list_transform([$1], lambda _row: $2)[1]", value, row);
        }
        Value unpadded =
                type.is(BaseType.BPCHAR) ? typing.convert(value, SqlType.TEXT, Conversions.Context.IMPLICIT) : value;
        if (forOrder && type.detail() instanceof SqlType.Detail.Collated(String name)) {
            return Collations.sortKey(name, unpadded);
        }
        return rule(type)
                .map(rule -> rule.apply(new Invocation("order", List.of(value), type, false, Aggregation.NONE, typing)))
                .orElse(unpadded);
    }

    private Optional<Rule> rule(SqlType type) {
        return rules.find("order(" + type.name() + ")");
    }
}
