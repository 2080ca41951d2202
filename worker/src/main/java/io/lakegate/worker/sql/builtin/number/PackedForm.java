package io.lakegate.worker.sql.builtin.number;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Vectors;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * A numeric as a BLOB. DuckDB keeps twelve bytes inside its vector, and most values need no more.
 *
 * <ul>
 *   <li>12 or 17 bytes are a little-endian integer in two's complement, and then its scale in one byte.
 *   <li>Anything longer is the value's text, with spaces after it if it would be too short.
 * </ul>
 */
final class PackedForm {
    static final int BUFFER_SIZE = 128;

    private static final int SHORT = 12;
    private static final int WIDE = 17;
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private PackedForm() {}

    static void write(Numbers numbers, int row, byte[] buffer, Vectors.Output out) {
        int scale = numbers.scales[row];
        if (scale == Numbers.LONG_FORM) {
            byte[] text = (NumberOutput.text(numbers.get(row)) + " ".repeat(WIDE)).getBytes(StandardCharsets.US_ASCII);
            out.setBytes(row, text, 0, text.length);
            return;
        }
        long high = numbers.high[row];
        LONG.set(buffer, 0, numbers.low[row]);
        if (high == high << 40 >> 40) {
            INT.set(buffer, Long.BYTES, scale << 24 | ((int) high & 0xff_ffff));
            out.setBytes(row, buffer, 0, SHORT);
        } else {
            LONG.set(buffer, Long.BYTES, high);
            buffer[WIDE - 1] = (byte) scale;
            out.setBytes(row, buffer, 0, WIDE);
        }
    }

    static void read(Vectors.Input in, int row, byte[] buffer, Numbers numbers) {
        int length = in.length(row);
        if (length > WIDE) {
            byte[] text = ((Datum.Bytes) in.get(row)).array();
            numbers.set(row, NumberInput.parse(new String(text, StandardCharsets.US_ASCII)));
            return;
        }
        in.copy(row, buffer, 0);
        long high = length == SHORT ? (int) INT.get(buffer, Long.BYTES) << 8 >> 8 : (long) LONG.get(buffer, Long.BYTES);
        int scale = length == SHORT || length == WIDE ? buffer[length - 1] : -1;
        if (scale < 0 || scale > Numbers.MAX_SCALE || (high == Long.MIN_VALUE && (long) LONG.get(buffer, 0) == 0)) {
            throw Vectors.mismatch();
        }
        numbers.set(row, (long) LONG.get(buffer, 0), high, scale);
    }
}
