package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code SET j['a'][0] = v}, which unlike jsonb_set makes what is missing of the path. */
public final class Subscripts {
    static final JavaCall ASSIGN = JavaCall.lenient("jsonb_assign", Subscripts::assign);
    private static final int FIRST_STEP = 3;
    private static final int MAX_PADDING = 1 << 20;

    private Subscripts() {}

    /** Each step is an integer or a text. The first one's type decides what a NULL document becomes. */
    public static Value assigned(Value document, Value value, List<Value> steps) {
        Value empty = Value.of(SqlType.TEXT, steps.getFirst().type().isInteger() ? "'[]'" : "'{}'");
        List<Value> arguments = new ArrayList<>(List.of(document, empty, value));
        steps.forEach(step -> arguments.add(step.castTo(SqlType.TEXT)));
        return ASSIGN.of(document.type(), arguments);
    }

    private static String assign(Arguments arguments) {
        for (int step = FIRST_STEP; step < arguments.count(); step++) {
            if (arguments.isNull(step)) {
                throw SqlState.NULL_VALUE_NOT_ALLOWED.error("jsonb subscript in assignment must not be null");
            }
        }
        JsonValue document = Documents.argument(arguments, arguments.isNull(0) ? 1 : 0);
        return JsonInput.checked(changed(document, arguments, FIRST_STEP).toJsonb());
    }

    private static JsonValue changed(@Nullable JsonValue part, Arguments arguments, int step) {
        if (step == arguments.count()) {
            return arguments.isNull(2) ? new JsonValue.Null() : Documents.argument(arguments, 2);
        }
        String key = arguments.text(step);
        JsonValue container = part != null ? part : JsonInput.parse(Documents.index(key) == null ? "{}" : "[]");
        switch (container) {
            case JsonValue.Members object ->
                object.values().put(key, changed(object.values().get(key), arguments, step + 1));
            case JsonValue.Elements(List<JsonValue> elements) -> {
                int place = Edits.place(key, step - FIRST_STEP, elements.size());
                if (place < 0 || place > elements.size() + MAX_PADDING) {
                    throw SqlState.INVALID_PARAMETER_VALUE.error(
                            "path element at position %d is out of range: %s", step - FIRST_STEP + 1, key);
                }
                JsonValue element = changed(place < elements.size() ? elements.get(place) : null, arguments, step + 1);
                while (elements.size() <= place) {
                    elements.add(new JsonValue.Null());
                }
                elements.set(place, element);
            }
            default -> throw SqlState.INVALID_PARAMETER_VALUE.error("cannot replace existing key");
        }
        return container;
    }
}
