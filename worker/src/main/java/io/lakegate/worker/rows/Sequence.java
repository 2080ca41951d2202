package io.lakegate.worker.rows;

import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import java.util.Optional;

/**
 * Finds the elements of a LIST or of a fixed-size ARRAY.
 *
 * @param fixedSize zero for a LIST
 */
record Sequence(DuckType element, int fixedSize) {
    static Optional<Sequence> of(DuckType type) {
        return switch (type) {
            case DuckType.ListOf(DuckType element) -> Optional.of(new Sequence(element, 0));
            case DuckType.ArrayOf(DuckType element, int size) -> Optional.of(new Sequence(element, size));
            default -> Optional.empty();
        };
    }

    Vector elements(Vector values) {
        return fixedSize == 0 ? values.listElements() : values.arrayElements();
    }

    int offset(Vector values, int row) {
        return fixedSize == 0 ? values.listOffset(row) : Math.multiplyExact(row, fixedSize);
    }

    int length(Vector values, int row) {
        return fixedSize == 0 ? values.listLength(row) : fixedSize;
    }
}
