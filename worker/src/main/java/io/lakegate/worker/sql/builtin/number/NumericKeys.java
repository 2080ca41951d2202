package io.lakegate.worker.sql.builtin.number;

import io.lakegate.worker.sql.rules.Vectors;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Bytes that sort as numerics do, and are the same for equal values of any scale. The first byte has the exponent. The
 * next eleven have the first 26 digits as an integer, and a last bit that says whether more follow. Those are then
 * text, with no trailing zeros, up to a zero byte. No key starts another, so a negative value has each bit inverted.
 */
final class NumericKeys {
    private static final int DIGITS = 26;
    private static final int LENGTH = 12;
    private static final int ZERO = 128;
    private static final int TINY = 129;
    private static final int UNIT = 190;
    private static final int HUGE = 251;
    private static final int INFINITE = 252;
    private static final int NOT_A_NUMBER = 253;
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private NumericKeys() {}

    static void write(Numbers numbers, int row, byte[] buffer, Vectors.Output out) {
        Magnitude size = numbers.magnitude(row);
        int digits = numbers.scales[row] < 0 ? 0 : size.digits();
        int first = UNIT + digits - numbers.scales[row];
        if (numbers.scales[row] >= 0 && digits == 0) {
            buffer[0] = (byte) ZERO;
            out.setBytes(row, buffer, 0, 1);
            return;
        }
        if (numbers.scales[row] < 0 || first <= TINY) {
            byte[] key = of(numbers.get(row));
            out.setBytes(row, key, 0, key.length);
            return;
        }
        long more = digits > DIGITS ? size.divide(Magnitude.ten(digits - DIGITS)) : 0;
        size.shiftLeft(DIGITS - digits);
        long sign = numbers.high[row] >> 63;
        INT.set(buffer, 0, (int) (((long) first << 24 | size.high << 1 | size.low >>> 63) ^ sign));
        LONG.set(buffer, Integer.BYTES, (size.low << 1 | (more == 0 ? 0 : 1)) ^ sign);
        int end = LENGTH;
        for (int place = digits - DIGITS - 1; more != 0; place--) {
            buffer[end++] = (byte) (('0' + more / Magnitude.ten(place)) ^ sign);
            more %= Magnitude.ten(place);
        }
        buffer[end] = (byte) sign;
        out.setBytes(row, buffer, 0, end == LENGTH ? end : end + 1);
    }

    private static byte[] of(Number value) {
        if (!(value instanceof BigDecimal number)) {
            double real = value.doubleValue();
            return new byte[] {(byte) (Double.isNaN(real) ? NOT_A_NUMBER : real > 0 ? INFINITE : ~INFINITE)};
        }
        if (number.signum() == 0) {
            return new byte[] {(byte) ZERO};
        }
        String digits = number.stripTrailingZeros().unscaledValue().abs().toString();
        ByteBuffer key = ByteBuffer.allocate(LENGTH + Integer.BYTES + digits.length());
        int exponent = number.precision() - number.scale();
        int first = Math.clamp(UNIT + exponent, TINY, HUGE);
        key.put((byte) first);
        if (first == TINY || first == HUGE) {
            key.putInt(exponent ^ Integer.MIN_VALUE);
        }
        boolean more = digits.length() > DIGITS;
        BigInteger leading = new BigInteger((digits + "0".repeat(DIGITS)).substring(0, DIGITS)).shiftLeft(1);
        int upper = leading.shiftRight(Long.SIZE).intValue();
        key.put((byte) (upper >> 16)).putShort((short) upper).putLong(leading.longValue() | (more ? 1 : 0));
        if (more) {
            key.put(digits.substring(DIGITS).getBytes(StandardCharsets.US_ASCII))
                    .put((byte) 0);
        }
        byte[] bytes = Arrays.copyOf(key.array(), key.position());
        for (int i = 0; number.signum() < 0 && i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        return bytes;
    }
}
