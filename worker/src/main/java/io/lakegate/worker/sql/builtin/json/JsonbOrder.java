package io.lakegate.worker.sql.builtin.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Arrays;
import java.util.Map;

/** jsonb is compared through a key whose bytes sort as PostgreSQL sorts the values, so DuckDB can still join by it. */
final class JsonbOrder {
    private static final SqlType KEY = SqlType.of(BaseType.BYTEA);
    private static final Map<String, String> OPERATORS =
            Map.of("eq", "=", "ne", "<>", "lt", "<", "le", "<=", "gt", ">", "ge", ">=");

    /** A document as jsonb spells it, and how far it has been read. */
    private final byte[] text;

    private int at;
    private byte[] key;
    private int size;

    private JsonbOrder(byte[] text) {
        this.text = text;
        key = new byte[text.length + 32];
    }

    static void addTo(RuleBook rules) {
        JavaCall key = rules.define("jsonb_key", a -> key(a, 0));
        OPERATORS.forEach((word, symbol) -> rules.add(
                "jsonb_" + word + "(jsonb,jsonb) " + symbol + "(jsonb,jsonb)", call -> compared(call, symbol, key)));
        rules.add("order(jsonb)", call -> key.of(KEY, call.argument(0)));
        rules.java("jsonb_cmp(jsonb,jsonb)", a -> Integer.signum(Arrays.compareUnsigned(key(a, 0), key(a, 1))));
    }

    private static Value compared(Invocation call, String symbol, JavaCall key) {
        Value test = Value.test(
                "($1 $2 $3)", key.of(KEY, call.argument(0)), Sql.word(symbol), key.of(KEY, call.argument(1)));
        return symbol.equals("=") || symbol.equals("<>") ? Containment.sifted(call, test, symbol.equals("<>")) : test;
    }

    private static byte[] key(Arguments arguments, int index) {
        return arguments.parsed(index, JsonbOrder::key);
    }

    static byte[] key(String document) {
        String normal = JsonInput.normalised(document);
        // At the top, an empty array comes before everything else.
        if (normal.equals("[]")) {
            return new byte[0];
        }
        JsonbOrder writer = new JsonbOrder(normal.getBytes(UTF_8));
        writer.writeValue();
        return Arrays.copyOf(writer.key, writer.size);
    }

    private void writeValue() {
        Kind kind = Kind.startingWith((char) text[at]);
        write(kind.rank());
        switch (kind) {
            case NULL -> at += "null".length();
            case STRING -> writeString();
            case NUMBER -> writeNumber();
            case BOOLEAN -> {
                write(text[at]);
                at += (text[at] == 't' ? "true" : "false").length();
            }
            case ARRAY, OBJECT -> writeParts(kind == Kind.OBJECT);
        }
    }

    /** Their count comes first. */
    private void writeParts(boolean keyed) {
        int start = size;
        int count = 0;
        writeCount(0);
        for (at++; text[at] != ']' && text[at] != '}'; count++) {
            at += count > 0 ? ", ".length() : 0;
            if (keyed) {
                writeString();
                at += ": ".length();
            }
            writeValue();
        }
        at++;
        int end = size;
        size = start;
        writeCount(count);
        size = end;
    }

    private void writeString() {
        int start = at++;
        boolean escaped = false;
        for (; text[at] != '"'; at++) {
            if (text[at] == '\\') {
                escaped = true;
                at++;
            }
        }
        at++;
        if (escaped) {
            byte[] plain = Slice.of(new String(text, start, at - start, UTF_8))
                    .string()
                    .getBytes(UTF_8);
            write(plain, 0, plain.length);
        } else {
            write(text, start + 1, at - 1);
        }
        write(0);
    }

    /** The sign, the exponent and the digits. A negative number has the last two inverted. */
    private void writeNumber() {
        boolean negative = text[at] == '-';
        int point = -1;
        int first = -1;
        int last = -1;
        for (at += negative ? 1 : 0; at < text.length && text[at] >= '.' && text[at] <= '9'; at++) {
            if (text[at] == '.') {
                point = at;
            } else if (text[at] != '0') {
                first = first < 0 ? at : first;
                last = at;
            }
        }
        write(first < 0 ? 1 : negative ? 0 : 2);
        if (first < 0) {
            return;
        }
        int start = size;
        point = point < 0 ? at : point;
        writeCount((point - first + (first > point ? 1 : 0)) ^ Integer.MIN_VALUE);
        for (int digit = first; digit <= last; digit++) {
            if (digit != point) {
                write(text[digit]);
            }
        }
        write(0);
        for (int i = start; negative && i < size; i++) {
            key[i] = (byte) ~key[i];
        }
    }

    private void write(int next) {
        reserve(1);
        key[size++] = (byte) next;
    }

    private void write(byte[] bytes, int from, int to) {
        reserve(to - from);
        System.arraycopy(bytes, from, key, size, to - from);
        size += to - from;
    }

    private void reserve(int more) {
        if (size + more > key.length) {
            key = Arrays.copyOf(key, 2 * size + more);
        }
    }

    private void writeCount(int count) {
        for (int shift = Integer.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            write(count >> shift);
        }
    }
}
