package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.Vectors;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * to_char of a vector of numbers with one template. Numbers with the same sign, the same count of digits and the same count of zeros at the end are laid out alike. So {@link NumberWriter} runs once for each such shape, and a row only fills in its digits.
 */
final class NumberMasks {
    private static final int DIGITS = 18;
    private static final long[] TENS =
            LongStream.iterate(1, power -> power * 10).limit(DIGITS + 1L).toArray();
    private static final long UNFIT = -1;

    /** A shape's text, and where in it each digit goes, from the first on. */
    @SuppressWarnings("ArrayRecordComponent") // It is private, and never compared.
    private record Mask(byte[] text, int[] places) {}

    private final NumberTemplate template;
    private final @Nullable Mask[] masks = new Mask[2 * (DIGITS + 1) * (DIGITS + 1)];
    private final byte[] digits = new byte[DIGITS];

    private NumberMasks(NumberTemplate template) {
        this.template = template;
    }

    /**
     * @param floatDigits how many digits of a float are shown
     * @param general takes the rows that have no mask
     */
    static void run(Vectors vectors, int floatDigits, JavaFunction general) {
        Vectors.Input numbers = vectors.argument(0);
        Datum[] values = {Datum.NULL, vectors.argument(1).get(0)};
        Arguments arguments = new Arguments(Arrays.asList(values), vectors.environment());
        long[] low = new long[vectors.size()];
        long[] high = new long[vectors.size()];
        Vectors.Kind kind = numbers.kind();
        if (kind == Vectors.Kind.PAIR) {
            numbers.readPairs(low, high);
        } else if (kind == Vectors.Kind.LONG || kind == Vectors.Kind.DOUBLE) {
            numbers.readLongs(low);
        }
        NumberMasks writer = null;
        for (int row = 0; row < low.length; row++) {
            if (numbers.isNull(row) || !(values[1] instanceof Datum.Text(String template))) {
                vectors.result().setNull(row);
                continue;
            }
            writer = writer == null ? new NumberMasks(new NumberTemplate(template)) : writer;
            long units = !writer.template.hasMasks
                    ? UNFIT
                    : switch (kind) {
                        case LONG -> writer.units(low[row], numbers.scale());
                        case PAIR -> high[row] == low[row] >> 63 ? writer.units(low[row], numbers.scale()) : UNFIT;
                        case DOUBLE -> writer.units(Double.longBitsToDouble(low[row]), floatDigits);
                        default -> UNFIT;
                    };
            // A float keeps its sign when it is rounded to zero.
            boolean negative =
                    kind == Vectors.Kind.DOUBLE ? Double.longBitsToDouble(low[row]) < 0 : low[row] < 0 && units != 0;
            if (units == UNFIT) {
                Cancellation.check();
                values[0] = numbers.get(row);
                vectors.result().set(row, general.apply(arguments));
            } else {
                byte[] text = writer.write(units, negative);
                vectors.result().setBytes(row, text, 0, text.length);
            }
        }
    }

    /** A decimal's size, rounded, in units of the template's last place. */
    private long units(long unscaled, int scale) {
        int shift = template.fraction - scale;
        long size = Math.abs(unscaled);
        if (template.fraction >= DIGITS || shift < -DIGITS || size < 0 || size >= TENS[DIGITS - Math.max(shift, 0)]) {
            return UNFIT;
        }
        return shift >= 0 ? size * TENS[shift] : (size + TENS[-shift] / 2) / TENS[-shift];
    }

    /** The same for a float that shows all the template's places, and is not too near a half to tell. */
    private long units(double value, int shown) {
        if (template.fraction >= shown || !(Math.abs(value) < TENS[shown - template.fraction] - 1.0)) {
            return UNFIT;
        }
        double scaled = Math.abs(value) * (double) TENS[template.fraction];
        double rounded = Math.rint(scaled);
        return Math.abs(scaled - rounded) < 0.5 - Math.ulp(scaled) ? (long) rounded : UNFIT;
    }

    /** The result is overwritten by the next call. */
    private byte[] write(long units, boolean negative) {
        int first = DIGITS;
        for (long rest = units; rest != 0 || DIGITS - first < template.fraction; rest /= 10) {
            digits[--first] = (byte) ('0' + rest % 10);
        }
        int zeros = 0;
        while (template.compact && zeros < template.fraction && digits[DIGITS - 1 - zeros] == '0') {
            zeros++;
        }
        int whole = DIGITS - first - template.fraction;
        int shape = (whole * (DIGITS + 1) + zeros) * 2 + (negative ? 1 : 0);
        Mask mask = masks[shape];
        if (mask == null) {
            mask = mask(negative, whole, zeros);
            masks[shape] = mask;
        }
        for (int i = 0; i < mask.places().length; i++) {
            mask.text()[mask.places()[i]] = digits[first + i];
        }
        return mask.text();
    }

    /** The digits' places are those at which two numbers of the shape differ. */
    private Mask mask(boolean negative, int whole, int zeros) {
        byte[] ones = sample("1", negative, whole, zeros);
        byte[] twos = sample("2", negative, whole, zeros);
        return new Mask(
                ones,
                IntStream.range(0, ones.length)
                        .filter(at -> ones[at] != twos[at])
                        .toArray());
    }

    private byte[] sample(String digit, boolean negative, int whole, int zeros) {
        String fraction =
                template.fraction == 0 ? "" : "." + digit.repeat(template.fraction - zeros) + "0".repeat(zeros);
        String number = (negative ? "-" : "") + (whole == 0 ? "0" : digit.repeat(whole)) + fraction;
        return new NumberWriter(template, number, template.fraction).write().getBytes(StandardCharsets.UTF_8);
    }
}
