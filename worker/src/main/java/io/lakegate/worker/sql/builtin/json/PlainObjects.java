package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.protocol.value.output.JsonbText;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** json_build_object and jsonb_build_object of constant keys and plain values, as one concatenation. */
final class PlainObjects {
    private static final byte[] NULL = "null".getBytes(StandardCharsets.US_ASCII);

    static final JavaCall QUOTE = new JavaCall("json_string", (VectorFunction) PlainObjects::quote, false, false);

    private PlainObjects() {}

    /** Empty unless the call is of that kind. For jsonb, its keys must be in order already. */
    static Optional<Value> of(Flavour flavour, Invocation call) {
        List<Value> arguments = call.arguments();
        if (arguments.isEmpty() || arguments.size() % 2 != 0 || call.result().isOpaque()) {
            return Optional.empty();
        }
        List<Sql> pieces = new ArrayList<>();
        String previous = null;
        for (int i = 0; i < arguments.size(); i += 2) {
            String key = call.constantText(i).orElse(null);
            Sql value = spelling(call, call.argument(i + 1));
            if (key == null
                    || value == null
                    || !call.type(i).is(BaseType.TEXT)
                    || (flavour == Flavour.JSONB && previous != null && JsonValue.compareKeys(previous, key) >= 0)) {
                return Optional.empty();
            }
            pieces.add(Sql.literal((i == 0 ? "{" : ", ") + Documents.quoted(key) + flavour.colon()));
            pieces.add(value);
            previous = key;
        }
        return Optional.of(call.returning("concat($1, '}')", Sql.list(pieces)));
    }

    private static @Nullable Sql spelling(Invocation call, Value value) {
        SqlType type = value.type();
        if (type.is(BaseType.TEXT) || type.is(BaseType.VARCHAR)) {
            return QUOTE.of(SqlType.TEXT, value).sql();
        }
        boolean bare = type.isInteger() || type.is(BaseType.BOOL) || (type.is(BaseType.NUMERIC) && !value.needsText());
        return bare ? Sql.of("coalesce($1, 'null')", call.cast(value, SqlType.TEXT)) : null;
    }

    private static void quote(Vectors vectors) {
        Vectors.Input texts = vectors.argument(0);
        WireBuffer out = new WireBuffer();
        byte[] text = new byte[0];
        for (int row = 0; row < vectors.size(); row++) {
            if (texts.isNull(row)) {
                vectors.result().setBytes(row, NULL, 0, NULL.length);
                continue;
            }
            int room = texts.length(row) + 2 * Long.BYTES;
            text = text.length < room ? new byte[room] : text;
            out.resize(0);
            JsonbText.string(out, text, texts.copy(row, text, 0));
            vectors.result().setBytes(row, out.reserve(0), 0, out.size());
        }
    }
}
