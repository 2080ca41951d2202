package io.lakegate.worker.sql.builtin.text;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntBinaryOperator;

/** Bit strings, which a Java function sees as text of zeros and ones. */
final class BitRules {
    private BitRules() {}

    static void addTo(RuleBook rules) {
        rules.sql("length(bit) bit_length(bit)", "bit_length($1)");
        rules.sql("octet_length(bit)", "(bit_length($1) + 7) // 8");
        rules.sql("cast(bit,text) cast(varbit,text)", "$1");
        rules.add("cast(bit,varbit) cast(varbit,bit)", call -> call.argument(0).as(call.result()));
        rules.sql("||(varbit,varbit)", "CAST($1 AS VARCHAR) || CAST($2 AS VARCHAR)");
        rules.sql("position(bit,bit)", "strpos(CAST($1 AS VARCHAR), CAST($2 AS VARCHAR))");
        rules.sql("bit_count(bit)", "bit_count($1)");
        rules.sql("~(bit)", "~ $1");
        // DuckDB orders strings of unlike lengths by how it stores them.
        for (String symbol : List.of("<", "<=", ">", ">=")) {
            String names = symbol + "(bit,bit) " + symbol + "(varbit,varbit)";
            rules.sql(names, "CAST($1 AS VARCHAR) $3 CAST($2 AS VARCHAR)", Sql.word(symbol));
        }
        rules.add("order(bit) order(varbit)", call -> call.argument(0).castTo(SqlType.TEXT));
        rules.java(
                "&(bit,bit)",
                a -> combined(a, "AND", (left, right) -> left & right),
                (call, java) -> combined(call, "$1 & $2", java));
        rules.java(
                "|(bit,bit)",
                a -> combined(a, "OR", (left, right) -> left | right),
                (call, java) -> combined(call, "$1 | $2", java));
        rules.java(
                "#(bit,bit)",
                a -> combined(a, "XOR", (left, right) -> left ^ right),
                (call, java) -> combined(call, "xor($1, $2)", java));
        rules.java("<<(bit,int4)", a -> shifted(a.text(0), a.integer(1)), usually("$2 >= 0", "$1 << $2"));
        rules.java(">>(bit,int4)", a -> shifted(a.text(0), -a.integer(1)), usually("$2 >= 0", "$1 >> $2"));
        rules.java("substring(bit,int4) substring(bit,int4,int4)", a -> notEmpty(Slices.substring(a.text(0), a)));
        rules.java("overlay(bit,bit,int4) overlay(bit,bit,int4,int4)", a -> Slices.overlay(a.text(0), a.text(1), a));
        rules.java(
                "get_bit(bit,int4)",
                a -> a.text(0).charAt(index(a)) - '0',
                usually("$2 >= 0 AND $2 < bit_length($1)", "get_bit($1, $2)"));
        rules.java(
                "set_bit(bit,int4,int4)",
                arguments -> {
                    StringBuilder bits = new StringBuilder(arguments.text(0));
                    bits.setCharAt(index(arguments), (char) ('0' + newBit(arguments)));
                    return bits.toString();
                },
                usually("$2 >= 0 AND $2 < bit_length($1) AND $3 IN (0, 1)", "set_bit($1, $2, $3)"));

        rules.java(
                "cast(bit,int4) int4(bit)",
                a -> (int) integer(a.text(0), Integer.SIZE, "integer"),
                usually("bit_length($1) <= 32", "$1"));
        rules.java(
                "cast(bit,int8) int8(bit)",
                a -> integer(a.text(0), Long.SIZE, "bigint"),
                usually("bit_length($1) <= 64", "$1"));
        JavaCall ofInteger = rules.define("bit(int8,int4)", arguments -> {
            long number = arguments.integer(0);
            char[] bits = new char[Operands.checkedLength(arguments.integer(1))];
            for (int place = 0; place < bits.length; place++) {
                bits[bits.length - 1 - place] = (char) ('0' + ((number >> Math.min(place, Long.SIZE - 1)) & 1));
            }
            return new String(bits);
        });
        // An integer gives its last bits where a string gives its first, so this cast needs the length at once.
        rules.add("cast(int4,bit) cast(int8,bit)", call -> {
            int length = Math.max(call.result().modifier(), 1);
            return switch (length) {
                case Byte.SIZE -> call.sql("CAST($1 & 255 AS UTINYINT)");
                case Short.SIZE -> call.sql("CAST($1 & 65535 AS USMALLINT)");
                case Integer.SIZE -> call.sql("CAST($1 & 4294967295 AS UINTEGER)");
                case Long.SIZE -> call.sql("CAST($1 AS BIGINT)");
                default -> ofInteger.of(call.result(), call.argument(0), Constants.integer(length));
            };
        });
        for (String type : List.of("bit", "varbit")) {
            rules.java("fit(" + type + ")", a -> fit(a, type.equals("varbit")), (call, fit) -> {
                Value length = Constants.integer(call.result().modifier());
                Value general = fit.of(call.result(), call.argument(0), length, call.argument(1));
                return call.argument(0).isFixed()
                        ? general
                        : call.returning(
                                "CASE WHEN bit_length($1) = $2 THEN $1 ELSE $3 END", call.argument(0), length, general);
            });
        }
    }

