package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Reads one column of a chunk in place. The caller knows its type, and picks the matching getter. What lies under a
 * NULL is undefined, and a string's pointer there must not be followed.
 */
public final class Vector {
    /** How many bytes {@link #copyString} may overwrite past the end of a string. */
    public static final int COPY_OVERRUN = 12;

    static final CFunction TYPE = new CFunction("duckdb_vector_get_column_type");
    static final CFunction DATA = new CFunction("duckdb_vector_get_data");
    static final CFunction VALIDITY = new CFunction("duckdb_vector_get_validity");
    static final CFunction LIST_CHILD = new CFunction("duckdb_list_vector_get_child");
    static final CFunction STRUCT_CHILD = new CFunction("duckdb_struct_vector_get_child");
    private static final CFunction ARRAY_CHILD = new CFunction("duckdb_array_vector_get_child");
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final Vector[] NO_CHILDREN = {};

    // A string is 16 bytes: a length, then up to 12 bytes of text, or else a 4-byte prefix and a pointer.
    private static final long STRING_SIZE = 16;
    private static final int INLINE_LENGTH = 12;

    /** Up to here, copying by words is faster than a call to the bulk copy. */
    private static final int SHORT_STRING = 64;

    private final long handle;
    private final long data;
    private final long validity;
    private Vector[] children = NO_CHILDREN;

    Vector(long handle) {
        this(handle, DATA.call(handle), VALIDITY.call(handle));
    }

    private Vector(long handle, long data, long validity) {
        this.handle = handle;
        this.data = data;
        this.validity = validity;
    }

    public boolean isNull(int row) {
        return validity != 0 && (Memory.ALL.get(JAVA_LONG_UNALIGNED, validity + (row >>> 6) * 8L) >>> row & 1) == 0;
    }

    /** False only if none of these rows is NULL. */
    public boolean mayHaveNulls(int from, int count) {
        for (int word = from >>> 6; validity != 0 && word * 64 < from + count; word++) {
            if (Memory.pointerAt(validity + word * 8L) != -1) {
                return true;
            }
        }
        return false;
    }

    public byte getByte(int row) {
        return Memory.ALL.get(JAVA_BYTE, data + row);
    }

    public short getShort(int row) {
        return Memory.ALL.get(JAVA_SHORT_UNALIGNED, data + row * 2L);
    }

    public int getInt(int row) {
        return Memory.ALL.get(JAVA_INT_UNALIGNED, data + row * 4L);
    }

    public long getLong(int row) {
        return Memory.ALL.get(JAVA_LONG_UNALIGNED, data + row * 8L);
    }

    public void copyLongs(int from, int count, long[] out) {
        MemorySegment.copy(Memory.ALL, JAVA_LONG_UNALIGNED, data + from * 8L, out, 0, count);
    }

    public float getFloat(int row) {
        return Float.intBitsToFloat(getInt(row));
    }

    public double getDouble(int row) {
        return Double.longBitsToDouble(getLong(row));
    }

    /** The first half of a 16-byte value: an integer's low bits, or an interval's months (lower) and days. */
    public long getLow(int row) {
        return Memory.ALL.get(JAVA_LONG_UNALIGNED, data + row * 16L);
    }

    /** The second half of a 16-byte value: an integer's high bits, or an interval's microseconds. */
    public long getHigh(int row) {
        return Memory.ALL.get(JAVA_LONG_UNALIGNED, data + row * 16L + 8);
    }

    public BigInteger getHugeInteger(int row) {
        long low = getLow(row);
        long high = getHigh(row);
        return high == low >> 63
                ? BigInteger.valueOf(low)
                : new BigInteger(
                        ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    }

    public String getString(int row) {
        return new String(getBytes(row), UTF_8);
    }

    public byte[] getBytes(int row) {
        byte[] bytes = new byte[stringLength(row)];
        MemorySegment.copy(Memory.ALL, JAVA_BYTE, stringStart(row), bytes, 0, bytes.length);
        return bytes;
    }

    /** In bytes. BLOB, BIT, BIGNUM and GEOMETRY values are stored as strings too. */
    public int stringLength(int row) {
        int length = Memory.ALL.get(JAVA_INT_UNALIGNED, data + row * STRING_SIZE);
        if (length < 0) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("a value of 2 GB or more cannot be read");
        }
        return length;
    }

    /** Returns the position after the string. See {@link #COPY_OVERRUN}. */
    public int copyString(int row, byte[] out, int at) {
        return copyCell(data + row * STRING_SIZE, out, at);
    }

    /** Copies each string that is not NULL to its start, and notes where it ends. See {@link #COPY_OVERRUN}. */
    public void copyStrings(int from, int count, byte[] out, int[] starts, int[] ends) {
        boolean hasNulls = mayHaveNulls(from, count);
        long first = data + from * STRING_SIZE;
        for (int i = 0; i < count; i++) {
            ends[i] = hasNulls && isNull(from + i) ? 0 : copyCell(first + i * STRING_SIZE, out, starts[i]);
        }
    }

    /** A string's bytes from {@code offset} on, as a vector whose first row is the value that is packed there. */
    public Vector insideString(int row, int offset) {
        return new Vector(0, stringStart(row) + offset, 0);
    }

    /** Where a LIST's or MAP's elements start in {@link #listElements}. */
    public int listOffset(int row) {
        return Math.toIntExact(getLow(row));
    }

    public int listLength(int row) {
        return Math.toIntExact(getHigh(row));
    }

    /** The elements of all rows of a LIST. For a MAP, each is a struct of key and value. */
    public Vector listElements() {
        return child(LIST_CHILD, 0);
    }

    /** The elements of all rows of a fixed-size ARRAY, in row order. */
    public Vector arrayElements() {
        return child(ARRAY_CHILD, 0);
    }

    /** A field of a STRUCT. A UNION has its tag first, and then its members. */
    public Vector field(int index) {
        return child(STRUCT_CHILD, index);
    }

    private Vector child(CFunction getter, int index) {
        if (index >= children.length) {
            children = Arrays.copyOf(children, 2 * index + 1);
        }
        if (children[index] == null) {
            children[index] = new Vector(getter.call(handle, index));
        }
        return children[index];
    }

    private long stringStart(int row) {
        long cell = data + row * STRING_SIZE;
        return stringLength(row) <= INLINE_LENGTH ? cell + 4 : Memory.pointerAt(cell + 8);
    }

    private static int copyCell(long cell, byte[] out, int at) {
        int length = Memory.ALL.get(JAVA_INT_UNALIGNED, cell);
        if (length <= INLINE_LENGTH) {
            LONG.set(out, at, Memory.ALL.get(JAVA_LONG_UNALIGNED, cell + 4));
            INT.set(out, at + 8, Memory.ALL.get(JAVA_INT_UNALIGNED, cell + 12));
        } else {
            copy(Memory.pointerAt(cell + 8), out, at, length);
        }
        return at + length;
    }

    private static void copy(long source, byte[] out, int at, int length) {
        if (length > SHORT_STRING) {
            MemorySegment.copy(Memory.ALL, JAVA_BYTE, source, out, at, length);
            return;
        }
        // The last word overlaps the one before it, so that nothing is read past the string.
        int last = length - 8;
        for (int i = 0; i < last; i += 8) {
            LONG.set(out, at + i, Memory.ALL.get(JAVA_LONG_UNALIGNED, source + i));
        }
        LONG.set(out, at + last, Memory.ALL.get(JAVA_LONG_UNALIGNED, source + last));
    }
}
