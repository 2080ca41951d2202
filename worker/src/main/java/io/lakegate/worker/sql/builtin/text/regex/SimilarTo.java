package io.lakegate.worker.sql.builtin.text.regex;

import io.lakegate.protocol.SqlState;

/** Turns a pattern of SIMILAR TO into a regular expression. */
public final class SimilarTo {
    private SimilarTo() {}

    /** The character that an ESCAPE clause names, or -1 if it is empty. */
    public static int escapeCharacter(String escape) {
        if (escape.codePointCount(0, escape.length()) > 1) {
            throw SqlState.INVALID_ESCAPE_SEQUENCE.error("invalid escape string: it must be empty or one character");
        }
        return escape.isEmpty() ? -1 : escape.codePointAt(0);
    }

    /** What lies between two escaped double quotes becomes the only group. */
    public static String toRegex(String pattern, String escape) {
        int mark = escapeCharacter(escape);
        StringBuilder out = new StringBuilder("^(?:");
        boolean escaped = false;
        int quotes = 0;
        int brackets = 0;
        int firstMember = 0;
        for (int letter : pattern.codePoints().toArray()) {
            if (escaped && letter == '"' && brackets == 0) {
                out.append(separator(quotes++));
            } else if (escaped) {
                out.append('\\').appendCodePoint(letter);
            } else if (letter != mark && brackets == 0) {
                out.append(outsideBrackets(letter));
                brackets = letter == '[' ? 1 : 0;
                firstMember = out.length();
            } else if (letter != mark) {
                boolean first = out.length() == firstMember;
                firstMember += first && letter == '^' && out.charAt(firstMember - 1) == '[' ? 1 : 0;
                brackets += letter == '[' ? 1 : 0;
                brackets -= letter == ']' && !first ? 1 : 0;
                out.append(letter == '\\' ? "\\" : "").appendCodePoint(letter);
            }
            escaped = !escaped && letter == mark;
        }
        return out.append(")$").toString();
    }

    private static String separator(int before) {
        if (before > 1) {
            throw SqlState.INVALID_USE_OF_ESCAPE_CHARACTER.error(
                    "SQL regular expression may not contain more than two escape-double-quote separators");
        }
        return before == 0 ? "){1,1}?(" : "){1,1}(?:";
    }

    private static String outsideBrackets(int letter) {
        return switch (letter) {
            case '%' -> ".*";
            case '_' -> ".";
            case '(' -> "(?:";
            case '\\', '.', '^', '$' -> "\\" + Character.toString(letter);
            default -> Character.toString(letter);
        };
    }
}
