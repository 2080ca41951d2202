package io.lakegate.gateway.operate;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A table for the operator. In JSON, the columns a.b and a.c are the members of an object a. */
public final class Listing<T> {
    private record Field<T>(String name, BaseType type, Function<T, @Nullable Object> value) {}

    private final List<T> items;
    private final List<Field<T>> fields = new ArrayList<>();

    Listing(List<T> items) {
        this.items = items;
    }

    Listing<T> text(String name, Function<T, @Nullable Object> value) {
        return add(name, BaseType.TEXT, item -> Objects.toString(value.apply(item), null));
    }

    Listing<T> count(String name, Function<T, @Nullable Object> value) {
        return add(name, BaseType.INT8, value);
    }

    Listing<T> add(String name, BaseType type, Function<T, @Nullable Object> value) {
        fields.add(new Field<>(name, type, value));
        return this;
    }

    public List<Column> columns() {
        return fields.stream()
                .map(field -> new Column(field.name().replace('.', '_'), PgType.of(field.type())))
                .toList();
    }

    /** A cell is null, a String, a Number or a Boolean. */
    public List<List<@Nullable Object>> rows() {
        return items.stream()
                .map(item -> fields.stream()
                        .<@Nullable Object>map(field -> field.value().apply(item))
                        .toList())
                .toList();
    }

    public JsonNode json() {
        ArrayNode all = JsonMapper.shared().createArrayNode();
        for (T item : items) {
            ObjectNode object = all.addObject();
            for (Field<T> field : fields) {
                int dot = field.name().indexOf('.');
                (dot < 0 ? object : object.withObjectProperty(field.name().substring(0, dot)))
                        .putPOJO(field.name().substring(dot + 1), field.value().apply(item));
            }
        }
        return all;
    }
}
