package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A template of to_char or to_number for numbers, read and checked. Signs and separators are the C locale's. */
final class NumberTemplate {
    private static final Pattern TOKEN = Pattern.compile(
            "(EEEE|FM|MI|PL|PR|RN|SG|SP|TH|eeee|fm|mi|pl|pr|rn|sg|sp|th|[,.09BCDGLSVbcdglsv])"
                    + "|\"((?:[^\"\\\\]++|\\\\.?)*+)\"?|(?:\\\\(?=\"))?(.)",
            Pattern.DOTALL);

    private static final int MAX_LENGTH = 10_000;
    private static final String EEEE_ALONE = "\"EEEE\" is incompatible with other formats";

    /** A pattern, in capitals and with G and D as the marks that they stand for, or else an empty key and plain text. */
    record Item(String key, String written) {}

    final List<Item> items = new ArrayList<>();

    /** Places before the point, places after it, and places after V. */
    int whole;

    int fraction;
    int shift;

    /** The first place that shows a leading zero, or -1, and the count of places up to the last 0. */
    int firstZero = -1;

    int zerosEnd;

    /** Whether it has FM, RN, EEEE, a point, S, PR, MI or SG, and S or PL. Each row asks. */
    final boolean compact;

    final boolean roman;
    final boolean scientific;
    final boolean hasPoint;
    final boolean anchorsSign;
    final boolean brackets;
    final boolean placesSign;
    final boolean showsPlus;

    /** Whether it has only what {@link NumberMasks} can write. */
    final boolean hasMasks;

    private final Set<String> seen = new HashSet<>();
    private int placesBeforeSign = -1;

    NumberTemplate(String template) {
        if (template.length() > MAX_LENGTH) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
                    "a number's template may have at most %d characters", MAX_LENGTH);
        }
        Matcher token = TOKEN.matcher(template);
        while (token.find()) {
            if (token.group(1) != null) {
                String upper = token.group(1).toUpperCase(Locale.ROOT);
                add(new Item(upper.equals("G") ? "," : upper.equals("D") ? "." : upper, token.group(1)));
            } else {
                String quoted = token.group(2);
                items.add(new Item("", quoted == null ? token.group(3) : quoted.replaceAll("(?s)\\\\(.)", "$1")));
            }
        }
        compact = has("FM");
        roman = has("RN");
        scientific = has("EEEE");
        hasPoint = has(".");
        anchorsSign = has("S");
        brackets = has("PR");
        placesSign = has("MI", "SG");
        showsPlus = has("S", "PL");
        hasMasks = !has("RN", "EEEE", "TH", "V");
    }

    boolean has(String key) {
        return seen.contains(key);
    }

    boolean has(String... keys) {
        for (String key : keys) {
            if (seen.contains(key)) {
                return true;
            }
        }
        return false;
    }

    /** Whether S stands before some digit of the whole part. */
    boolean signLeads() {
        return placesBeforeSign >= 0 && placesBeforeSign != whole;
    }

    private void add(Item item) {
        String key = item.key();
        refuse("\"EEEE\" must be the last pattern used", "EEEE");
        switch (key) {
            case "9", "0" -> place(key);
            case "." -> {
                refuse("multiple decimal points", ".");
                refuse("cannot use \"V\" and decimal point together", "V");
            }
            case "V" -> refuse("cannot use \"V\" and decimal point together", ".");
            case "S" -> {
                refuse("cannot use \"S\" twice", "S");
                refuse("cannot use \"S\" and \"PL\"/\"MI\"/\"SG\"/\"PR\" together", "PL", "MI", "SG", "PR");
                placesBeforeSign = has(".") ? -1 : whole;
            }
            case "MI", "PL", "SG" -> refuse("cannot use \"S\" and \"%s\" together".formatted(key), "S");
            case "PR" -> refuse("cannot use \"PR\" and \"S\"/\"PL\"/\"MI\"/\"SG\" together", "S", "PL", "MI", "SG");
            case "EEEE" -> refuse(EEEE_ALONE, "B", "FM", "S", "PR", "MI", "PL", "SG", "RN", "V");
            default -> {}
        }
        seen.add(key);
        items.add(item);
    }

    private void place(String key) {
        refuse("\"%s\" must be ahead of \"PR\"".formatted(key), "PR");
        boolean zero = key.equals("0");
        if (!zero && has("V")) {
            shift++;
        } else if (has(".")) {
            fraction++;
        } else {
            firstZero = zero && firstZero < 0 ? whole : firstZero;
            whole++;
        }
        zerosEnd = zero ? whole + fraction : zerosEnd;
    }

    private void refuse(String message, String... earlier) {
        if (has(earlier)) {
            throw SqlState.SYNTAX_ERROR.error(message);
        }
    }
}
