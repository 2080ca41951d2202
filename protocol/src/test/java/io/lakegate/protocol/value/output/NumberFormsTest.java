package io.lakegate.protocol.value.output;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberFormsTest {
    private final Random random = new Random(1);

    @Test
    void decimalsMatchBigDecimalAtEveryScale() {
        LongStream edges = LongStream.of(Digits.POWERS).flatMap(p -> LongStream.of(p - 1, p, -p, 1 - p));
        LongStream others = LongStream.concat(
                LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE), random.longs(500).map(v -> v >> random.nextInt(64)));
        LongStream.concat(edges, others).forEach(value -> {
            for (int scale : IntStream.rangeClosed(0, 38).toArray()) {
                BigDecimal expected = BigDecimal.valueOf(value, scale);
                assertThat(written(Digits.NUMBER_ROOM, out -> Digits.decimal(out, 0, value, scale)))
                        .asString(US_ASCII)
                        .isEqualTo(expected.toPlainString());
                assertThat(written(Digits.NUMBER_ROOM, out -> BinaryForms.numeric(out, 0, value, scale)))
                        .isEqualTo(written(Digits.ROOM, out -> BinaryForms.numeric(out, 0, expected)));
            }
        });
    }

    @Test
    void floatsReadBackExactly() {
        random.longs(50_000).forEach(bits -> {
            double wide = Double.longBitsToDouble(bits);
            float narrow = Float.intBitsToFloat((int) bits);
            assertThat(Double.valueOf(text(out -> FloatText.float8(out, 0, wide, 1))))
                    .isEqualTo(Double.valueOf(wide));
            assertThat(Float.valueOf(text(out -> FloatText.float4(out, 0, narrow, 1))))
                    .isEqualTo(Float.valueOf(narrow));
        });
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            1e23,    1,   9.999999999999999e+22
            4.9e-324, 1,  5e-324
            1e15,    1,   1e+15
            1e14,    3,   100000000000000
            0.0001,  1,   0.0001
            0.00001, 1,   1e-05
            -0.0,    1,   -0
            1e23,    0,   1e+23
            1234.5,  -11, 1234
            1234.5,  -15, 1e+03
            """)
    void doublesPrintAsInPostgres(double value, int extraDigits, String expected) {
        assertThat(text(out -> FloatText.float8(out, 0, value, extraDigits))).isEqualTo(expected);
    }

    private static String text(ToIntFunction<byte[]> form) {
        return new String(written(Digits.ROOM, form), US_ASCII);
    }

    private static byte[] written(int room, ToIntFunction<byte[]> form) {
        byte[] out = new byte[room];
        return Arrays.copyOf(out, form.applyAsInt(out));
    }
}
