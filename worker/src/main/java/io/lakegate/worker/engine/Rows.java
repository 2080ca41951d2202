package io.lakegate.worker.engine;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The whole of a small result, on the heap. Its columns are texts, booleans or integers. */
public final class Rows extends AbstractList<Row> {
    private final List<Row> rows = new ArrayList<>();

    public Rows(Result result) {
        List<DuckType.Field> columns = result.columns();
        while (true) {
            try (Chunk chunk = result.next()) {
                if (chunk == null) {
                    return;
                }
                int first = rows.size();
                for (int row = 0; row < chunk.size(); row++) {
                    rows.add(new Row(new ArrayList<>(columns.size())));
                }
                for (int column = 0; column < columns.size(); column++) {
                    Vector values = chunk.column(column);
                    for (int row = 0; row < chunk.size(); row++) {
                        rows.get(first + row).values().add(read(values, row, columns.get(column)));
                    }
                }
            }
        }
    }

    private static @Nullable String read(Vector values, int row, DuckType.Field column) {
        if (values.isNull(row)) {
            return null;
        }
        return switch (column.type().id()) {
            case VARCHAR -> values.getString(row);
            case BOOLEAN -> Boolean.toString(values.getByte(row) != 0);
            case TINYINT -> Byte.toString(values.getByte(row));
            case SMALLINT -> Short.toString(values.getShort(row));
            case INTEGER -> Integer.toString(values.getInt(row));
            case BIGINT -> Long.toString(values.getLong(row));
            case UBIGINT -> Long.toUnsignedString(values.getLong(row));
            case HUGEINT -> values.getHugeInteger(row).toString();
            default -> throw new IllegalArgumentException("cast this column to VARCHAR: " + column);
        };
    }

    @Override
    public Row get(int index) {
        return rows.get(index);
    }

    @Override
    public int size() {
        return rows.size();
    }

    public <T> List<T> map(Function<Row, T> reader) {
        return rows.stream().map(reader).toList();
    }

    /** The values of the first column that are not NULL. */
    public List<String> texts() {
        return rows.stream()
                .filter(row -> !row.isNull(0))
                .map(row -> row.text(0))
                .toList();
    }

    public List<Long> numbers() {
        return texts().stream().map(Long::valueOf).toList();
    }

    /** The first of {@link #texts}. */
    public Optional<String> text() {
        return texts().stream().findFirst();
    }

    public Optional<Long> number() {
        return text().map(Long::valueOf);
    }

    public boolean exists() {
        return !rows.isEmpty();
    }
}
