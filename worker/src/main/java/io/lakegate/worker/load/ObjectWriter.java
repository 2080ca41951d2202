package io.lakegate.worker.load;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.protocol.value.input.Utf8;
import io.lakegate.worker.engine.WritableVector;
import java.util.Map;

/** Writes a type that clients see as a jsonb object. */
sealed interface ObjectWriter extends CellWriter permits StructWriter, MapWriter {
    void writeMembers(WritableVector vector, int row, Map<String, JsonValue> members);

    @Override
    default PgType clientType() {
        return PgType.of(BaseType.JSONB);
    }

    @Override
    default void writeText(WritableVector vector, int row, byte[] bytes, int from, int to) {
        writeJson(vector, row, JsonInput.parse(Utf8.string(bytes, from, to)));
    }

    @Override
    default void writeBinary(WritableVector vector, int row, byte[] bytes, int from, int to) {
        Datum.Text json = (Datum.Text) CellWriter.readBinary(clientType(), bytes, from, to);
        writeJson(vector, row, JsonInput.parse(json.value()));
    }

    @Override
    default void writeJson(WritableVector vector, int row, JsonValue value) {
        if (!(value instanceof JsonValue.Members(Map<String, JsonValue> members))) {
            throw CellWriter.mismatch("expected a JSON object for a struct or map");
        }
        writeMembers(vector, row, members);
    }
}
