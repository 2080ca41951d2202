package io.lakegate.worker.sql.builtin;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Optional;

/** Text becomes another type by the same rules as a literal or a COPY field does, which are stricter than DuckDB's. */
final class TextCasts {
    private static final long NOT_PLAIN = Long.MIN_VALUE;

    private TextCasts() {}

    static void addTo(RuleBook rules) {
        JavaCall input = rules.define("input", a -> Constants.read(a.type(1), a.text(0), a.style()));
        JavaCall integer = rules.defineVector("input_integer", TextCasts::readIntegers);
        rules.add("cast(text,*)", call -> read(call, call.result().isInteger() ? integer : input));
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

    /** The arguments are the text and the type's OID. */
    private static void readIntegers(Vectors vectors) {
        Vectors.Input texts = vectors.argument(0);
        PgType type = (vectors.argument(1).get(0) instanceof Datum.Int(long oid)
                        ? PgType.withOid((int) oid)
                        : Optional.<PgType>empty())
                .orElseThrow(Vectors::mismatch);
        int safeLength = type.equals(SqlType.INT8.onWire()) ? 18 : type.equals(SqlType.INT4.onWire()) ? 9 : 4;
        long[] values = new long[vectors.size()];
        byte[] bytes = new byte[4 * Long.BYTES];
        for (int row = 0; row < values.length; row++) {
            if (texts.isNull(row)) {
                vectors.result().setNull(row);
                continue;
            }
            values[row] = texts.length(row) > safeLength ? NOT_PLAIN : plain(bytes, texts.copy(row, bytes, 0));
            if (values[row] == NOT_PLAIN) {
                if (!(texts.get(row) instanceof Datum.Text(String text)
                        && Constants.read(type, text, vectors.environment().style())
                                instanceof Datum.Int(long value))) {
                    throw Vectors.mismatch();
                }
                values[row] = value;
            }
        }
        vectors.result().writeLongs(values);
    }

    /** The value of digits that have at most a minus before them. */
    private static long plain(byte[] bytes, int end) {
        int start = end > 0 && bytes[0] == '-' ? 1 : 0;
        long value = 0;
        for (int at = start; at < end; at++) {
            if (bytes[at] < '0' || bytes[at] > '9') {
                return NOT_PLAIN;
            }
            value = 10 * value + (bytes[at] - '0');
        }
        return end == start ? NOT_PLAIN : start == 0 ? value : -value;
    }
}
