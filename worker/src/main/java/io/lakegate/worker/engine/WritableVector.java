package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes one column of a {@link WritableChunk} in place. Every write is checked against the vector's size in bytes, so
 * a wrong row or setter cannot reach other memory.
 */
public final class WritableVector {
    private static final CFunction ALLOW_NULLS = new CFunction("duckdb_vector_ensure_validity_writable");
    private static final CFunction LIST_RESERVE = new CFunction("duckdb_list_vector_reserve");
    private static final CFunction LIST_SET_SIZE = new CFunction("duckdb_list_vector_set_size");
    private static final CFunction ASSIGN_STRING = new CFunction("duckdb_vector_assign_string_element_len");
    private static final long CHECKED_EVERY = 16L << 20;
    private static final int PAIR = 16;
    private static final int INLINE_LENGTH = 12;
    private static final int PAGE_SIZE = 16 << 10;
    private static final long BLANK_PAGE = Arena.global().allocate(PAGE_SIZE).address();
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final @Nullable StringHeap strings;
    private final int width;
    private final boolean list;
    private final List<WritableVector> children;
    private long handle;
    private long data;
    private long validity;
    private int capacity;
    private int listSize;
    private long unchecked;
    private int pageSize;
    private long pageUsed;
    private long pageEnd;

    /** A function's result, which outlives the call, so that DuckDB must own its strings. */
    static WritableVector ownedByEngine(DuckType type, long vector) {
        WritableVector result = new WritableVector(type, null);
        result.attach(vector);
        return result;
    }

    WritableVector(DuckType type, @Nullable StringHeap strings) {
        this.strings = strings;
        width = widthOf(type);
        list = type.id() == DuckType.Id.LIST || type.id() == DuckType.Id.MAP;
        List<DuckType> childTypes = switch (type) {
            case DuckType.ListOf(DuckType element) -> List.of(element);
            case DuckType.MapOf(DuckType key, DuckType value) ->
                List.of(new DuckType.Struct(
                        List.of(new DuckType.Field("key", key), new DuckType.Field("value", value))));
            case DuckType.Struct(List<DuckType.Field> fields) ->
                fields.stream().map(DuckType.Field::type).toList();
            default -> List.of();
        };
        children = childTypes.stream()
                .map(child -> new WritableVector(child, strings))
                .toList();
    }

    private static int widthOf(DuckType type) {
        if (type instanceof DuckType.Decimal decimal) {
            return decimal.storage() == DuckType.Id.HUGEINT ? PAIR : widthOf(DuckType.of(decimal.storage()));
        }
        return switch (type.id()) {
            case STRUCT -> 0;
            case BOOLEAN -> 1;
            case SMALLINT -> 2;
            case INTEGER, FLOAT, DATE -> 4;
            case BIGINT, DOUBLE, TIME, TIME_TZ, TIMESTAMP, TIMESTAMP_TZ -> 8;
            case INTERVAL, UUID, VARCHAR, BLOB, LIST, MAP -> PAIR;
            default -> throw new IllegalArgumentException("no vector of type %s can be written".formatted(type));
        };
    }

    /** Starts afresh on an empty vector. */
    void attach(long vector) {
        handle = vector;
        listSize = 0;
        for (int i = 0; i < children.size(); i++) {
            children.get(i).attach(list ? Vector.LIST_CHILD.call(vector) : Vector.STRUCT_CHILD.call(vector, i));
        }
        locate(WritableChunk.CAPACITY);
    }

    /** Growing a list moves the memory of its elements, and that of their fields. */
    private void locate(int rows) {
        capacity = rows;
        data = Vector.DATA.call(handle);
        validity = 0;
        if (!list) {
            children.forEach(child -> child.locate(rows));
        }
    }

    /** A list's elements, a map's entries, or a field of a struct. */
    public WritableVector child(int index) {
        return children.get(index);
    }

    public void setNull(int row) {
        if (validity == 0) {
            ALLOW_NULLS.call(handle);
            validity = Vector.VALIDITY.call(handle);
        }
        long word = validity + (Objects.checkIndex(row, capacity) >>> 6) * 8L;
        Memory.ALL.set(JAVA_LONG_UNALIGNED, word, Memory.pointerAt(word) & ~(1L << row));
        if (list) {
            setPair(row, listSize, 0);
        } else {
            // DuckDB requires that the fields of a NULL struct be NULL.
            for (int i = 0; i < children.size(); i++) {
                children.get(i).setNull(row);
            }
        }
    }

