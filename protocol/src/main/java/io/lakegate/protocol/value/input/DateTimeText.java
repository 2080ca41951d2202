package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;

/** The text of a date, time or interval: its division into tokens, and the errors that quote it. */
final class DateTimeText {
    private static final int MAX_TOKENS = 25;
    private static final int MAX_TOKEN_LENGTH = 128;

    enum Shape {
        /** Digits, maybe with one point. */
        NUMBER,
        /** Digits with a colon. */
        CLOCK,
        /** Parts joined by a hyphen, slash or point: a date, or a zone such as europe/paris. */
        JOINED,
        /** Digits after a sign. */
        SIGNED,
        /** Letters, maybe after a sign. */
        WORD
    }

    record Token(Shape shape, String text) {}

    private final String original;
    private final String text;
    private final String typeName;
    private int at;

    DateTimeText(String original, String typeName) {
        this.original = original;
        this.typeName = typeName;
        text = original.toLowerCase(Locale.ROOT);
    }

    String original() {
        return original;
    }

    List<Token> tokens() {
        List<Token> tokens = new ArrayList<>();
        while (at < text.length()) {
            int c = peek();
            if (Ascii.isDigit(c) || c == '.') {
                tokens.add(numeric());
            } else if (Ascii.isLetter(c)) {
                tokens.add(word());
            } else if (c == '+' || c == '-') {
                tokens.add(signed());
            } else if (Ascii.isSpace(c) || (c > ' ' && c < 0x7f)) {
                at++;
                continue;
            } else {
                throw badFormat();
            }
            if (tokens.size() > MAX_TOKENS || tokens.getLast().text().length() > MAX_TOKEN_LENGTH) {
                throw badFormat();
            }
        }
        return tokens;
    }

    private Token numeric() {
        int start = at;
        skip(Ascii::isDigit);
        int joint = peek();
        Shape shape = Shape.NUMBER;
        if (at == start) {
            at++;
            skip(Ascii::isDigit);
        } else if (joint == ':') {
            shape = Shape.CLOCK;
            skip(c -> Ascii.isDigit(c) || c == ':' || c == '.');
        } else if (joint == '-' || joint == '/' || joint == '.') {
            at++;
            shape = Shape.JOINED;
            if (!Ascii.isDigit(peek())) {
                skip(c -> Ascii.isDigit(c) || Ascii.isLetter(c) || c == joint);
            } else {
                skip(Ascii::isDigit);
                if (peek() == joint) {
                    skip(c -> Ascii.isDigit(c) || c == joint);
                } else if (joint == '.') {
                    shape = Shape.NUMBER;
                }
            }
        }
        return new Token(shape, text.substring(start, at));
    }

    private Token word() {
        int start = at;
        skip(Ascii::isLetter);
        int next = peek();
        boolean joined = next == '-'
                || next == '/'
                || next == '.'
                || ((next == '+' || Ascii.isDigit(next)) && !DateWords.isKeyword(text.substring(start, at)));
        if (joined) {
            skip(c -> Ascii.isDigit(c) || Ascii.isLetter(c) || "+-/_.:".indexOf(c) >= 0);
        }
        return new Token(joined ? Shape.JOINED : Shape.WORD, text.substring(start, at));
    }

    private Token signed() {
        char sign = text.charAt(at++);
        skip(Ascii::isSpace);
        int start = at;
        boolean digits = Ascii.isDigit(peek());
        skip(digits ? c -> Ascii.isDigit(c) || c == ':' || c == '.' || c == '-' : Ascii::isLetter);
        if (at == start) {
            throw badFormat();
        }
        return new Token(digits ? Shape.SIGNED : Shape.WORD, sign + text.substring(start, at));
    }

    private int peek() {
        return at < text.length() ? text.charAt(at) : 0;
    }

    private void skip(IntPredicate wanted) {
        while (at < text.length() && wanted.test(text.charAt(at))) {
            at++;
        }
    }

    /** The value of nothing but digits. */
    long number(String digits, long max) {
        if (digits.isEmpty() || !digits.chars().allMatch(Ascii::isDigit)) {
            throw badFormat();
        }
        try {
            long value = Long.parseLong(digits);
            if (value <= max) {
                return value;
            }
        } catch (NumberFormatException _) {
            throw fieldOverflow();
        }
        throw fieldOverflow();
    }

    /** The value of the digits from the point on, or zero if there is no point. */
    double fraction(String number) {
        int point = number.indexOf('.');
        if (point < 0) {
            return 0;
        }
        if (!number.chars().skip(point + 1L).allMatch(Ascii::isDigit)) {
            throw badFormat();
        }
        return Double.parseDouble("0" + number.substring(point));
    }

    static String beforePoint(String number) {
        int point = number.indexOf('.');
        return point < 0 ? number : number.substring(0, point);
    }

    long fractionMicros(String number) {
        return (long) Math.rint(fraction(number) * Calendar.SECOND);
    }

    /** Hours and minutes, with or without seconds; or else minutes and seconds, if these have a fraction. */
    long clock(String clock) {
        String[] parts = beforePoint(clock).split(":", -1);
        if (parts.length < 2 || parts.length > 3) {
            throw badFormat();
        }
        int minuteIndex = parts.length == 2 && clock.contains(".") ? 0 : 1;
        long hours = minuteIndex == 0 ? 0 : number(parts[0], Long.MAX_VALUE / Calendar.HOUR);
        long minutes = number("0" + parts[minuteIndex], 59);
        long seconds = minuteIndex + 1 < parts.length ? number("0" + parts[minuteIndex + 1], 60) : 0;
        long micros =
                hours * Calendar.HOUR + minutes * Calendar.MINUTE + seconds * Calendar.SECOND + fractionMicros(clock);
        if (micros < 0) {
            throw fieldOverflow();
        }
        return micros;
    }

    SqlException badFormat() {
        return error(SqlState.INVALID_DATETIME_FORMAT, "invalid input syntax for type " + typeName);
    }

    SqlException fieldOverflow() {
        return typeName.equals("interval")
                ? error(SqlState.INTERVAL_FIELD_OVERFLOW, "interval field value out of range")
                : error(SqlState.DATETIME_FIELD_OVERFLOW, "date/time field value out of range");
    }

    SqlException error(SqlState state, String problem) {
        return new SqlException(state, "%s: \"%s\"".formatted(problem, original));
    }
}
