package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Takes numerics between DuckDB's decimals, the packed form and text, also inside arrays and records. */
final class NumericForms {
    /** Room for a quotient of 0.00001 or more, and for 14 digits before the point. */
    static final int QUOTIENT_SCALE = 24;

    private NumericForms() {}

    static Value packed(Value value) {
        SqlType type = SqlType.PACKED.withDimensions(value.type().dimensions());
        if (value.type().isPacked()) {
            return value.as(type);
        }
        if (value.isNull()) {
            return Constants.of(Datum.NULL, type);
        }
        if (!type.isArray()) {
            return Formula.of(value).value(type);
        }
        Formula formula = value.formula();
        return formula != null ? Value.of(formula.packed(), type) : eachElement(value, NumericForms::packed);
    }

    /** With DuckDB's widest decimal in the place of each packed numeric. */
    static Value unpacked(Value value) {
        if (!value.type().hasPacked()) {
            return value;
        }
        return value.type().isPacked()
                ? cast(value, SqlType.NUMERIC.withDimensions(value.type().dimensions()))
                : eachPart(value, NumericForms::unpacked);
    }

    static Value exactDecimal(Value value, String use) {
        if (!value.type().isPacked() || value.type().isArray()) {
            return unpacked(value);
        }
        SqlType type = SqlType.numeric(QUOTIENT_SCALE, true);
        String problem = "a computed numeric in %s can have %d digits before the point and %d after: round it"
                .formatted(use, SqlType.MAX_DIGITS - QUOTIENT_SCALE, QUOTIENT_SCALE);
        Value exact =
                Formula.of(value).then(Formula.Step.EXACTLY, QUOTIENT_SCALE).value(type);
        return EvaluateOnce.of(
                List.of(value),
                Value.of(
                        type,
                        "coalesce($1, CASE WHEN $2 IS NOT NULL THEN $3 END)",
                        exact,
                        value,
                        Raise.error(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, problem)));
    }

    /** A cast from a type that has a packed numeric in it. */
    static Value cast(Value value, SqlType target) {
        SqlType type = value.type();
        if (type.engineName().equals(target.engineName()) && target.base() == type.base()) {
            return value.as(target);
        }
        if (!type.isPacked() || target.isOpaque() || target.dimensions() != type.dimensions()) {
            return unpacked(value).castTo(target);
        }
        if (type.isArray()) {
            return eachElement(value, element -> cast(element, target.element()));
        }
        Formula formula = Formula.of(value);
        if (target.is(BaseType.FLOAT8)) {
            return Value.of(formula.real(), target);
        }
        if (!target.is(BaseType.NUMERIC) && !target.isInteger()) {
            return Value.of(formula.text(), SqlType.TEXT).castTo(target);
        }
        int scale = Math.min(target.scale(), SqlType.MAX_DIGITS);
        int whole = target.isInteger() ? type.wholeDigits() + 1 : target.wholeDigits();
        return formula.then(Formula.Step.ROUND, scale)
                .value(SqlType.decimal(whole, scale))
                .castTo(target);
    }

    /** PostgreSQL's text of a numeric or an integer, or the same array or record with texts for those that need it. */
    static Value text(Value value) {
        SqlType type = value.type();
        SqlType result = SqlType.TEXT.withDimensions(type.dimensions());
        Formula formula = value.formula();
        boolean exact = type.isPacked() || (formula != null && formula.role() == Formula.Role.SCALED);
        if (type.base() == BaseType.RECORD) {
            return eachPart(value, part -> part.needsText() ? text(part) : part);
        }
        if (type.isArray()) {
            return eachElement(exact ? packed(value) : value, NumericForms::text);
        }
        if (exact) {
            return Value.of(Formula.of(value).text(), result);
        }
        // DuckDB leaves out the zero before the point if a decimal's type has no room for a digit there.
        Sql text = type.scale() == SqlType.MAX_DIGITS
                ? Sql.of("replace(CAST($1 AS VARCHAR), '.', '0.')", value)
                : Sql.of(
                        "CAST($1 AS VARCHAR)",
                        type.scale() == 0 || isDeclared(type) ? value : value.castTo(type.withoutModifier()));
        return Value.of(value.needsText() ? Sql.of("rtrim(rtrim($1, '0'), '.')", text) : text, result);
    }

    /** Whether DuckDB's decimal is known to have this scale, and a digit before the point. */
    private static boolean isDeclared(SqlType type) {
        return type.modifier() != PgType.NO_MODIFIER && type.wholeDigits() > 0;
    }

    /** The operation is given the array's members, which may be arrays too. */
    static Value eachElement(Value array, UnaryOperator<Value> operation) {
        Value before = array.element("_e");
        Value after = operation.apply(before);
        return Value.of(after.type().array(), "list_transform($1, lambda $2: $3)", array, before, after);
    }

    private static Value eachPart(Value whole, UnaryOperator<Value> operation) {
        if (whole.type().isArray()) {
            return eachElement(whole, operation);
        }
        List<SqlType.Field> fields = new ArrayList<>();
        List<Sql> members = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (SqlType.Field field : whole.type().fields()) {
            Value part = operation.apply(
                    Value.of(field.type(), "struct_extract_at(_whole, $1)", Sql.number(fields.size() + 1)));
            fields.add(new SqlType.Field(field.name(), part.type()));
            String name = names.add(Lexer.fold(field.name())) ? field.name() : field.name() + ":" + members.size();
            members.add(Sql.of("$1 := $2", Sql.name(name), part));
        }
        final String template =
                "list_transform([$1], lambda _whole: CASE WHEN _whole IS NOT NULL THEN struct_pack($2) END)[1]";
        return Value.of(SqlType.record(fields), template, whole, Sql.list(members));
    }
}
