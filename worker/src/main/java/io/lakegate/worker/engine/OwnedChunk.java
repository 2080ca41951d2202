package io.lakegate.worker.engine;

import java.util.List;
import java.util.function.ObjIntConsumer;

/** A copy of up to a chunk's worth of rows. It belongs to no connection or transaction, and any thread may read it. */
public final class OwnedChunk implements TableFunction.Slice, AutoCloseable {
    private static final int CELL_BYTES = 16;

    private final List<DuckType> types;
    private long handle;
    private int size;
    private long bytes;

    public OwnedChunk(List<DuckType> types) {
        this.types = types;
        handle = Chunk.create(types);
        bytes = (long) CELL_BYTES * WritableChunk.CAPACITY * types.size();
    }

    /** Whether the C API can make vectors of this type. */
    public static boolean holds(DuckType type) {
        return switch (type) {
            case DuckType.ListOf list -> holds(list.element());
            case DuckType.MapOf map -> holds(map.key()) && holds(map.value());
            case DuckType.Struct struct -> struct.fields().stream().allMatch(field -> holds(field.type()));
            case DuckType.Decimal _ -> true;
            case DuckType.Scalar scalar -> scalar.id() != DuckType.Id.VARIANT && scalar.id() != DuckType.Id.INVALID;
            case DuckType.ArrayOf _, DuckType.Enumeration _, DuckType.Union _ -> false;
        };
    }

    @Override
    public int size() {
        return size;
    }

    /** About how much memory it takes. */
    public long bytes() {
        return bytes;
    }

    /** Its rows, until it changes or closes. The caller does not close them. */
    public Chunk rows() {
        return new Chunk(handle, size);
    }

    /** Adds rows of the same types, from one of them on, for as long as there is room. Returns how many. */
    public int add(Chunk rows, int from) {
        int count = Math.min(rows.size() - from, WritableChunk.CAPACITY - size);
        for (int i = 0; i < types.size(); i++) {
            OwnedVector.copy(rows.vector(i), from, count, Chunk.VECTOR.call(handle, i), size);
            bytes += outsideBytes(types.get(i), rows.column(i), from, from + count);
        }
        size += count;
        return count;
    }

    /** Has the first rows of an empty chunk written in place. The writer is given each column with its index. */
    public void write(int count, ObjIntConsumer<WritableVector> writer) {
        for (int i = 0; i < types.size(); i++) {
            long vector = Chunk.VECTOR.call(handle, i);
            writer.accept(WritableVector.ownedByEngine(types.get(i), vector), i);
            bytes += outsideBytes(types.get(i), new Vector(vector), 0, count);
        }
        size = count;
    }

    private static long outsideBytes(DuckType type, Vector values, int from, int to) {
        long sum = 0;
        if (type instanceof DuckType.Struct struct) {
            for (int i = 0; i < struct.fields().size(); i++) {
                sum += outsideBytes(struct.fields().get(i).type(), values.field(i), from, to);
            }
        } else if (type.id() == DuckType.Id.VARCHAR || type.id() == DuckType.Id.BLOB) {
            for (int row = from; row < to; row++) {
                sum += values.isNull(row) ? 0 : values.stringLength(row);
            }
        } else if (type instanceof DuckType.ListOf list) {
            for (int row = from; row < to; row++) {
                int start = values.isNull(row) ? 0 : values.listOffset(row);
                int length = values.isNull(row) ? 0 : values.listLength(row);
                sum += (long) CELL_BYTES * length
                        + outsideBytes(list.element(), values.listElements(), start, start + length);
            }
        }
        return sum;
    }

    @Override
    public synchronized void copyTo(List<Integer> columns, long chunk) {
        if (handle == 0) {
            throw new IllegalStateException("a statement has outlived the rows that it reads");
        }
        for (int i = 0; i < columns.size(); i++) {
            UncountedVectors.uncount(Chunk.VECTOR.call(chunk, i), types.get(columns.get(i)));
            OwnedVector.copy(Chunk.VECTOR.call(handle, columns.get(i)), 0, size, Chunk.VECTOR.call(chunk, i), 0);
        }
    }

    @Override
    public synchronized void close() {
        Chunk.DESTROY.destroy(handle);
        handle = 0;
    }
}
