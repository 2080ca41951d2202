package io.lakegate.worker.sql.rules;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A translated expression. Its SQL is safe beside any operator: an atom, a call, or in parentheses.
 *
 * <p>PostgreSQL's numeric has any number of digits and a scale for each value, and DuckDB's decimal has neither. A
 * numeric that needs them is {@link SqlType#PACKED}. Either way, {@code sql} is the very number that PostgreSQL has.
 *
 * @param formula another way to the same numeric, for further arithmetic in Java. It may know the scale better
 * @param constant its value, if it is a literal. That of an untyped literal is its text, or NULL
 */
public record Value(
        Sql sql,
        SqlType type,
        @Nullable Formula formula,
        @Nullable Datum constant) implements Fragment {
    public static final Value NULL = new Value(Sql.of("NULL"), SqlType.UNTYPED, null, Datum.NULL);

    public static Value of(Sql sql, SqlType type) {
        return new Value(sql, type, null, null);
    }

    public static Value of(SqlType type, @CompileTimeConstant String template, Fragment... fillings) {
        return of(Sql.of(template, fillings), type);
    }

    /** What a column of this type holds, given the SQL that names it. */
    public static Value ofColumn(Sql name, SqlType type) {
        return type.isHeldAsText() ? of(name, type).castTo(type.inQuery()) : of(name, type);
    }

    public static Value test(@CompileTimeConstant String template, Fragment... fillings) {
        return of(SqlType.BOOL, template, fillings);
    }

    /** A numeric from SQL that gives its text, or an array of them from a list of texts. */
    static Value ofText(Value text) {
        return text.type().isArray()
                ? NumericForms.eachElement(text, Value::ofText)
                : Formula.reading(text).value(SqlType.PACKED);
    }

    public static List<SqlType> types(List<Value> values) {
        return values.stream().map(Value::type).toList();
    }

    public static Value untyped(String text) {
        return new Value(Sql.literal(text), SqlType.UNTYPED, null, new Datum.Text(text));
    }

    /** The same value under another type that DuckDB holds in the same way. */
    public Value as(SqlType other) {
        return new Value(sql, other, formula, constant);
    }

    public Value at(int index) {
        return new Value(new Sql.Located(index, sql), type, formula, constant);
    }

    /** With the same change to each of its forms. */
    @SuppressWarnings("ReferenceEquality") // A form that has no need of the change comes back as it was.
    public Value map(UnaryOperator<Sql> change) {
        Sql changed = change.apply(sql);
        if (formula == null || formula.role() != Formula.Role.SCALED) {
            return changed == sql ? this : new Value(changed, type, null, constant);
        }
        Sql packed = change.apply(formula.packed());
        return packed == formula.packed()
                ? new Value(changed, type, formula, constant)
                : new Value(changed, type, null, constant).scaledAs(packed);
    }

    /** A decimal, with the packed form that has each value's own scale. */
    public Value scaledAs(Sql packed) {
        return new Value(sql, type, Formula.ofPacked(packed).as(Formula.Role.SCALED), constant);
    }

    /** Whether it is a decimal whose formula knows a scale that the decimal has lost. */
    public boolean hasOwnScale() {
        return formula != null && formula.role() == Formula.Role.SCALED;
    }

    /** An array's elements in storage order. */
    public Sql flat() {
        Sql flat = sql;
        for (int i = 1; i < type.dimensions(); i++) {
            flat = Sql.of("flatten($1)", flat);
        }
        return flat;
    }

    /** An element of this array, as the parameter of a lambda. The dimension keeps those of nested lambdas apart. */
    public Value element(@CompileTimeConstant String prefix) {
        return of(
                Sql.concat(Sql.of(prefix), Sql.number(type.dimensions())), type.withDimensions(type.dimensions() - 1));
    }

    public Value withoutFormula() {
        return new Value(sql, type, null, constant);
    }

    /** A numeric, or an array of them, as {@link SqlType#PACKED}. */
    public Value packed() {
        return NumericForms.packed(this);
    }

    /** For DuckDB's own functions, which know no packed numeric. It is rounded to a decimal. */
    public Value unpacked() {
        return NumericForms.unpacked(this);
    }

    /** The same with no rounding: it is an error if a quotient has too many digits for this use. */
    public Value asDecimal(String use) {
        return NumericForms.exactDecimal(this, use);
    }

    public Value castTo(SqlType other) {
        if (type.hasPacked()) {
            return NumericForms.cast(this, other);
        }
        return other.isPacked()
                        && (type.base() == BaseType.NUMERIC || type.element().isInteger())
                ? packed().as(other)
                : of(other, "CAST($1 AS $2)", sql, other);
    }

    /** DuckDB may compute a value in a narrower or wider type than the one that a column of its type has. */
    public Value stored() {
        if (type.hasPacked()) {
            return unpacked().stored();
        }
        return type.isOpaque() || type.base() == BaseType.RECORD || type.scale() > SqlType.MAX_DIGITS
                ? this
                : castTo(type);
    }

    /** Whether DuckDB would print a numeric, or one in an array or record, otherwise than PostgreSQL does. */
    public boolean needsText() {
        return type.hasPacked() || hasOwnScale() || (type.scaleVaries() && type.scale() > 0);
    }

    /** A numeric's or integer's text. An array or a record has texts in the place of its numerics. */
    public Sql exactText() {
        return NumericForms.text(this).sql();
    }

    /** Its number, if it is a parameter and nothing more. */
    public OptionalInt parameter() {
        Sql inner = sql;
        while (inner instanceof Sql.Located located) {
            inner = located.inner();
        }
        return inner instanceof Sql.Parameter parameter ? OptionalInt.of(parameter.number()) : OptionalInt.empty();
    }

    /** Whether it is a literal or a parameter, and so the same for every row. */
    public boolean isFixed() {
        return constant != null || parameter().isPresent();
    }

    public boolean isNull() {
        return constant instanceof Datum.Null;
    }

    public Optional<String> constantText() {
        return constant instanceof Datum.Text text ? Optional.of(text.value()) : Optional.empty();
    }

    public OptionalLong constantInteger() {
        return constant instanceof Datum.Int number ? OptionalLong.of(number.value()) : OptionalLong.empty();
    }
}
