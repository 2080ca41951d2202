package io.lakegate.protocol.value.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.ValueStyle.DateOrder;
import io.lakegate.protocol.value.ValueStyle.IntervalStyle;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class InputRulesTest {
    private static final ValueStyle PARIS = style(DateOrder.MDY, IntervalStyle.POSTGRES);

    static Stream<Object[]> answers() throws IOException {
        try (InputStream file = InputRulesTest.class.getResourceAsStream("answers.txt")) {
            return new String(file.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split("\\|", -1));
        }
    }

    @ParameterizedTest
    @MethodSource("answers")
    void textGivesTheValueOrErrorThatPostgresGives(String typeName, String text, String answer) {
        PgType base = PgType.of(BaseType.valueOf(typeName.replace("_", "").toUpperCase(Locale.ROOT)));
        PgType type = typeName.startsWith("_") ? base.arrayOf() : base;
        Object expected = answer.contains(" ")
                ? answer
                : BinaryInput.read(
                        type, new WireReader(ByteBuffer.wrap(HexFormat.of().parseHex(answer))));

        assertThat(outcome(type, text, PARIS)).as("%s '%s'", typeName, text).isEqualTo(expected);
    }

    @Test
    void damagedTextGivesAValueOrAnSqlErrorAndNothingElse() throws IOException {
        Random random = new Random(1);
        String noise = "0123456789-+:./ TePj{}\",\\é";
        for (Object[] sample : answers().toList()) {
            for (int round = 0; round < 10; round++) {
                StringBuilder text = new StringBuilder((String) sample[1]);
                int at = random.nextInt(text.length() + 1);
                text.replace(at, at + random.nextInt(3), "" + noise.charAt(random.nextInt(noise.length())));
                String name = ((String) sample[0]).toUpperCase(Locale.ROOT);
                PgType type = new PgType(BaseType.valueOf(name.replace("_", "")), name.startsWith("_"), -1);
                assertThat(outcome(type, text.toString(), PARIS)).isInstanceOfAny(Datum.class, String.class);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"MDY, 2003-01-02", "DMY, 2003-02-01", "YMD, 2001-02-03"})
    void dateOrderDecidesAnAmbiguousDate(DateOrder order, LocalDate date) {
        assertThat(outcome(PgType.of(BaseType.DATE), "01/02/03", style(order, IntervalStyle.POSTGRES)))
                .isEqualTo(new Datum.Date((int) date.toEpochDay() - Calendar.EPOCH_DAYS_AFTER_1970));
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, 2", "SQL_STANDARD, -2"})
    void leadingMinusCoversEveryFieldOnlyInSqlStyle(IntervalStyle intervals, int hours) {
        assertThat(outcome(PgType.of(BaseType.INTERVAL), "-1 2:00:00", style(DateOrder.MDY, intervals)))
                .isEqualTo(new Datum.Interval(0, -1, hours * Calendar.HOUR));
    }

    @Test
    void numericRoundsHalfAwayFromZeroBeforeItsPrecisionIsChecked() {
        assertThat(outcome(PgType.numeric(4, 2), "-1.005", PARIS))
                .isEqualTo(new Datum.Numeric(new BigDecimal("-1.01")));
        assertThat(outcome(PgType.numeric(4, 2), "99.995", PARIS)).isEqualTo("22003 numeric field overflow");
    }

    @Test
    void floatShortCutRoundsAsTheGeneralConversionDoes() {
        Random random = new Random(2);
        for (int i = 0; i < 20_000; i++) {
            String text = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(18))
                    .toPlainString();
            byte[] bytes = text.getBytes(UTF_8);
            assertThat(FloatInput.parseDouble(bytes, 0, bytes.length)).isEqualTo(Double.parseDouble(text));
            assertThat(FloatInput.parseFloat(bytes, 0, bytes.length)).isEqualTo(Float.parseFloat(text));
        }
    }

    @ParameterizedTest
    @CsvSource({"6100, 0x00", "c328, 0xc3 0x28", "eda080, 0xed 0xa0 0x80", "c3a9ff, 0xff", "e282, 0xe2 0x82"})
    void badBytesAreNamed(String hex, String shown) {
        byte[] bytes = HexFormat.of().parseHex(hex);
        assertThatThrownBy(() -> Utf8.check(bytes, 0, bytes.length))
                .hasMessage("invalid byte sequence for encoding \"UTF8\": " + shown);
    }

    @Test
    void deepJsonIsRefused() {
        assertThat(outcome(PgType.of(BaseType.JSONB), "[".repeat(100_000), PARIS))
                .asString()
                .startsWith("54001");
    }

    private static ValueStyle style(DateOrder order, IntervalStyle intervals) {
        return new ValueStyle(ZoneId.of("Europe/Paris"), order, intervals, 1, true);
    }

    private static Object outcome(PgType type, String text, ValueStyle style) {
        byte[] bytes = ("#" + text + "#").getBytes(UTF_8);
        try {
            return TextInput.parse(type, bytes, 1, bytes.length - 1, style);
        } catch (SqlException e) {
            return e.state().code() + " " + e.getMessage();
        }
    }
}
