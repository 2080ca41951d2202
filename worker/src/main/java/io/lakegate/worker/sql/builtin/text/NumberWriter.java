package io.lakegate.worker.sql.builtin.text;

import java.util.List;
import java.util.Locale;

/** Lays one rounded number's digits into a template. */
final class NumberWriter {
    private static final int ROMAN_WIDTH = 15;

    /** Stands in the output where the template has a place and the number has no digit left. The result ends there. */
    private static final char EXHAUSTED = 0;

    private final NumberTemplate template;
    private final StringBuilder out = new StringBuilder(32);
    private final String rounded;
    private final String digits;
    private final boolean negative;
    private final boolean compact;
    private final boolean roman;
    private final boolean hasFraction;
    private final int blanks;
    private final int lastPlace;

    /** Under FM, the index of the last digit that is not a needless zero, or of the point. Otherwise -1. */
    private final int lastNeeded;

    private boolean signWritten;
    private boolean afterDigit;
    private int place;
    private int next;

    NumberWriter(NumberTemplate template, String rounded, int fraction) {
        this.template = template;
        this.rounded = rounded;
        negative = rounded.startsWith("-");
        compact = template.compact;
        roman = template.roman;
        hasFraction = fraction > 0;
        String magnitude = rounded.substring(negative ? 1 : 0);
        int places = template.whole + template.shift;
        int whole = magnitude.contains(".") ? magnitude.indexOf('.') : magnitude.length();
        digits = whole > places ? "#".repeat(places) + "." + "#".repeat(fraction) : magnitude;
        blanks = Math.max(places - whole, 0);
        signWritten = template.placesSign || (compact && !negative && !template.showsPlus);
        lastPlace = places + fraction - 2 + (blanks > 0 || !signWritten ? 1 : 0) + (template.hasPoint ? 1 : 0);
        lastNeeded = compact && template.hasPoint && digits.contains(".") ? lastNeeded() : -1;
    }

    private int lastNeeded() {
        int last = digits.length() - 1;
        while (digits.charAt(last) == '0' && last > template.zerosEnd - blanks) {
            last--;
        }
        return last;
    }

    String write() {
        for (NumberTemplate.Item item : template.items) {
            switch (item.key()) {
                case "" -> out.append(item.written());
                case "9", "0", "." -> place(item.key().equals("0"));
                case "," -> out.append(afterDigit ? "," : blank());
                case "L" -> out.append(' ');
                case "MI" -> out.append(negative ? "-" : blank());
                case "PL" -> out.append(negative ? blank() : "+");
                case "SG" -> out.append(sign());
                case "RN" -> out.append(inCaseOf(item, roman()));
                case "TH" -> out.append(inCaseOf(item, ordinal()));
                default -> {}
            }
        }
        int end = out.indexOf("" + EXHAUSTED);
        return end < 0 ? out.toString() : out.substring(0, end);
    }

    private void place(boolean forced) {
        if (roman) {
            return;
        }
        boolean leadingZero = template.firstZero >= 0 && template.firstZero <= place;
        boolean loneZero = template.firstZero < 0 && next == 0 && digits.startsWith("0") && hasFraction;
        boolean endsAtPoint = lastNeeded >= 0 && digits.charAt(lastNeeded) == '.';
        if (!signWritten && (place >= blanks || leadingZero) && (!loneZero || endsAtPoint)) {
            leadingSign();
        }
        afterDigit = false;
        if (place < blanks) {
            out.append(leadingZero ? "0" : blank());
            afterDigit = leadingZero;
        } else {
            char digit = next < digits.length() ? digits.charAt(next) : EXHAUSTED;
            if (loneZero) {
                out.append(endsAtPoint ? "0" : blank());
            } else if (lastNeeded < 0 || next <= lastNeeded || forced) {
                out.append(digit);
                afterDigit = digit != '.';
            }
            next = Math.min(next + 1, digits.length());
        }
        if (place == lastPlace && next != lastNeeded) {
            trailingSign();
        }
        place++;
    }

    private void leadingSign() {
        if (template.anchorsSign) {
            signWritten = template.signLeads();
            out.append(signWritten ? sign() : "");
        } else {
            out.append(negative ? (template.brackets ? "<" : "-") : blank());
            signWritten = true;
        }
    }

    private void trailingSign() {
        if (template.brackets && signWritten) {
            out.append(negative ? ">" : blank());
        } else if (template.anchorsSign && !template.signLeads()) {
            out.append(sign());
        }
    }

    private String sign() {
        return negative ? "-" : "+";
    }

    private String blank() {
        return compact ? "" : " ";
    }

    private static String inCaseOf(NumberTemplate.Item item, String text) {
        return item.written().equals(item.key()) ? text : text.toLowerCase(Locale.ROOT);
    }

    private String roman() {
        int value = rounded.matches("\\d{1,4}") ? Integer.parseInt(rounded) : 0;
        if (value < 1 || value > 3999) {
            return "#".repeat(ROMAN_WIDTH);
        }
        List<String> symbols = List.of("M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I");
        int[] values = {1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1};
        StringBuilder numeral = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            numeral.repeat(symbols.get(i), value / values[i]);
            value %= values[i];
        }
        return blank().repeat(ROMAN_WIDTH - numeral.length()) + numeral;
    }

    private String ordinal() {
        return negative || template.has("RN", ".") || digits.startsWith("#") ? "" : NumberFormats.ordinalSuffix(digits);
    }
}
