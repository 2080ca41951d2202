package io.lakegate.worker.sql.builtin.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;

/** jsonb is compared through a key whose bytes sort as PostgreSQL sorts the values, so DuckDB can still join by it. */
final class JsonbOrder {
    private static final SqlType KEY = SqlType.of(BaseType.BYTEA);
    private static final Map<String, String> OPERATORS =
            Map.of("eq", "=", "ne", "<>", "lt", "<", "le", "<=", "gt", ">", "ge", ">=");

    private JsonbOrder() {}

    static void addTo(RuleBook rules) {
        JavaCall key = rules.define("jsonb_key", a -> key(a, 0));
        OPERATORS.forEach((word, symbol) -> rules.add(
                "jsonb_" + word + "(jsonb,jsonb) " + symbol + "(jsonb,jsonb)",
                call -> Value.test(
                        "($1 $2 $3)", key.of(KEY, call.argument(0)), Sql.word(symbol), key.of(KEY, call.argument(1)))));
        rules.add("order(jsonb)", call -> key.of(KEY, call.argument(0)));
        rules.java("jsonb_cmp(jsonb,jsonb)", a -> Integer.signum(Arrays.compareUnsigned(key(a, 0), key(a, 1))));
    }

    private static byte[] key(Arguments arguments, int index) {
        return key(Documents.argument(arguments, index));
    }

    static byte[] key(JsonValue value) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        // At the top, an empty array comes before everything else.
        if (!(value instanceof JsonValue.Elements array && array.values().isEmpty())) {
            write(value, out);
        }
        return out.toByteArray();
    }

    private static void write(JsonValue value, ByteArrayOutputStream out) {
        out.write(Kind.of(value).rank());
        switch (value) {
            case JsonValue.Null _ -> {}
            case JsonValue.Text text -> writeText(text.value(), out);
            case JsonValue.Literal _ when Kind.of(value) == Kind.NUMBER -> writeNumber(Documents.number(value), out);
            case JsonValue.Literal truth -> out.write(truth.text().charAt(0));
            case JsonValue.Elements array -> {
                writeCount(array.values().size(), out);
                array.values().forEach(element -> write(element, out));
            }
            case JsonValue.Members object -> {
                writeCount(object.values().size(), out);
                for (Map.Entry<String, JsonValue> member : Documents.inKeyOrder(object)) {
                    writeText(member.getKey(), out);
                    write(member.getValue(), out);
                }
            }
        }
    }

    /** The sign, the exponent and the digits. A negative number has the last two inverted. */
    private static void writeNumber(BigDecimal number, ByteArrayOutputStream out) {
        out.write(number.signum() + 1);
        if (number.signum() != 0) {
            ByteArrayOutputStream size = new ByteArrayOutputStream();
            writeCount((number.precision() - number.scale()) ^ Integer.MIN_VALUE, size);
            String digits = number.unscaledValue().abs().toString();
            int length = digits.length();
            while (digits.charAt(length - 1) == '0') {
                length--;
            }
            writeText(digits.substring(0, length), size);
            for (byte next : size.toByteArray()) {
                out.write(number.signum() < 0 ? ~next : next);
            }
        }
    }

    private static void writeText(String text, ByteArrayOutputStream out) {
        out.writeBytes(text.getBytes(UTF_8));
        out.write(0);
    }

    private static void writeCount(int count, ByteArrayOutputStream out) {
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(count).array());
    }
}
