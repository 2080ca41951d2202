package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.DuckType;
import java.util.function.BiConsumer;

/**
 * The types that are stored as another type is. A reg* value arrives as its OID, a space and its name, since the binary
 * form is the one and the text form the other. A vector arrives as its text.
 */
final class CatalogWriters {
    private CatalogWriters() {}

    static ValueWriter of(DuckType stored, BaseType shown, Format format, ValueStyle style) {
        if (shown == BaseType.TID && stored.id() == DuckType.Id.BIGINT) {
            return (values, row, out) -> tid(out, values.getLong(row), format);
        }
        if (stored.id() != DuckType.Id.VARCHAR) {
            PgType plain = PgType.of(shown.storedAs());
            return ValueWriters.of(stored, shown.isVector() ? plain.arrayOf() : plain, format, style);
        }
        if (shown.isReference()) {
            return format == Format.TEXT
                    ? writer((out, text) -> out.putText(text.substring(text.indexOf(' ') + 1)))
                    : writer((out, text) -> out.putInt(Integer.parseUnsignedInt(text, 0, text.indexOf(' '), 10)));
        }
        if (format == Format.TEXT) {
            return StringWriter.VERBATIM;
        }
        return switch (shown) {
            case INT2VECTOR, OIDVECTOR -> writer((out, text) -> vector(out, text, shown.storedAs()));
            case JSONPATH -> writer((out, text) -> out.putByte(1).putText(text));
            case PG_LSN ->
                writer((out, text) -> {
                    int slash = text.indexOf('/');
                    out.putInt(Integer.parseUnsignedInt(text, 0, slash, 16));
                    out.putInt(Integer.parseUnsignedInt(text, slash + 1, text.length(), 16));
                });
            case ACLITEM ->
                (_, _, _) -> {
                    throw SqlState.UNDEFINED_FUNCTION.error("no binary output function available for type aclitem");
                };
            default -> StringWriter.VERBATIM;
        };
    }

    private static void tid(WireBuffer out, long address, Format format) {
        long page = address >> 16;
        int offset = (int) address & 0xffff;
        if (format == Format.TEXT) {
            out.putText("(" + page + "," + offset + ")");
        } else {
            out.putInt((int) page).putShort(offset);
        }
    }

    /** An array of one dimension whose lower bound is zero. */
    private static void vector(WireBuffer out, String text, BaseType element) {
        String[] numbers = text.isEmpty() ? new String[0] : text.split(" ", -1);
        out.putInt(1).putInt(0).putInt(element.oid()).putInt(numbers.length).putInt(0);
        for (String number : numbers) {
            out.putInt(element.length());
            if (element == BaseType.INT2) {
                out.putShort(Integer.parseInt(number));
            } else {
                out.putInt(Integer.parseUnsignedInt(number));
            }
        }
    }

    private static ValueWriter writer(BiConsumer<WireBuffer, String> form) {
        return new StringWriter((out, bytes, length) -> form.accept(out, new String(bytes, 0, length, UTF_8)));
    }
}
