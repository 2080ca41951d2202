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
 * <p>PostgreSQL's numeric has any number of digits and a scale for each value, and DuckDB's decimal has neither. So a
 * numeric may have two forms: {@code sql} is a decimal, for comparing, sorting and storing, and {@code exact} is the
 * text of PostgreSQL's own answer, for the client and for further exact arithmetic.
 *
 * @param constant its value, if it is a literal. That of an untyped literal is its text, or NULL
 */
public record Value(
        Sql sql,
        SqlType type,
        @Nullable Sql exact,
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

    /** A numeric from SQL that gives its text. */
    static Value ofExact(Sql text) {
        return new Value(Sql.of("CAST($1 AS $2)", text, SqlType.NUMERIC), SqlType.NUMERIC, text, null);
    }

    public static List<SqlType> types(List<Value> values) {
        return values.stream().map(Value::type).toList();
    }

    public static Value untyped(String text) {
        return new Value(Sql.literal(text), SqlType.UNTYPED, null, new Datum.Text(text));
    }

    /** The same value under another type that DuckDB holds in the same way. */
    public Value as(SqlType other) {
        return new Value(sql, other, exact, constant);
    }

    public Value at(int index) {
        return map(form -> new Sql.Located(index, form));
    }

    /** With the same change to each of its forms. */
    public Value map(UnaryOperator<Sql> change) {
        return new Value(change.apply(sql), type, exact == null ? null : change.apply(exact), constant);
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

    public Value withoutExact() {
        return new Value(sql, type, null, constant);
    }

    public Value castTo(SqlType other) {
        return of(other, "CAST($1 AS $2)", sql, other);
    }

    /** DuckDB may compute a value in a narrower or wider type than the one that a column of its type has. */
    public Value stored() {
        return type.isOpaque() || type.base() == BaseType.RECORD || type.scale() > SqlType.MAX_DIGITS
                ? this
                : castTo(type);
    }

    /** Whether a numeric's decimal would print otherwise than PostgreSQL prints it. */
    public boolean needsText() {
        return type.base() == BaseType.NUMERIC && (exact != null || (type.scaleVaries() && type.scale() > 0));
    }

    /** A numeric's or integer's text, or for an array of them a list of texts. */
    public Sql exactText() {
        if (exact != null) {
            return exact;
        }
        if (type.isArray()) {
            Value element = element("_e");
            return Sql.of("list_transform($1, lambda $2: $3)", sql, element, element.exactText());
        }
        // DuckDB leaves out the zero before the point if a decimal's type has no room for a digit there.
        Sql text = type.scale() == SqlType.MAX_DIGITS
                ? Sql.of("replace(CAST($1 AS VARCHAR), '.', '0.')", sql)
                : Sql.of("CAST($1 AS VARCHAR)", type.scale() == 0 ? this : castTo(type.withoutModifier()));
        return needsText() ? Sql.of("rtrim(rtrim($1, '0'), '.')", text) : text;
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