    /** For every type that is stored as one integer, whatever its width, and for the bits of a float. */
    public void setInteger(int row, long value) {
        long cell = cell(row, width);
        switch (width) {
            case 1 -> Memory.ALL.set(JAVA_BYTE, cell, (byte) value);
            case 2 -> Memory.ALL.set(JAVA_SHORT_UNALIGNED, cell, (short) value);
            case 4 -> Memory.ALL.set(JAVA_INT_UNALIGNED, cell, (int) value);
            case 8 -> Memory.ALL.set(JAVA_LONG_UNALIGNED, cell, value);
            default -> setPair(row, value, value >> 63);
        }
    }

    /** For the types of sixteen bytes. */
    public void setPair(int row, long first, long second) {
        long cell = cell(row, PAIR);
        Memory.ALL.set(JAVA_LONG_UNALIGNED, cell, first);
        Memory.ALL.set(JAVA_LONG_UNALIGNED, cell + 8, second);
    }

    /** The same as {@link #setInteger} for each of the first rows. */
    public void setIntegers(long[] values, int count) {
        if (width == Long.BYTES) {
            Objects.checkIndex(count - 1, capacity);
            MemorySegment.copy(values, 0, Memory.ALL, JAVA_LONG_UNALIGNED, data, count);
            return;
        }
        for (int row = 0; row < count; row++) {
            setInteger(row, values[row]);
        }
    }

    /** A string is its length, then up to twelve bytes padded with zeros, or else four bytes and a pointer. */
    public void setBytes(int row, byte[] bytes, int from, int to) {
        int length = to - from;
        long start = littleEndian(bytes, from, Math.min(to, from + 4)) << 32 | length;
        if (length <= INLINE_LENGTH) {
            setPair(row, start, littleEndian(bytes, from + 4, to));
        } else if (strings == null && length > PAGE_SIZE / 8) {
            try (CallMemory memory = new CallMemory()) {
                assign(row, memory.bytes(Arrays.copyOfRange(bytes, from, to)), length);
            }
        } else {
            long copy = strings == null ? inPage(row, length) : strings.allocate(length);
            MemorySegment.copy(bytes, from, Memory.ALL, JAVA_BYTE, copy, length);
            setPair(row, start, copy);
        }
    }

    /** DuckDB is given one long string, which the rows then share out. That saves a call for each of them. */
    private long inPage(int row, int length) {
        if (length > pageEnd - pageUsed) {
            pageSize = Math.clamp(4L * pageSize, length, PAGE_SIZE);
            assign(row, BLANK_PAGE, pageSize);
            pageUsed = Memory.pointerAt(cell(row, PAIR) + 8);
            pageEnd = pageUsed + pageSize;
        }
        pageUsed += length;
        return pageUsed - length;
    }

    private void assign(int row, long text, int length) {
        aboutToAllocate(length);
        ASSIGN_STRING.call(handle, Objects.checkIndex(row, capacity), text, length, 0, 0);
    }

    private void aboutToAllocate(long bytes) {
        unchecked += bytes;
        if (unchecked > CHECKED_EVERY) {
            unchecked = 0;
            AllocationHooks.requireRoom(bytes);
        }
    }

    private static long littleEndian(byte[] bytes, int from, int to) {
        if (to > from && from + Long.BYTES <= bytes.length) {
            return (long) WORD.get(bytes, from) & -1L >>> (Long.SIZE - 8 * (to - from));
        }
        long word = 0;
        for (int at = to - 1; at >= from; at--) {
            word = word << 8 | (bytes[at] & 0xff);
        }
        return word;
    }

    /** Makes the row a list of this many elements, and returns the row of the child at which to write them. */
    public int startList(int row, int length) {
        int first = listSize;
        listSize = Math.addExact(first, length);
        WritableVector elements = child(0);
        if (listSize > elements.capacity) {
            int rows = Math.max(listSize, Math.multiplyExact(elements.capacity, 2));
            aboutToAllocate((long) rows * PAIR);
            if (!CFunction.succeeded(LIST_RESERVE.call(handle, rows))) {
                throw new IllegalStateException("DuckDB cannot make room for %d list elements".formatted(rows));
            }
            elements.locate(rows);
        }
        LIST_SET_SIZE.call(handle, listSize);
        setPair(row, first, length);
        return first;
    }

    private long cell(int row, int size) {
        return data + Objects.checkFromIndexSize((long) row * size, size, (long) capacity * width);
    }
}
