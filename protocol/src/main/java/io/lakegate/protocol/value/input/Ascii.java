package io.lakegate.protocol.value.input;

/** The character classes of the C locale, which PostgreSQL's input functions use. */
final class Ascii {
    private Ascii() {}

    static boolean isSpace(int c) {
        return c == ' ' || (c >= '\t' && c <= '\r');
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    static boolean isLetter(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }

    /** The index of the first byte that is not white space. */
    static int trimStart(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && isSpace(bytes[at])) {
            at++;
        }
        return at;
    }

    /** The index after the last byte that is not white space. */
    static int trimEnd(byte[] bytes, int from, int to) {
        int at = to;
        while (at > from && isSpace(bytes[at - 1])) {
            at--;
        }
        return at;
    }

    static String trimmed(byte[] bytes, int from, int to) {
        int start = trimStart(bytes, from, to);
        return Utf8.string(bytes, start, trimEnd(bytes, start, to));
    }
}
