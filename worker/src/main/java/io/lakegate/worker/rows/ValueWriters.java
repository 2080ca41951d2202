package io.lakegate.worker.rows;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.JsonbText;
import io.lakegate.worker.engine.DuckType;
import java.util.EnumSet;
import java.util.Set;

/** Picks the writer for a stored type, the type that the client was told, and a format. */
final class ValueWriters {
    private static final Set<BaseType> STRINGS = EnumSet.of(
            BaseType.TEXT, BaseType.VARCHAR, BaseType.BPCHAR, BaseType.NAME, BaseType.CHAR, BaseType.UNKNOWN);
    private static final Set<BaseType> NUMBERS =
            EnumSet.of(BaseType.INT2, BaseType.INT4, BaseType.INT8, BaseType.OID, BaseType.NUMERIC);

    private ValueWriters() {}

    /** The text form of the type's own PostgreSQL type. */
    static ValueWriter text(DuckType stored, ValueStyle style) {
        return of(stored, ColumnTypes.of(stored), Format.TEXT, style);
    }

    static ValueWriter of(DuckType stored, PgType shown, Format format, ValueStyle style) {
        PgType own = ColumnTypes.of(stored);
        // What comes of a numeric array parameter that is NULL has no type, and DuckDB then calls it an integer.
        if (stored.id() == DuckType.Id.SQLNULL || (shown.array() && stored.id() == DuckType.Id.INTEGER)) {
            return (_, _, _) -> {
                throw new IllegalStateException("a column of DuckDB's NULL type holds a value");
            };
        }
        if (!shown.array() && shown.base().storedAs() != shown.base()) {
            return CatalogWriters.of(stored, shown.base(), format, style);
        }
        if (shown.array() && own.array()) {
            return new ArrayWriter(stored, shown.element(), format, style);
        }
        if (shown.array()) {
            throw mismatch(stored, shown);
        }
        if (shown.base() == BaseType.JSON || shown.base() == BaseType.JSONB) {
            return json(stored, shown.base(), format, style);
        }
        if (STRINGS.contains(shown.base())) {
            return string(stored, shown, format, style);
        }
        if (shown.base() == BaseType.NUMERIC && stored.id() == DuckType.Id.VARCHAR) {
            return format == Format.TEXT ? StringWriter.VERBATIM : new StringWriter(StringForms::binaryNumeric);
        }
        if (shown.base() == BaseType.RECORD && stored instanceof DuckType.Struct struct) {
            return new RecordWriter(struct, format, style);
        }
        if (own.array() || (own.base() != shown.base() && !isWholeNumber(stored, own, shown))) {
            throw mismatch(stored, shown);
        }
        return switch (stored.id()) {
            case BLOB, BIT, BIGNUM -> new StringWriter(StringForms.of(stored.id(), format, style));
            default ->
                NUMBERS.contains(own.base())
                        ? new NumberWriter(stored, shown.base(), format)
                        : new FixedWriter(stored.id(), format, style, false);
        };
    }

    private static boolean isWholeNumber(DuckType stored, PgType own, PgType shown) {
        boolean fractional = stored instanceof DuckType.Decimal decimal && decimal.scale() > 0;
        return NUMBERS.contains(own.base())
                && NUMBERS.contains(shown.base())
                && !fractional
                && stored.id() != DuckType.Id.BIGNUM;
    }

    private static ValueWriter json(DuckType stored, BaseType shown, Format format, ValueStyle style) {
        if (shown == BaseType.JSON) {
            return stored.id() == DuckType.Id.VARCHAR ? StringWriter.VERBATIM : JsonWriters.of(stored, style);
        }
        ValueWriter text = stored.id() == DuckType.Id.VARCHAR
                ? new StringWriter(JsonbText::normalise)
                : JsonWriters.of(stored, style);
        return format == Format.TEXT
                ? text
                : (values, row, out) -> text.write(values, row, out.putByte(JsonbText.BINARY_VERSION));
    }

    private static ValueWriter string(DuckType stored, PgType shown, Format format, ValueStyle style) {
        if (stored instanceof DuckType.Enumeration enumeration) {
            return new EnumWriter(enumeration.labels());
        }
        if (stored.id() == DuckType.Id.GEOMETRY) {
            return new StringWriter(StringForms.of(DuckType.Id.GEOMETRY, format, style));
        }
        if (stored.id() != DuckType.Id.VARCHAR) {
            if (ColumnTypes.of(stored).equals(PgType.of(BaseType.TEXT))) {
                throw mismatch(stored, shown);
            }
            return text(stored, style);
        }
        if (shown.base() == BaseType.CHAR) {
            return new StringWriter(StringForms.singleByte(format));
        }
        if (shown.base() == BaseType.BPCHAR && shown.modifier() != PgType.NO_MODIFIER) {
            return new StringWriter(StringForms.padded(shown.modifier() - 4));
        }
        return StringWriter.VERBATIM;
    }

    private static IllegalArgumentException mismatch(DuckType stored, PgType shown) {
        return new IllegalArgumentException("DuckDB's %s cannot be sent as %s".formatted(stored.id(), shown.sqlName()));
    }
}
