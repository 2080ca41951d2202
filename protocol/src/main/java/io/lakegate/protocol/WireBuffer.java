package io.lakegate.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A growing array of outgoing bytes, in network order.
 *
 * <p>Hot loops {@link #reserve} room, write into the array themselves, and then {@link #resize}.
 */
public final class WireBuffer {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** PostgreSQL's own limit on one message, which clients rely on. */
    private static final int LARGEST = 1 << 30;

    private byte[] bytes;
    private int size;

    public WireBuffer() {
        this(256);
    }

    public WireBuffer(int capacity) {
        bytes = new byte[capacity];
    }

    public int size() {
        return size;
    }

    /** Drops the bytes past {@code newSize}, or takes in those that were written into reserved room. */
    public void resize(int newSize) {
        size = newSize;
    }

    /** The backing array, valid until the next write. */
    public byte[] array() {
        return bytes;
    }

    /** Makes room for {@code count} more bytes, and returns the backing array. */
    public byte[] reserve(long count) {
        if (count > bytes.length - size) {
            grow(size + count);
        }
        return bytes;
    }

    private void grow(long needed) {
        if (needed > LARGEST) {
            throw new SqlException(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "a message of %d bytes is over the limit of %d".formatted(needed, LARGEST));
        }
        try {
            bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, (int) needed, LARGEST));
        } catch (OutOfMemoryError e) {
            throw SqlException.outOfMemory(e);
        }
    }

    /** Empties the buffer, and gives back memory that it holds beyond {@code keep} bytes. */
    public void clear(int keep) {
        size = 0;
        if (bytes.length > keep) {
            bytes = new byte[keep];
        }
    }

    public WireBuffer putByte(int value) {
        reserve(1)[size++] = (byte) value;
        return this;
    }

    public WireBuffer putShort(int value) {
        SHORT.set(reserve(2), size, (short) value);
        size += 2;
        return this;
    }

    public WireBuffer putInt(int value) {
        INT.set(reserve(4), size, value);
        size += 4;
        return this;
    }

    public WireBuffer putLong(long value) {
        LONG.set(reserve(8), size, value);
        size += 8;
        return this;
    }

    public WireBuffer putBytes(byte[] source) {
        return putBytes(source, 0, source.length);
    }

    public WireBuffer putBytes(byte[] source, int offset, int length) {
        System.arraycopy(source, offset, reserve(length), size, length);
        size += length;
        return this;
    }

    public WireBuffer putText(String text) {
        return putBytes(text.getBytes(UTF_8));
    }

    /** A string that ends at a zero byte. One inside the text would end it early, and so is replaced. */
    public WireBuffer putCString(String text) {
        return putText(text.replace('\0', '\uFFFD')).putByte(0);
    }

    public void setInt(int offset, int value) {
        INT.set(bytes, offset, value);
    }

    /** Starts a message: its kind, then a length that counts itself. Pass the result to {@link #endMessage}. */
    public int beginMessage(char kind) {
        putByte(kind).putInt(0);
        return size - 4;
    }

    public void endMessage(int lengthOffset) {
        setInt(lengthOffset, size - lengthOffset);
    }

    /** A view of the content, valid until the next write. */
    public ByteBuffer view() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    @Override
    public String toString() {
        return new String(bytes, 0, size, UTF_8);
    }
}
