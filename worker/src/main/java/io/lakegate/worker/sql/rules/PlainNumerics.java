package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.NumericInput;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.NeededDigits;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values on their way into a numeric column that declares no scale. Such a column is a decimal of 38 digits. It takes a
 * value exactly, or else the value goes to {@link Misfits}.
 */
public final class PlainNumerics {

    /** Takes a number's text, the column's scale, and the names of its schema, its table and itself. */
    public static final JavaCall MISFIT = JavaCall.eachTime("numeric_misfit", PlainNumerics::misfit);

    /** Most quotients have 16 or 20 digits after the point. */
    private static final int COMPUTED_SCALE = 20;

    private static final int INTEGER_DIGITS = 19;

    private PlainNumerics() {}

    /** Whether DuckDB's SQL may meet a value that does not fit. */
    public static boolean mayMisfit(String sql) {
        return sql.contains(MISFIT.name());
    }

    /** The type that a new table's column starts with, for a query's value that is a plain numeric. */
    public static SqlType columnFor(Value value) {
        SqlType type = value.type();
        boolean isPlaceholder = value.isFixed() && (type.scale() == 0 || type.scaleVaries());
        SqlType scalar = isPlaceholder || type.scale() > SqlType.MAX_DIGITS
                ? SqlType.NUMERIC
                : isDecimal(value) || !type.scaleVaries()
                        ? SqlType.numeric(type.scale(), type.scaleVaries())
                        : SqlType.numeric(COMPUTED_SCALE, true);
        return scalar.withDimensions(type.dimensions());
    }

    /** Whether every value of one type fits a plain column of the other. */
    public static boolean alwaysFits(SqlType from, SqlType column) {
        if (from.element().isInteger()) {
            return new NeededDigits(INTEGER_DIGITS, 0).fit(column.scale());
        }
        int precision = from.modifier() == PgType.NO_MODIFIER
                ? Math.min(from.digits(), SqlType.MAX_DIGITS)
                : Math.min(NumericInput.precision(from.modifier()), SqlType.MAX_DIGITS);
        return from.base() == BaseType.NUMERIC
                && !from.isPacked()
                && new NeededDigits(precision - from.scale(), from.scale()).fit(column.scale());
    }

    /** Whether its SQL is a decimal with the scale of its type, and is all that there is to the value. */
    private static boolean isDecimal(Value value) {
        return !value.type().isOpaque()
                && !value.type().isPacked()
                && !value.hasOwnScale()
                && value.parameter().isEmpty();
    }

    /** Its text with all its digits, or for an array a list of such texts. */
    public static Value text(Value value, SqlType column) {
        SqlType text = SqlType.TEXT.withDimensions(
                value.type().isOpaque() ? column.dimensions() : value.type().dimensions());
        return value.type().isOpaque()
                        || (value.type().isArray() && value.parameter().isPresent())
                ? Value.of(text, "CAST($1 AS $2)", value, text)
                : Value.of(value.exactText(), text);
    }

    /** @param given the value's type before it became a numeric */
    static Value assigned(Value value, SqlType given, SqlType.Field column, Declarations.Name table) {
        SqlType type = column.type();
        if (value.constant() instanceof Datum.Numeric(BigDecimal number)
                && NeededDigits.of(number).fit(type.scale())) {
            return Value.of(type, "CAST($1 AS $2)", Sql.literal(number.toPlainString()), type);
        }
        if (given.element().isInteger()
                ? alwaysFits(given, type)
                : isDecimal(value) && alwaysFits(value.type(), type)) {
            return value.castTo(type);
        }
        SqlType scalar = type.element();
        Sql place = Sql.list(List.of(
                Sql.number(type.scale()),
                Sql.literal(table.schema()),
                Sql.literal(table.name()),
                Sql.literal(column.name())));
        // To DuckDB the call is volatile, so that no plan keeps its answer. To the translator it is not.
        Sql call = Sql.of("$1($2", Sql.of(JavaCall.VOLATILE_FUNCTION), Sql.literal(MISFIT.name()));
        Value checked = Casts.eachElement(isDecimal(value) ? value : exact(value, type), element -> {
            Sql text = element.type().is(BaseType.TEXT) ? element.sql() : element.exactText();
            return Value.of(
                    scalar,
                    "coalesce($1, CAST($2, $3, $4) AS $5))",
                    exactly(element, scalar),
                    call,
                    text,
                    place,
                    scalar);
        });
        return EvaluateOnce.of(List.of(value), checked);
    }

    private static Value exact(Value value, SqlType column) {
        return value.type().isPacked() || value.hasOwnScale() ? value.packed() : text(value, column);
    }

    /** A numeric or a text in the column's type. It is NULL, and never an error, if that may change it. */
    private static Sql exactly(Value value, SqlType column) {
        if (value.type().isPacked()) {
            return Formula.of(value)
                    .then(Formula.Step.EXACTLY, column.scale())
                    .value(column)
                    .sql();
        }
        if (value.type().is(BaseType.TEXT)) {
            Sql doubtful = Sql.literal("[eE]|\\.[0-9]{%d}0*[1-9]".formatted(column.scale()));
            return Sql.of("TRY_CAST(regexp_replace($1, $2, '?') AS $3)", value, doubtful, column);
        }
        Sql cast = Sql.of("TRY_CAST($1 AS $2)", value, column);
        return value.type().scale() <= column.scale()
                ? cast
                : Sql.of(
                        "CASE WHEN TRY_CAST($1 AS $2) = $3 THEN $1 END",
                        cast,
                        value.type().withoutModifier(),
                        value);
    }

    private static @Nullable String misfit(Arguments a) {
        if (!(Constants.read(SqlType.NUMERIC.onWire(), a.text(0), a.style())
                instanceof Datum.Numeric(BigDecimal number))) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("a numeric column cannot hold %s", a.text(0));
        }
        NeededDigits digits = NeededDigits.of(number);
        if (digits.fit(a.int4(1))) {
            return number.stripTrailingZeros().toPlainString();
        }
        a.backend().misfits().note(new Declarations.Name(a.text(2), a.text(3)), a.text(4), digits);
        return null;
    }
}
