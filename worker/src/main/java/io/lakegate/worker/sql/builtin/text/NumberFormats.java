package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/** to_char for numbers, and to_number. */
public final class NumberFormats {
    private static final int FLOAT4_DIGITS = 6;
    private static final int FLOAT8_DIGITS = 15;

    private NumberFormats() {}

    static void addTo(RuleBook rules) {
        addToChar(rules, "to_char(numeric,text) to_char(int8,text)", 0, a -> exact(a, RoundingMode.HALF_UP));
        // PostgreSQL writes an integer's scientific form as a float's.
        addToChar(rules, "to_char(int4,text)", 0, a -> exact(a, RoundingMode.HALF_EVEN));
        addToChar(rules, "to_char(float4,text)", FLOAT4_DIGITS, a -> inexact(a, FLOAT4_DIGITS));
        addToChar(rules, "to_char(float8,text)", FLOAT8_DIGITS, a -> inexact(a, FLOAT8_DIGITS));
        rules.java(
                "to_number(text,text)",
                a -> a.text(1).isEmpty() ? null : new NumberReader(a.parsed(1, NumberTemplate::new), a.text(0)).read());
    }

    private static void addToChar(RuleBook rules, String names, int floatDigits, JavaFunction general) {
        JavaCall fixed = rules.defineVector(
                "fixed_" + names.split(" ", -1)[0], vectors -> NumberMasks.run(vectors, floatDigits, general));
        rules.java(names, general, (call, java) -> (call.argument(1).isFixed() ? fixed : java).apply(call));
    }

    private static String exact(Arguments arguments, RoundingMode scientificRounding) {
        NumberTemplate template = arguments.parsed(1, NumberTemplate::new);
        if (arguments.get(0) instanceof Datum.Text(String text) && (text.equals("NaN") || text.endsWith("Infinity"))) {
            return notFinite(template, text, template.fraction);
        }
        BigDecimal value = arguments.numeric(0);
        if (template.scientific) {
            return scientific(value, template.fraction, scientificRounding);
        }
        BigDecimal rounded = template.roman
                ? value.setScale(0, RoundingMode.HALF_UP)
                : value.movePointRight(template.shift).setScale(template.fraction, RoundingMode.HALF_UP);
        return new NumberWriter(template, rounded.toPlainString(), template.fraction).write();
    }

    /** A float shows no more digits than it is sure of. */
    private static String inexact(Arguments arguments, int digits) {
        NumberTemplate template = arguments.parsed(1, NumberTemplate::new);
        double value = arguments.real(0) * Math.pow(10, template.shift);
        if (!Double.isFinite(value)) {
            String word = Double.toString(value);
            return notFinite(
                    template, word, Math.clamp(digits - word.replace("-", "").length(), 0, template.fraction));
        }
        BigDecimal exact = new BigDecimal(value);
        if (template.scientific) {
            return scientific(exact, template.fraction, RoundingMode.HALF_EVEN);
        }
        int whole = exact.setScale(0, RoundingMode.HALF_EVEN).precision();
        int fraction = template.roman ? 0 : Math.clamp(digits - whole, 0, template.fraction);
        String magnitude =
                exact.abs().setScale(fraction, RoundingMode.HALF_EVEN).toPlainString();
        return new NumberWriter(template, (value < 0 ? "-" : "") + magnitude, fraction).write();
    }

    private static String notFinite(NumberTemplate template, String word, int fraction) {
        return template.scientific
                ? " " + "#".repeat(template.whole) + "." + "#".repeat(template.fraction + 4)
                : new NumberWriter(template, word, fraction).write();
    }

    private static String scientific(BigDecimal value, int fraction, RoundingMode mode) {
        // A numeric keeps its exponent when it rounds up to ten, and a float does not.
        BigDecimal sized = mode == RoundingMode.HALF_UP ? value : value.round(new MathContext(fraction + 1, mode));
        int exponent = value.signum() == 0 ? 0 : sized.precision() - sized.scale() - 1;
        String digits = sized.movePointLeft(exponent).setScale(fraction, mode).toPlainString();
        return "%s%se%+03d".formatted(value.signum() < 0 ? "" : " ", digits, exponent);
    }

    /** ST, ND, RD or TH. */
    public static String ordinalSuffix(String digits) {
        int last = digits.charAt(digits.length() - 1) - '0';
        boolean teen = digits.length() > 1 && digits.charAt(digits.length() - 2) == '1';
        return teen || last < 1 || last > 3 ? "TH" : List.of("ST", "ND", "RD").get(last - 1);
    }
}
