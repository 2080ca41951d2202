package io.lakegate.worker.functions;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** DuckDB's vectors as a {@link VectorFunction} sees them. */
final class EngineVectors {
    private EngineVectors() {}

    /** The first argument is the function's name, and is left out. */
    static Vectors of(ScalarFunctions.Batch batch, DuckType resultType, Environment session) {
        List<Vectors.Input> arguments = new ArrayList<>();
        for (int i = 1; i < batch.arguments().size(); i++) {
            DuckType type = batch.types().get(i);
            arguments.add(new Argument(type, kindOf(type), batch.arguments().get(i), batch.size()));
        }
        Result result = new Result(resultType, kindOf(resultType), batch.result(), batch.size());
        return new Vectors(batch.size(), arguments, result, session);
    }

    private static DuckType.Id storage(DuckType type) {
        return type instanceof DuckType.Decimal decimal ? decimal.storage() : type.id();
    }

    private static Vectors.Kind kindOf(DuckType type) {
        return switch (storage(type)) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_TZ -> Vectors.Kind.LONG;
            case HUGEINT, INTERVAL, UUID -> Vectors.Kind.PAIR;
            case DOUBLE -> Vectors.Kind.DOUBLE;
            case VARCHAR -> Vectors.Kind.TEXT;
            case BLOB -> Vectors.Kind.BYTES;
            default -> Vectors.Kind.OTHER;
        };
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw Vectors.mismatch();
        }
    }

    private record Argument(DuckType type, Vectors.Kind kind, Vector vector, int size) implements Vectors.Input {
        @Override
        public int scale() {
            return type instanceof DuckType.Decimal decimal ? decimal.scale() : 0;
        }

        @Override
        public boolean mayHaveNulls() {
            return vector.mayHaveNulls(0, size);
        }

        @Override
        public boolean isNull(int row) {
            return vector.isNull(Objects.checkIndex(row, size));
        }

        @Override
        public void readLongs(long[] out) {
            require(kind == Vectors.Kind.LONG || kind == Vectors.Kind.DOUBLE);
            switch (storage(type)) {
                case BOOLEAN, TINYINT -> {
                    for (int row = 0; row < size; row++) {
                        out[row] = vector.getByte(row);
                    }
                }
                case SMALLINT -> {
                    for (int row = 0; row < size; row++) {
                        out[row] = vector.getShort(row);
                    }
                }
                case INTEGER, DATE -> {
                    for (int row = 0; row < size; row++) {
                        out[row] = vector.getInt(row);
                    }
                }
                default -> vector.copyLongs(0, size, out);
            }
        }

        @Override
        public void readPairs(long[] low, long[] high) {
            require(kind == Vectors.Kind.PAIR);
            for (int row = 0; row < size; row++) {
                low[row] = vector.getLow(row);
                high[row] = vector.getHigh(row);
            }
        }

        @Override
        public int length(int row) {
            require(kind == Vectors.Kind.TEXT || kind == Vectors.Kind.BYTES);
            return isNull(row) ? 0 : vector.stringLength(row);
        }

        @Override
        public int copy(int row, byte[] out, int at) {
            return length(row) == 0 ? at : vector.copyString(row, out, at);
        }

        @Override
        public Datum get(int row) {
            return VectorValues.read(type, vector, Objects.checkIndex(row, size));
        }

        @Override
        public Vectors.Elements elements(int row) {
            if (!(type instanceof DuckType.ListOf(DuckType element))) {
                throw Vectors.mismatch();
            }
            Vectors.Kind held = kindOf(element);
            require(held == Vectors.Kind.LONG || held == Vectors.Kind.DOUBLE);
            int width = switch (storage(element)) {
                case BOOLEAN, TINYINT -> Byte.BYTES;
                case SMALLINT -> Short.BYTES;
                case INTEGER, DATE -> Integer.BYTES;
                default -> Long.BYTES;
            };
            boolean none = isNull(row);
            return new Elements(
                    held,
                    width,
                    vector.listElements(),
                    none ? 0 : vector.listOffset(row),
                    none ? 0 : vector.listLength(row));
        }
    }

    private record Elements(Vectors.Kind kind, int width, Vector vector, int first, int size)
            implements Vectors.Elements {
        @Override
        public boolean isNull(int index) {
            return vector.isNull(first + Objects.checkIndex(index, size));
        }

        @Override
        public long get(int index) {
            int at = first + Objects.checkIndex(index, size);
            return width == Long.BYTES
                    ? vector.getLong(at)
                    : width == Integer.BYTES
                            ? vector.getInt(at)
                            : width == Short.BYTES ? vector.getShort(at) : vector.getByte(at);
        }
    }

    private record Result(DuckType type, Vectors.Kind kind, WritableVector vector, int size) implements Vectors.Output {
        @Override
        public int scale() {
            return type instanceof DuckType.Decimal decimal ? decimal.scale() : 0;
        }

        @Override
        public int precision() {
            return type instanceof DuckType.Decimal decimal ? decimal.precision() : 0;
        }

        @Override
        public void setNull(int row) {
            vector.setNull(row);
        }

        @Override
        public void writeLongs(long[] values) {
            require(kind == Vectors.Kind.LONG || kind == Vectors.Kind.DOUBLE);
            vector.setIntegers(values, size);
        }

        @Override
        public void writePairs(long[] low, long[] high) {
            require(kind == Vectors.Kind.PAIR);
            for (int row = 0; row < size; row++) {
                vector.setPair(row, low[row], high[row]);
            }
        }

        @Override
        public void setBytes(int row, byte[] bytes, int from, int to) {
            require(kind == Vectors.Kind.TEXT || kind == Vectors.Kind.BYTES);
            vector.setBytes(row, bytes, from, to);
        }

        @Override
        public void set(int row, @Nullable Object value) {
            VectorValues.write(value, type, vector, row);
        }

        @Override
        public Vectors.Output field(int index) {
            if (type instanceof DuckType.Struct(List<DuckType.Field> fields) && index < fields.size()) {
                DuckType field = fields.get(index).type();
                return new Result(field, kindOf(field), vector.child(index), size);
            }
            throw Vectors.mismatch();
        }
    }
}
