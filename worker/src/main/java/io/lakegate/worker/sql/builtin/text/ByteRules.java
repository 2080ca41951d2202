package io.lakegate.worker.sql.builtin.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Functions on bytea. Those that text has too work on a string with one character for each byte. */
final class ByteRules {
    private ByteRules() {}

    static void addTo(RuleBook rules) {
        rules.sql("||(bytea,bytea) byteacat(bytea,bytea)", "$1 || $2");
        rules.sql("length(bytea) octet_length(bytea)", "octet_length($1)");
        rules.sql("bit_length(bytea)", "8 * octet_length($1)");
        rules.java("bit_count(bytea)", a -> BitSet.valueOf(a.bytes(0)).cardinality());
        JavaFunction substring = a -> Slices.substring(string(a, 0), a).getBytes(ISO_8859_1);
        rules.java(
                "substr(bytea,int4) substr(bytea,int4,int4) substring(bytea,int4) substring(bytea,int4,int4)",
                substring);
        JavaFunction overlay =
                a -> Slices.overlay(string(a, 0), string(a, 1), a).getBytes(ISO_8859_1);
        rules.java("overlay(bytea,bytea,int4) overlay(bytea,bytea,int4,int4)", overlay);
        rules.java("position(bytea,bytea)", a -> string(a, 0).indexOf(string(a, 1)) + 1);
        rules.java("btrim(bytea,bytea)", a -> trimmed(a, true, true));
        rules.java("ltrim(bytea,bytea)", a -> trimmed(a, true, false));
        rules.java("rtrim(bytea,bytea)", a -> trimmed(a, false, true));
        JavaCall characters = rules.define("bytes_as_characters", a -> string(a, 0));
        rules.add("~~(bytea,bytea) !~~(bytea,bytea)", call -> {
            Value text = characters.of(SqlType.TEXT, call.argument(0));
            return call.call(call.name(), text, characters.of(SqlType.TEXT, call.argument(1)));
        });
        rules.add("string_agg(bytea,bytea)", call -> {
            Sql pairs = call.aggregate("list", Sql.of("[hex($2), hex($1)]", call.argument(0), call.argument(1)));
            final String hex =
                    "list_aggregate(flatten(list_filter($1, lambda _p: _p[2] IS NOT NULL))[2:], 'string_agg', '')";
            return call.returning("from_hex(" + hex + ")", pairs);
        });
        for (String bits : List.of("224", "256", "384", "512")) {
            rules.java("sha" + bits + "(bytea)", a -> digest("SHA-" + bits, a.bytes(0)));
        }
        rules.java(
                "cast(bytea,text)", a -> Encodings.printed(a.bytes(0), a.style().hexBytea()));
        rules.sql("uuid_send(uuid)", "from_hex(replace(CAST($1 AS VARCHAR), '-', ''))");
        rules.sql("textsend(text)", "encode($1)");
        rules.sql("int4send(int4)", "from_hex(lpad(to_hex(CAST($1 AS BIGINT) & 4294967295), 8, '0'))");
        rules.sql("int8send(int8)", "from_hex(lpad(to_hex($1), 16, '0'))");

        rules.java("get_byte(bytea,int4)", a -> a.bytes(0)[index(a, 1)] & 0xff);
        rules.java("set_byte(bytea,int4,int4)", arguments -> {
            byte[] bytes = arguments.bytes(0).clone();
            bytes[index(arguments, 1)] = (byte) arguments.integer(2);
            return bytes;
        });
        rules.java("get_bit(bytea,int8)", arguments -> {
            int bit = index(arguments, Byte.SIZE);
            return (arguments.bytes(0)[bit / Byte.SIZE] >> (bit % Byte.SIZE)) & 1;
        });
        rules.java("set_bit(bytea,int8,int4)", arguments -> {
            int bit = index(arguments, Byte.SIZE);
            byte[] bytes = arguments.bytes(0).clone();
            int others = bytes[bit / Byte.SIZE] & ~(1 << (bit % Byte.SIZE));
            bytes[bit / Byte.SIZE] = (byte) (others | (BitRules.newBit(arguments) << (bit % Byte.SIZE)));
            return bytes;
        });
        ExtensionRules.addTo(rules);
    }

    private static int index(Arguments arguments, int placesPerByte) {
        return checkedIndex(arguments.integer(1), (long) arguments.bytes(0).length * placesPerByte);
    }

    static int checkedIndex(long index, long count) {
        if (index < 0 || index >= count) {
            throw SqlState.ARRAY_SUBSCRIPT_ERROR.error("index %d out of valid range, 0..%d", index, count - 1);
        }
        return Math.toIntExact(index);
    }

    private static String string(Arguments arguments, int index) {
        return new String(arguments.bytes(index), ISO_8859_1);
    }

    private static byte[] trimmed(Arguments arguments, boolean left, boolean right) {
        byte[] bytes = arguments.bytes(0);
        String unwanted = string(arguments, 1);
        int from = 0;
        int to = bytes.length;
        while (left && from < to && unwanted.indexOf(bytes[from] & 0xff) >= 0) {
            from++;
        }
        while (right && from < to && unwanted.indexOf(bytes[to - 1] & 0xff) >= 0) {
            to--;
        }
        return Arrays.copyOfRange(bytes, from, to);
    }

    static byte[] digest(String algorithm, byte[] bytes) {
        try {
            return MessageDigest.getInstance(algorithm).digest(bytes);
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
