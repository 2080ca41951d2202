package io.lakegate.protocol.value.output;

import io.lakegate.protocol.WireBuffer;

/** The values that are runs of bytes or bits: bytea, uuid and bit strings. */
public final class ByteForms {
    private static final byte[] HEX = {'0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'};

    private ByteForms() {}

    public static void byteaText(WireBuffer out, byte[] bytes, int length, boolean hex) {
        if (hex) {
            byte[] text = out.reserve(2 + 2L * length);
            int at = Digits.ascii(text, out.size(), "\\x");
            for (int i = 0; i < length; i++) {
                at = hex(text, at, bytes[i], 2);
            }
            out.resize(at);
            return;
        }
        for (int i = 0; i < length; i++) {
            int value = bytes[i] & 0xFF;
            if (value == '\\') {
                out.putByte('\\').putByte('\\');
            } else if (value < ' ' || value > '~') {
                out.putByte('\\').putByte('0' + (value >> 6));
                out.putByte('0' + (value >> 3 & 7)).putByte('0' + (value & 7));
            } else {
                out.putByte(value);
            }
        }
    }

    public static int uuidText(byte[] out, int at, long high, long low) {
        out[hex(out, at, high >>> 32, 8)] = '-';
        out[hex(out, at + 9, high >>> 16, 4)] = '-';
        out[hex(out, at + 14, high, 4)] = '-';
        out[hex(out, at + 19, low >>> 48, 4)] = '-';
        return hex(out, at + 24, low, 12);
    }

    /** Writes {@code count} bits from bit {@code first} on. Bit zero is the highest of the first byte. */
    public static void bitText(WireBuffer out, byte[] bits, int first, long count) {
        out.reserve(count);
        for (long i = 0; i < count; i++) {
            out.putByte('0' + bit(bits, first + i));
        }
    }

    /** The count, then the bits, filled up with zeros to a whole byte. */
    public static void bitBinary(WireBuffer out, byte[] bits, int first, long count) {
        out.putInt(Math.toIntExact(count));
        for (long start = 0; start < count; start += 8) {
            int packed = 0;
            for (long i = start; i < start + 8; i++) {
                packed = packed << 1 | (i < count ? bit(bits, first + i) : 0);
            }
            out.putByte(packed);
        }
    }

    /** Writes the lowest {@code count} hexadecimal digits of the value. */
    static int hex(byte[] out, int at, long value, int count) {
        for (int i = 0; i < count; i++) {
            out[at + i] = HEX[(int) (value >>> (4 * (count - 1 - i))) & 15];
        }
        return at + count;
    }

    private static int bit(byte[] bits, long index) {
        return bits[(int) (index >> 3)] >> (7 - (int) (index & 7)) & 1;
    }
}
