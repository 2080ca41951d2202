package io.lakegate.worker.sql.builtin.text.regex;

import io.lakegate.protocol.SqlState;

/**
 * The options that a function's flags or a pattern's own prefix give.
 *
 * @param stopsAtNewline whether a dot and a negated bracket leave a newline out
 * @param anchorsAtNewline whether ^ and $ match beside a newline
 */
public record RegexFlags(
        boolean global,
        boolean ignoresCase,
        boolean stopsAtNewline,
        boolean anchorsAtNewline,
        boolean expanded,
        boolean literal) {
    public static final RegexFlags NONE = new RegexFlags(false, false, false, false, false, false);

    /** Later letters win. */
    public RegexFlags with(String letters) {
        RegexFlags flags = this;
        for (int letter : letters.codePoints().toArray()) {
            flags = flags.with(letter);
        }
        return flags;
    }

    private RegexFlags with(int letter) {
        if (letter == 'b' || letter == 'e') {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "regular expression option \"%c\" is not supported; write an advanced expression", letter);
        }
        if ("gicnmpwsxtq".indexOf(letter) < 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("invalid regular expression option: \"%c\"", letter);
        }
        return new RegexFlags(
                global || letter == 'g',
                switched(ignoresCase, letter, "i", "c"),
                switched(stopsAtNewline, letter, "nmp", "ws"),
                switched(anchorsAtNewline, letter, "nmw", "ps"),
                switched(expanded, letter, "x", "t"),
                literal || letter == 'q');
    }

    private static boolean switched(boolean before, int letter, String on, String off) {
        return on.indexOf(letter) >= 0 || (before && off.indexOf(letter) < 0);
    }
}
