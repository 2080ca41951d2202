package io.lakegate.worker.load;

import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableVector;
import java.util.Map;

/** Writes maps. A member's name is the key's text form. */
record MapWriter(CellWriter key, CellWriter value) implements ObjectWriter {
    @Override
    public DuckType vectorType() {
        return new DuckType.MapOf(key.vectorType(), value.vectorType());
    }

    @Override
    public void writeMembers(WritableVector vector, int row, Map<String, JsonValue> members) {
        WritableVector entries = vector.child(0);
        int next = vector.startList(row, members.size());
        for (Map.Entry<String, JsonValue> member : members.entrySet()) {
            key.writeText(entries.child(0), next, member.getKey());
            value.writeJsonOrNull(entries.child(1), next++, member.getValue());
        }
    }
}
