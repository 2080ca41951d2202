package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.FloatText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;

/** Casts from numbers. Those that DuckDB does as PostgreSQL does, such as from float to bigint, need no rule. */
public final class NumberCasts {
    private NumberCasts() {}

    static void addTo(RuleBook rules) {
        SqlType whole = SqlType.numeric(0, false);
        Map.of("int2", 5, "int4", 10, "int8", 19)
                .forEach((type, digits) -> rules.add(
                        "cast(" + type + ",numeric)",
                        call -> Value.of(whole, "CAST($1 AS DECIMAL($2,0))", call.argument(0), Sql.number(digits))));
        Rule rounded = call -> call.call("round", call.argument(0)).castTo(call.result());
        rules.add("cast(numeric,int2) cast(numeric,int4) cast(numeric,int8)", rounded);
        // DuckDB checks the range before it rounds, so 32767.6 would become -32768 (duckdb/duckdb#24393).
        Rule throughBigint = call -> call.argument(0).castTo(SqlType.INT8).castTo(call.result());
        rules.add("cast(float4,int2) cast(float8,int2) cast(float8,int4)", throughBigint);
        rules.java("cast(float4,numeric)", a -> decimal(a.real(0), 6));
        rules.java("cast(float8,numeric)", a -> decimal(a.real(0), 15));
        // Text is the only way to the nearest float: DuckDB divides two rounded ones.
        rules.add("cast(numeric,float4) cast(numeric,float8)", call -> {
            Value value = call.argument(0);
            return call.returning(value.needsText() ? value.exactText() : value.sql());
        });
        rules.add("cast(numeric,text)", call -> call.returning(call.argument(0).exactText()));
        rules.java("cast(float4,text)", a -> printed(a.real(0), true, a.style()));
        rules.java("cast(float8,text)", a -> printed(a.real(0), false, a.style()));
        rules.add("fit(numeric)", call -> {
            Value value = call.argument(0);
            Sql source = value.exact() == null ? value.sql() : value.exactText();
            return Value.of(source, call.result()).castTo(call.result());
        });
        rules.define(PlainNumerics.MISFIT);
    }

    /** As a float4 prints, or else a float8. */
    public static String printed(double value, boolean single, ValueStyle style) {
        WireBuffer out = new WireBuffer();
        byte[] bytes = out.array();
        int extra = style.extraFloatDigits();
        out.resize(
                single ? FloatText.float4(bytes, 0, (float) value, extra) : FloatText.float8(bytes, 0, value, extra));
        return out.toString();
    }

    /** With as many digits as the float is sure to have. */
    private static String decimal(double value, int digits) {
        MathContext sure = new MathContext(digits, RoundingMode.HALF_EVEN);
        return Double.isFinite(value)
                ? new BigDecimal(value, sure).stripTrailingZeros().toPlainString()
                : Double.toString(value);
    }
}
