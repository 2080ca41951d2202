package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;

/** Text becomes another type by the same rules as a literal or a COPY field does, which are stricter than DuckDB's. */
final class TextCasts {
    private TextCasts() {}

    static void addTo(RuleBook rules) {
        JavaCall input = rules.define(
                "input", a -> Constants.read(PgType.withOid(a.int4(1)).orElseThrow(), a.text(0), a.style()));
        rules.add("cast(text,*)", call -> read(call, input));
        rules.add("cast(*,text)", call -> {
            Value value = call.argument(0);
            boolean same = value.type().isInteger()
                    || value.type().is(BaseType.BOOL)
                    || value.type().is(BaseType.UUID)
                    || value.type().is(BaseType.OID);
            if (!same) {
                throw SqlException.unsupported(
                        "a cast from %s to text".formatted(value.type().sqlName()));
            }
            return value.castTo(call.result());
        });
    }

    private static Value read(Invocation call, JavaCall input) {
        Value text = call.argument(0);
        return text.constantText()
                .map(constant -> call.cast(Value.untyped(constant), call.result()))
                .orElseGet(() -> input.of(
                        call.result(),
                        text,
                        Constants.integer(call.result().onWire().oid())));
    }
}
