package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import java.util.HexFormat;
import java.util.UUID;

/** Reads the text form of a value of any type. A typmod is applied to numeric, varchar and char. */
public final class TextInput {
    private static final long MAX_OID = 0xffff_ffffL;
    private static final int UUID_DIGITS = 32;

    private TextInput() {}

    public static Datum parse(PgType type, byte[] bytes, int from, int to, ValueStyle style) {
        if (type.array()) {
            PgType element = type.element();
            return ArrayLiteral.parse(bytes, from, to, text -> parse(element, text, 0, text.length, style));
        }
        String name = type.base().sqlName();
        if (CatalogInput.reads(type.base())) {
            return CatalogInput.parse(type.base(), Utf8.string(bytes, from, to));
        }
        return switch (type.base().storedAs()) {
            case BOOL -> new Datum.Bool(bool(bytes, from, to));
            case INT2 -> new Datum.Int(IntegerInput.parse(bytes, from, to, Short.MIN_VALUE, Short.MAX_VALUE, name));
            case INT4 -> new Datum.Int(IntegerInput.parse(bytes, from, to, Integer.MIN_VALUE, Integer.MAX_VALUE, name));
            case INT8 -> new Datum.Int(IntegerInput.parse(bytes, from, to, Long.MIN_VALUE, Long.MAX_VALUE, name));
            case OID -> new Datum.Int(IntegerInput.parse(bytes, from, to, Integer.MIN_VALUE, MAX_OID, name) & MAX_OID);
            case FLOAT4 -> new Datum.Real(FloatInput.parseFloat(bytes, from, to));
            case FLOAT8 -> new Datum.Real(FloatInput.parseDouble(bytes, from, to));
            case NUMERIC -> NumericInput.parse(bytes, from, to, type.modifier());
            case TEXT, UNKNOWN -> new Datum.Text(Utf8.string(bytes, from, to));
            case VARCHAR, BPCHAR -> new Datum.Text(StringInput.fit(Utf8.string(bytes, from, to), type));
            case NAME -> new Datum.Text(StringInput.name(bytes, from, to));
            case RECORD -> throw anonymousRecord();
            case CHAR -> new Datum.Text(StringInput.singleByte(from < to ? bytes[from] : 0));
            case VARBIT -> new Datum.Text(StringInput.bits(bytes, from, to));
            case BYTEA -> Datum.Bytes.of(ByteaInput.parse(bytes, from, to));
            case JSON -> new Datum.Text(JsonInput.checked(Utf8.string(bytes, from, to)));
            case JSONB -> new Datum.Text(JsonInput.normalised(Utf8.string(bytes, from, to)));
            case UUID -> new Datum.Uuid(uuid(bytes, from, to));
            case DATE -> new Datum.Date(DateTimeInput.date(bytes, from, to, style));
            case TIME -> new Datum.Time(DateTimeInput.time(bytes, from, to, style));
            case TIMETZ -> DateTimeInput.timeWithZone(bytes, from, to, style);
            case TIMESTAMP -> new Datum.Timestamp(DateTimeInput.timestamp(bytes, from, to, style));
            case TIMESTAMPTZ -> new Datum.Timestamp(DateTimeInput.timestampWithZone(bytes, from, to, style));
            case INTERVAL -> IntervalInput.parse(bytes, from, to, style, type.modifier());
            default -> throw new IllegalArgumentException("no input for " + name);
        };
    }

    /** Any start of true, false, yes, no, on or off that tells which it is, or 1 or 0. */
    public static boolean bool(byte[] bytes, int from, int to) {
        int start = Ascii.trimStart(bytes, from, to);
        int end = Ascii.trimEnd(bytes, start, to);
        boolean yes = begins("true", bytes, start, end)
                || begins("yes", bytes, start, end)
                || begins("on", bytes, start, end)
                || begins("1", bytes, start, end);
        boolean no = begins("false", bytes, start, end)
                || begins("no", bytes, start, end)
                || begins("off", bytes, start, end)
                || begins("0", bytes, start, end);
        if (yes == no) {
            throw invalid("boolean", bytes, from, to);
        }
        return yes;
    }

    private static boolean begins(String word, byte[] bytes, int from, int to) {
        boolean same = to - from <= word.length();
        for (int at = from; same && at < to; at++) {
            same = Character.toLowerCase(bytes[at]) == word.charAt(at - from);
        }
        return same;
    }

    /** Thirty-two hex digits, maybe in braces, maybe with a hyphen after any group of four. */
    public static UUID uuid(byte[] bytes, int from, int to) {
        boolean braces = to - from >= 2 && bytes[from] == '{' && bytes[to - 1] == '}';
        int at = braces ? from + 1 : from;
        int end = braces ? to - 1 : to;
        long high = 0;
        long low = 0;
        for (int digit = 0; digit < UUID_DIGITS; digit++) {
            if (digit > 0 && digit % 4 == 0 && at < end && bytes[at] == '-') {
                at++;
            }
            if (at == end || !HexFormat.isHexDigit(bytes[at])) {
                throw invalid("uuid", bytes, from, to);
            }
            high = high << 4 | low >>> 60;
            low = low << 4 | HexFormat.fromHexDigit(bytes[at++]);
        }
        if (at < end) {
            throw invalid("uuid", bytes, from, to);
        }
        return new UUID(high, low);
    }

    public static SqlException invalid(String typeName, byte[] bytes, int from, int to) {
        return new SqlException(
                SqlState.INVALID_TEXT_REPRESENTATION,
                "invalid input syntax for type %s: \"%s\"".formatted(typeName, Utf8.string(bytes, from, to)));
    }

    static SqlException anonymousRecord() {
        return new SqlException(
                SqlState.FEATURE_NOT_SUPPORTED, "input of anonymous composite types is not implemented");
    }

    static String characterAt(byte[] bytes, int at, int to) {
        return Character.toString(Utf8.string(bytes, at, Math.min(to, at + 4)).codePointAt(0));
    }
}
