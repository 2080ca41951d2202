package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Map;

/** Casts from json and jsonb. Text is read as for any other type. */
final class JsonCasts {
    private JsonCasts() {}

    static void addTo(RuleBook rules) {
        rules.sql("cast(json,text)", "$1");
        JavaCall normalised = rules.define("jsonb_normalised", a -> Flavour.JSONB.storedText(a.text(0)));
        rules.add("cast(json,jsonb) cast(jsonb,json) cast(jsonb,text)", normalised::apply);
        rules.java("cast(jsonb,bool)", a -> scalar(a, Kind.BOOLEAN, "boolean").equals("true"));
        rules.java("cast(jsonb,int2)", a -> integer(a, Short.SIZE, "smallint"));
        rules.java("cast(jsonb,int4)", a -> integer(a, Integer.SIZE, "integer"));
        rules.java("cast(jsonb,int8)", a -> integer(a, Long.SIZE, "bigint"));
        rules.java("cast(jsonb,numeric)", a -> scalar(a, Kind.NUMBER, "numeric"));
        Map.of("float4", "real", "float8", "double precision")
                .forEach((type, name) -> rules.java(
                        "cast(jsonb," + type + ")",
                        a -> scalar(a, Kind.NUMBER, name),
                        (call, digits) -> call.cast(digits.of(SqlType.TEXT, call.arguments()), call.result())));
    }

    private static long integer(Arguments arguments, int bits, String type) {
        BigDecimal number = new BigDecimal(scalar(arguments, Kind.NUMBER, type));
        BigInteger whole = number.setScale(0, RoundingMode.HALF_UP).toBigInteger();
        if (whole.bitLength() >= bits) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(type + " out of range");
        }
        return whole.longValue();
    }

    private static String scalar(Arguments arguments, Kind wanted, String type) {
        Slice value = Slice.of(arguments.text(0));
        Kind kind = value.kind();
        if (kind != wanted) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "cannot cast jsonb %s to type %s", kind == Kind.NUMBER ? "numeric" : kind.word(), type);
        }
        return value.normalised();
    }
}
