package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.JsonbText;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.DuckType.Field;
import io.lakegate.worker.engine.Vector;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/** Any value as the text that PostgreSQL's to_jsonb gives. These writers take NULL too. */
final class JsonWriters {
    static final byte[] NULL = "null".getBytes(US_ASCII);
    static final byte[] TRUE = "true".getBytes(US_ASCII);
    static final byte[] FALSE = "false".getBytes(US_ASCII);

    private JsonWriters() {}

    static ValueWriter of(DuckType type, ValueStyle style) {
        ValueWriter present = switch (type) {
            case DuckType.Scalar scalar -> scalar(scalar, style);
            case DuckType.Decimal _ -> ValueWriters.text(type, style);
            case DuckType.Enumeration _ -> quoted(ValueWriters.text(type, style));
            case DuckType.ListOf _, DuckType.ArrayOf _ ->
                array(Sequence.of(type).orElseThrow(), style);
            case DuckType.Struct struct -> struct(struct, style);
            case DuckType.MapOf map -> map(map, style);
            case DuckType.Union(List<Field> members) -> union(members, style);
        };
        return (values, row, out) -> {
            if (values.isNull(row)) {
                out.putBytes(NULL);
            } else {
                present.write(values, row, out);
            }
        };
    }

    /** Writes an object whose keys come with the row. Each maps to what {@code value} needs to write its value. */
    static void object(Map<byte[], Integer> sorted, IntConsumer value, WireBuffer out) {
        int start = out.putByte('{').size();
        sorted.forEach((key, index) -> {
            JsonbText.key(out, key, out.size() == start);
            value.accept(index);
        });
        out.putByte('}');
    }

    private static ValueWriter scalar(DuckType type, ValueStyle style) {
        return switch (ColumnTypes.of(type).base()) {
            case BOOL -> (values, row, out) -> out.putBytes(values.getByte(row) != 0 ? TRUE : FALSE);
            case INT2, INT4, INT8, NUMERIC -> ValueWriters.text(type, style);
            case FLOAT4, FLOAT8 -> floating(ValueWriters.text(type, style));
            case TIMESTAMP, TIMESTAMPTZ -> quoted(new FixedWriter(type.id(), Format.TEXT, style, true));
            case JSON -> new StringWriter(JsonbText::normalise);
            case JSONB -> new VariantWriter(style);
            default -> quoted(ValueWriters.text(type, style));
        };
    }

    private static ValueWriter quoted(ValueWriter writer) {
        WireBuffer text = new WireBuffer();
        return (values, row, out) -> {
            text.resize(0);
            writer.write(values, row, text);
            JsonbText.string(out, text.array(), text.size());
        };
    }

    /** JSON has no NaN or Infinity, so those are strings. A jsonb number has no exponent and no negative zero. */
    private static ValueWriter floating(ValueWriter writer) {
        WireBuffer text = new WireBuffer();
        return (values, row, out) -> {
            text.resize(0);
            writer.write(values, row, text);
            byte[] bytes = text.array();
            boolean plain = text.size() != 2 || bytes[0] != '-';
            for (int i = 0; i < text.size(); i++) {
                plain &= bytes[i] != 'e';
            }
            if (bytes[text.size() - 1] > '9') {
                JsonbText.string(out, bytes, text.size());
            } else if (plain) {
                out.putBytes(bytes, 0, text.size());
            } else {
                out.putText(new BigDecimal(text.toString()).toPlainString());
            }
        };
    }

    private static ValueWriter array(Sequence sequence, ValueStyle style) {
        ValueWriter element = of(sequence.element(), style);
        return (values, row, out) -> {
            int first = sequence.offset(values, row);
            int length = sequence.length(values, row);
            out.putByte('[');
            for (int i = 0; i < length; i++) {
                JsonbText.separator(out, i == 0);
                element.write(sequence.elements(values), first + i, out);
            }
            out.putByte(']');
        };
    }

    private static ValueWriter struct(DuckType.Struct struct, ValueStyle style) {
        boolean unnamed = ColumnTypes.isUnnamed(struct);
        Map<byte[], Member> sorted = new TreeMap<>(JsonbText.KEY_ORDER);
        for (int i = 0; i < struct.fields().size(); i++) {
            Field field = struct.fields().get(i);
            byte[] key = (unnamed ? "f" + (i + 1) : field.name()).getBytes(UTF_8);
            sorted.put(key, new Member(key, i, of(field.type(), style)));
        }
        Member[] members = sorted.values().toArray(Member[]::new);
        return (values, row, out) -> {
            out.putByte('{');
            for (int i = 0; i < members.length; i++) {
                JsonbText.separator(out, i == 0);
                members[i].write(values, row, out);
            }
            out.putByte('}');
        };
    }

    /** An object with the one member that the value holds. */
    private static ValueWriter union(List<Field> fields, ValueStyle style) {
        Member[] members = new Member[fields.size()];
        for (int i = 0; i < members.length; i++) {
            Field field = fields.get(i);
            members[i] = new Member(field.name().getBytes(UTF_8), i + 1, of(field.type(), style));
        }
        return (values, row, out) -> {
            members[values.field(0).getByte(row) & 0xFF].write(values, row, out.putByte('{'));
            out.putByte('}');
        };
    }

    private static ValueWriter map(DuckType.MapOf map, ValueStyle style) {
        // Fewer digits could make two keys one.
        ValueStyle exact = new ValueStyle(style.zone(), style.dateOrder(), style.intervalStyle(), 1, style.hexBytea());
        ValueWriter key = ValueWriters.text(map.key(), exact);
        ValueWriter value = of(map.value(), style);
        WireBuffer text = new WireBuffer();
        return (values, row, out) -> {
            Map<byte[], Integer> sorted = new TreeMap<>(JsonbText.KEY_ORDER);
            int first = values.listOffset(row);
            for (int entry = first; entry < first + values.listLength(row); entry++) {
                text.resize(0);
                key.write(values.listElements().field(0), entry, text);
                sorted.put(Arrays.copyOf(text.array(), text.size()), entry);
            }
            object(sorted, entry -> value.write(values.listElements().field(1), entry, out), out);
        };
    }

    /** A field of a struct or union, with its key. */
    private static final class Member implements ValueWriter {
        private final WireBuffer opening = new WireBuffer(16);
        private final int index;
        private final ValueWriter value;

        Member(byte[] key, int index, ValueWriter value) {
            this.index = index;
            this.value = value;
            JsonbText.key(opening, key, true);
        }

        @Override
        public void write(Vector values, int row, WireBuffer out) {
            value.write(values.field(index), row, out.putBytes(opening.array(), 0, opening.size()));
        }
    }
}
