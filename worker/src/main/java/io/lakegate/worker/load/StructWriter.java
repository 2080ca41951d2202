package io.lakegate.worker.load;

import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableVector;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes structs. A field that the object lacks is NULL; a key that is no field is an error, not lost data. */
record StructWriter(List<String> names, List<CellWriter> fields) implements ObjectWriter {
    StructWriter(List<DuckType.Field> fields, Function<DuckType, CellWriter> writers) {
        this(
                fields.stream().map(DuckType.Field::name).toList(),
                fields.stream().map(field -> writers.apply(field.type())).toList());
    }

    @Override
    public DuckType vectorType() {
        return new DuckType.Struct(IntStream.range(0, names.size())
                .mapToObj(i -> new DuckType.Field(names.get(i), fields.get(i).vectorType()))
                .toList());
    }

    @Override
    public void writeMembers(WritableVector vector, int row, Map<String, JsonValue> members) {
        for (int i = 0; i < names.size(); i++) {
            fields.get(i)
                    .writeJsonOrNull(vector.child(i), row, members.getOrDefault(names.get(i), new JsonValue.Null()));
        }
        for (String key : members.keySet()) {
            if (!names.contains(key)) {
                throw CellWriter.mismatch("struct has no field \"%s\"".formatted(key))
                        .withDetail("Its fields are %s.".formatted(String.join(", ", names)));
            }
        }
    }
}
