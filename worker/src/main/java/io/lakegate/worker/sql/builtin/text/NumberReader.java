package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.JavaCall;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** One call of to_number. Each place of the template takes one character, and skips it if it is no digit. */
final class NumberReader {
    /** The least scale that PostgreSQL gives to the power of ten by which V multiplies. */
    private static final int POWER_SCALE = 16;

    private final NumberTemplate template;
    private final int[] text;
    private final StringBuilder digits = new StringBuilder();
    private int sign;
    private int at;
    private int fraction;
    private boolean afterPoint;

    NumberReader(NumberTemplate template, String text) {
        this.template = template;
        this.text = new int[text.codePointCount(0, text.length())];
        for (int i = 0, from = 0; i < this.text.length; from += Character.charCount(this.text[i++])) {
            this.text[i] = text.codePointAt(from);
        }
    }

    BigDecimal read() {
        if (template.roman || template.scientific) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "\"%s\" not supported for input", template.roman ? "RN" : "EEEE");
        }
        for (NumberTemplate.Item item : template.items) {
            switch (item.key()) {
                case "" -> at += StringTypes.length(item.written());
                case "9", "0", "." -> place(!item.key().equals("."));
                case "," -> at += peek() == ',' && !template.compact ? 1 : 0;
                case "L" -> skip(1);
                case "TH" -> skip(template.hasPoint ? 0 : 2);
                case "MI" -> skip(acceptSign("-") ? 0 : 1);
                case "PL" -> skip(acceptSign("+") ? 0 : 1);
                case "SG" -> skip(acceptSign("+-") ? 0 : 1);
                default -> {}
            }
        }
        if (digits.isEmpty()) {
            throw SqlState.INVALID_TEXT_REPRESENTATION.error(
                    "invalid input syntax for type numeric: \"%c\"", sign == 0 ? ' ' : sign);
        }
        BigDecimal size = digits.length() <= JavaCall.NARROW_DIGITS
                ? BigDecimal.valueOf(Long.parseLong(digits, 0, digits.length(), 10), fraction)
                : new BigDecimal(new BigInteger(digits.toString()), fraction);
        BigDecimal value = sign == '-' ? size.negate() : size;
        if (value.signum() != 0 && value.precision() - fraction > template.whole + template.shift) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("numeric field overflow");
        }
        return template.has("V")
                ? value.movePointLeft(template.shift).setScale(POWER_SCALE, RoundingMode.HALF_UP)
                : value;
    }

    private void place(boolean forDigit) {
        at += peek() == ' ' ? 1 : 0;
        if (sign == 0 && forDigit && digits.isEmpty() && !acceptSign("+-") && template.brackets && peek() == '<') {
            sign = '-';
            at++;
        }
        boolean digit = peek() >= '0' && peek() <= '9';
        boolean taken = digit || (peek() == '.' && template.hasPoint && !afterPoint);
        if (digit) {
            if (afterPoint && fraction == template.fraction) {
                at++;
                return;
            }
            digits.appendCodePoint(peek());
            fraction += afterPoint ? 1 : 0;
        }
        afterPoint |= taken && peek() == '.';
        boolean unsigned = sign == 0 && !digits.isEmpty();
        if (unsigned && !taken && (template.placesSign || template.has("PL")) && acceptSign("+-")) {
            return;
        }
        at++;
        if (unsigned && taken && template.anchorsSign) {
            acceptSign("+-");
        }
    }

    private boolean acceptSign(String signs) {
        boolean found = signs.indexOf(peek()) >= 0;
        sign = found ? text[at++] : sign;
        return found;
    }

    /** Passes over characters that cannot be part of a number. */
    private void skip(int most) {
        for (int i = 0; i < most && "0123456789.,+-".indexOf(peek()) < 0; i++) {
            at++;
        }
    }

    private int peek() {
        return at < text.length ? text[at] : -1;
    }
}