    private static String fit(Arguments arguments, boolean varying) {
        String bits = arguments.text(0);
        int length = arguments.int4(1);
        if (bits.length() == length || (varying && bits.length() < length)) {
            return bits;
        }
        if (arguments.bool(2)) {
            return (bits + "0".repeat(Operands.checkedLength((long) length - bits.length()))).substring(0, length);
        }
        throw varying
                ? SqlState.STRING_DATA_RIGHT_TRUNCATION.error("bit string too long for type bit varying(%d)", length)
                : SqlState.STRING_DATA_LENGTH_MISMATCH.error(
                        "bit string length %d does not match type bit(%d)", bits.length(), length);
    }

    private static long integer(String bits, int size, String type) {
        if (bits.length() > size) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(type + " out of range");
        }
        return Long.parseUnsignedLong(bits, 2);
    }

    /** DuckDB's own form for the rows that pass a test, and Java for the rest. */
    private static BiFunction<Invocation, JavaCall, Value> usually(
            @CompileTimeConstant String test, @CompileTimeConstant String template) {
        return (call, java) -> call.typed(
                "CASE WHEN $1 THEN $2 ELSE $3 END",
                Sql.of(test, call.arguments().toArray(Value[]::new)),
                call.sql(template),
                java.apply(call));
    }

    /** Java is left to raise the error. */
    private static Value combined(Invocation call, @CompileTimeConstant String template, JavaCall java) {
        return call.sql(
                "CASE WHEN bit_length($1) = bit_length($2) THEN $3 ELSE $4 END", call.sql(template), java.apply(call));
    }

    private static String combined(Arguments arguments, String name, IntBinaryOperator operator) {
        String left = arguments.text(0);
        String right = arguments.text(1);
        if (left.length() != right.length()) {
            throw SqlState.STRING_DATA_LENGTH_MISMATCH.error("cannot %s bit strings of different sizes", name);
        }
        StringBuilder bits = new StringBuilder();
        for (int i = 0; i < left.length(); i++) {
            bits.append(operator.applyAsInt(left.charAt(i), right.charAt(i)) & 1);
        }
        return bits.toString();
    }

    private static String shifted(String bits, long left) {
        int count = Math.clamp(Math.abs(left), 0, bits.length());
        String zeros = "0".repeat(count);
        return left > 0 ? bits.substring(count) + zeros : zeros + bits.substring(0, bits.length() - count);
    }

    private static int index(Arguments arguments) {
        return ByteRules.checkedIndex(arguments.integer(1), arguments.text(0).length());
    }

    /** The last argument of set_bit. */
    static int newBit(Arguments arguments) {
        int bit = arguments.int4(2);
        if (bit != 0 && bit != 1) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("new bit must be 0 or 1");
        }
        return bit;
    }

    private static String notEmpty(String bits) {
        if (bits.isEmpty()) {
            throw SqlException.unsupported("an empty bit string");
        }
        return bits;
    }
}
