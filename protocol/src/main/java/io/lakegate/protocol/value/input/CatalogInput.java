package io.lakegate.protocol.value.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The types of the system catalogs. A reg* value stays text, because only a session can tell what a name means. */
final class CatalogInput {
    private static final Pattern TID = Pattern.compile("[^(]*\\(\\s*(\\d{1,10}),\\s*(\\d{1,5})\\).*");
    private static final Pattern LSN = Pattern.compile("(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})");
    private static final Pattern ACL_ITEM = Pattern.compile(".*=[arwdDxtXUCTcsA*]*/.+");

    private CatalogInput() {}

    static boolean reads(BaseType type) {
        return type.isReference()
                || type.isVector()
                || type == BaseType.TID
                || (type != BaseType.TEXT && type.storedAs() == BaseType.TEXT);
    }

    static Datum parse(BaseType type, String text) {
        if (type.isVector()) {
            return new Datum.Array(Arrays.stream(text.split("\\s+", -1))
                    .filter(number -> !number.isEmpty())
                    .map(number -> number.getBytes(UTF_8))
                    .map(bytes ->
                            TextInput.parse(PgType.of(type.storedAs()), bytes, 0, bytes.length, ValueStyle.DEFAULT))
                    .toList());
        }
        if (type == BaseType.TID) {
            Matcher parts = matched(TID, type, text);
            long block = Long.parseLong(parts.group(1));
            int offset = Integer.parseInt(parts.group(2));
            if (block >>> 32 != 0 || offset >>> 16 != 0) {
                throw invalid(type, text);
            }
            return tid(block, offset);
        }
        return new Datum.Text(
                switch (type) {
                    case PG_LSN -> {
                        Matcher parts = matched(LSN, type, text);
                        yield lsn(
                                Integer.parseUnsignedInt(parts.group(1), 16),
                                Integer.parseUnsignedInt(parts.group(2), 16));
                    }
                    case ACLITEM -> matched(ACL_ITEM, type, text).group();
                    case VOID -> "";
                    case PG_NODE_TREE ->
                        throw new SqlException(
                                SqlState.FEATURE_NOT_SUPPORTED, "cannot accept a value of type pg_node_tree");
                    default -> text;
                });
    }

    static Datum read(BaseType type, WireReader in) {
        if (type.isVector()) {
            PgType element = PgType.of(type.storedAs());
            return BinaryInput.array(element, 0, in, bytes -> BinaryInput.element(element, bytes));
        }
        return switch (type) {
            case TID -> tid(Integer.toUnsignedLong(in.readInt()), in.readUnsignedShort());
            case PG_LSN -> new Datum.Text(lsn(in.readInt(), in.readInt()));
            case VOID, PG_NODE_TREE -> parse(type, "");
            case ACLITEM ->
                throw new SqlException(
                        SqlState.UNDEFINED_FUNCTION, "no binary input function available for type aclitem");
            case JSONPATH -> {
                int version = in.readByte();
                if (version != 1) {
                    throw BinaryInput.malformed("unsupported jsonpath version number: " + version);
                }
                yield BinaryInput.text(PgType.of(BaseType.TEXT), in);
            }
            default -> new Datum.Text(Integer.toUnsignedString(in.readInt()));
        };
    }

    /** One number, so that it compares as it should. */
    private static Datum tid(long block, int offset) {
        return new Datum.Int(block << 16 | offset);
    }

    private static String lsn(int high, int low) {
        return "%X/%X".formatted(high, low);
    }

    private static Matcher matched(Pattern form, BaseType type, String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            throw invalid(type, text);
        }
        return parts;
    }

    private static SqlException invalid(BaseType type, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return TextInput.invalid(type.sqlName(), bytes, 0, bytes.length);
    }
}
