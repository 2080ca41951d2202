package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.rules.Cancellation;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An object's members, each read from the text when it is first asked for. A path seldom needs more than a few. */
final class LazyMembers extends AbstractMap<String, JsonValue> {
    private final Slice object;
    private final Map<String, JsonValue> read = new HashMap<>(4);
    private int searches;
    private boolean whole;

    private LazyMembers(Slice object) {
        this.object = object;
    }

    /** A value that cannot be changed, and whose objects are read lazily. */
    static JsonValue tree(Slice value) {
        return switch (value.kind()) {
            case NULL -> new JsonValue.Null();
            case STRING -> new JsonValue.Text(value.string());
            case NUMBER, BOOLEAN -> new JsonValue.Literal(value.spelling());
            case OBJECT -> new JsonValue.Members(new LazyMembers(value));
            case ARRAY -> {
                List<JsonValue> elements = new ArrayList<>();
                for (Slice element : value.elements()) {
                    elements.add(tree(element));
                }
                yield new JsonValue.Elements(elements);
            }
        };
    }

    @Override
    public @Nullable JsonValue get(Object key) {
        JsonValue known = read.get(key);
        if (known != null || whole || !(key instanceof String name)) {
            return known;
        }
        if (++searches > Containment.FEW_KEYS) {
            return all().get(name);
        }
        Slice member = object.member(name);
        if (member == null) {
            return null;
        }
        JsonValue value = tree(member);
        read.put(name, value);
        return value;
    }

    @Override
    public Set<Map.Entry<String, JsonValue>> entrySet() {
        return all().entrySet();
    }

    /** The last of a repeated key counts, and a member that has been read stays the same object. */
    private Map<String, JsonValue> all() {
        if (!whole) {
            Cancellation.check();
            for (Slice.Member member : object.members().reversed()) {
                read.computeIfAbsent(member.key().string(), _ -> tree(member.value()));
            }
            whole = true;
        }
        return read;
    }
}
