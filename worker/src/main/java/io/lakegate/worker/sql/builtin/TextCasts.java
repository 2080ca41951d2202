package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Optional;

/** Text becomes another type by the same rules as a literal or a COPY field does, which are stricter than DuckDB's. */
final class TextCasts {
    private TextCasts() {}

    static void addTo(RuleBook rules) {
        JavaCall input = rules.define("input", a -> Constants.read(a.type(1), a.text(0), a.style()));
        rules.add("cast(text,*)", call -> read(call, input));
        rules.add("cast(*,text)", call -> {
            SqlType type = call.type(0);
            if (!type.isInteger() && !type.is(BaseType.BOOL) && !type.is(BaseType.UUID) && !type.is(BaseType.OID)) {
                throw SqlException.unsupported("a cast from %s to text".formatted(type.sqlName()));
            }
            return call.argument(0).castTo(call.result());
        });
    }

    private static Value read(Invocation call, JavaCall input) {
        SqlType type = call.result();
        Optional<Value> literal = call.constantText(0).map(Value::untyped);
        return literal.isPresent()
                ? call.cast(literal.get(), type)
                : input.of(
                        type, call.argument(0), Constants.integer(type.onWire().oid()));
    }
}
