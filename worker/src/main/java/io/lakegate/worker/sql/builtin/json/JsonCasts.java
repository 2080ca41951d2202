package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Casts from json and jsonb. Text is read as for any other type. */
final class JsonCasts {
    private JsonCasts() {}

    static void addTo(RuleBook rules) {
        rules.sql("cast(json,text)", "$1");
        JavaCall normalised =
                rules.define("jsonb_normalised", arguments -> Flavour.JSONB.storedText(arguments.text(0)));
        rules.add("cast(json,jsonb) cast(jsonb,json) cast(jsonb,text)", normalised::apply);
        rules.java(
                "cast(jsonb,bool)",
                arguments -> scalar(arguments, Kind.BOOLEAN, "boolean").equals("true"));
        rules.java("cast(jsonb,int2)", arguments -> integer(arguments, Short.SIZE, "smallint"));
        rules.java("cast(jsonb,int4)", arguments -> integer(arguments, Integer.SIZE, "integer"));
        rules.java("cast(jsonb,int8)", arguments -> integer(arguments, Long.SIZE, "bigint"));
        rules.java("cast(jsonb,numeric)", arguments -> scalar(arguments, Kind.NUMBER, "numeric"));
        addFloat(rules, "float4", "real");
        addFloat(rules, "float8", "double precision");
    }

    private static void addFloat(RuleBook rules, String type, String sqlName) {
        String name = "cast(jsonb," + type + ")";
        JavaCall digits = rules.define(name, arguments -> scalar(arguments, Kind.NUMBER, sqlName));
        rules.add(name, call -> call.cast(digits.of(SqlType.TEXT, call.arguments()), call.result()));
    }

    private static long integer(Arguments arguments, int bits, String type) {
        BigInteger whole = new BigDecimal(scalar(arguments, Kind.NUMBER, type))
                .setScale(0, RoundingMode.HALF_UP)
                .toBigInteger();
        if (whole.bitLength() >= bits) {
            throw new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, type + " out of range");
        }
        return whole.longValue();
    }

    private static String scalar(Arguments arguments, Kind wanted, String type) {
        Slice value = Slice.of(arguments.text(0));
        if (value.kind() != wanted) {
            String found =
                    value.kind() == Kind.NUMBER ? "numeric" : value.kind().word();
            throw SqlException.invalidParameter("cannot cast jsonb %s to type %s".formatted(found, type));
        }
        return value.normalised();
    }
}
