package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.FloatText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.PlainNumerics;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;

/** Casts from numbers. Those that DuckDB does as PostgreSQL does, such as from float to bigint, need no rule. */
public final class NumberCasts {
    private static final int DOUBLE_DIGITS = 15;

    private NumberCasts() {}

    static void addTo(RuleBook rules) {
        rules.add("cast(int2,numeric) cast(int4,numeric) cast(int8,numeric)", call -> {
            Value value = call.argument(0);
            SqlType type = SqlType.decimal(value.type().wholeDigits(), 0);
            Sql cast = Sql.of("CAST($1 AS DECIMAL($2,0))", value, Sql.number(type.digits()));
            return new Value(cast, type, Formula.reading(value).as(Formula.Role.EQUAL), null);
        });
        Rule rounded = call -> call.call("round", call.argument(0)).castTo(call.result());
        rules.add("cast(numeric,int2) cast(numeric,int4) cast(numeric,int8)", rounded);
        // DuckDB checks the range before it rounds, so 32767.6 would become -32768 (duckdb/duckdb#24393).
        Rule throughBigint = call -> call.argument(0).castTo(SqlType.INT8).castTo(call.result());
        rules.add("cast(float4,int2) cast(float8,int2) cast(float8,int4)", throughBigint);
        // Only stored views call these two functions of single rows.
        rules.java(
                "cast(float4,numeric)",
                a -> NumberOutput.text(NumberInput.ofFloat(a.real(0), 6)),
                (call, _) -> ofFloat(call, Formula.Step.READ_REAL));
        rules.java(
                "cast(float8,numeric)",
                a -> NumberOutput.text(NumberInput.ofFloat(a.real(0), 15)),
                (call, _) -> ofFloat(call, Formula.Step.READ));
        // Text is the only way to the nearest real: DuckDB divides two rounded ones.
        rules.add("cast(numeric,float4)", call -> {
            Value value = call.argument(0);
            return call.returning(value.needsText() ? value.exactText() : value.sql());
        });
        rules.add("cast(numeric,float8)", NumberCasts::toDouble);
        rules.add(
                "cast(text,numeric)",
                call -> call.constantText(0)
                        .map(text -> call.cast(Value.untyped(text), call.result()))
                        .orElseGet(() -> Formula.reading(call.argument(0)).value(SqlType.PACKED)));
        rules.add("cast(numeric,text)", call -> call.returning(call.argument(0).exactText()));
        rules.java("cast(float4,text)", a -> printed(a.real(0), true, a.style()));
        rules.java("cast(float8,text)", a -> printed(a.real(0), false, a.style()));
        rules.add("fit(numeric)", call -> {
            Value value = call.argument(0);
            boolean slow = value.type().digits() > JavaCall.NARROW_DIGITS
                    && value.type().scale() > call.result().scale()
                    && value.constant() == null
                    && !value.isFixed();
            return (slow && !call.typing().mayBeStored() ? value.packed() : value).castTo(call.result());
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
    private static Value ofFloat(Invocation call, Formula.Step reading) {
        Value value = call.argument(0);
        return Formula.of(reading, reading == Formula.Step.READ ? value : value.castTo(SqlType.of(BaseType.FLOAT8)))
                .value(SqlType.PACKED);
    }

    /** DuckDB's own cast gives the nearest double if the decimal's digits fit in one, and so does that of its text. */
    private static Value toDouble(Invocation call) {
        Value value = call.argument(0);
        if (value.type().isPacked()
                || (value.type().digits() > DOUBLE_DIGITS && !call.typing().mayBeStored())) {
            return Value.of(Formula.of(value).real(), call.result());
        }
        return call.returning(value.needsText() ? value.withoutFormula().exactText() : value.sql());
    }

    /** The DuckDB type for a computed decimal, which has 64 bits if that is known to be enough. */
    static Sql narrowest(SqlType type) {
        int digits = type.digits() <= JavaCall.NARROW_DIGITS ? JavaCall.NARROW_DIGITS : SqlType.MAX_DIGITS;
        return Sql.of("DECIMAL($1,$2)", Sql.number(digits), Sql.number(type.scale()));
    }
}
