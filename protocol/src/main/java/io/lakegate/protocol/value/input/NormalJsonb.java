package io.lakegate.protocol.value.input;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Recognises text that is already as jsonb spells it, in one pass and with no tree. When in doubt, it says no. */
final class NormalJsonb {
    private static final int DEEPEST = 50;
    private static final int LONGEST = 1 << 20;
    private static final int LONGEST_NUMBER = 1000;
    private static final int NO = -1;

    private final String document;
    private int position;

    /** A reader of text that {@link #is} normal and has no escapes. A general parser takes longer to start than this does to finish. */
    NormalJsonb(String document) {
        this.document = document;
    }

    JsonValue read() {
        int start = position;
        switch (document.charAt(start)) {
            case '"' -> {
                return new JsonValue.Text(readString());
            }
            case '[' -> {
                List<JsonValue> elements = new ArrayList<>();
                position++;
                while (hasMore()) {
                    elements.add(read());
                }
                return new JsonValue.Elements(elements);
            }
            case '{' -> {
                Map<String, JsonValue> members = new LinkedHashMap<>();
                position++;
                while (hasMore()) {
                    String key = readString();
                    position += 2;
                    members.put(key, read());
                }
                return new JsonValue.Members(members);
            }
            default -> {
                position = value(document, start, 0);
                return document.charAt(start) == 'n'
                        ? new JsonValue.Null()
                        : new JsonValue.Literal(document.substring(start, position));
            }
        }
    }

    /** Passes over a separator, or over the end of an array or object. */
    private boolean hasMore() {
        char next = document.charAt(position);
        boolean ends = next == ']' || next == '}';
        position += ends ? 1 : next == ',' ? 2 : 0;
        return !ends;
    }

    private String readString() {
        int start = position + 1;
        position = document.indexOf('"', start) + 1;
        return document.substring(start, position - 1);
    }

    static boolean is(String text) {
        return text.length() <= LONGEST && value(text, 0, 0) == text.length();
    }

    /** Each of these gives the position after what it has read, or NO. */
    private static int value(String text, int at, int depth) {
        return switch (depth > DEEPEST ? 0 : peek(text, at)) {
            case 0 -> NO;
            case '"' -> string(text, at);
            case '{' -> peek(text, at + 1) == '}' ? at + 2 : members(text, at + 1, depth + 1);
            case '[' -> peek(text, at + 1) == ']' ? at + 2 : elements(text, at + 1, depth + 1);
            case 't' -> text.startsWith("true", at) ? at + 4 : NO;
            case 'f' -> text.startsWith("false", at) ? at + 5 : NO;
            case 'n' -> text.startsWith("null", at) ? at + 4 : NO;
            default -> number(text, at);
        };
    }

    private static int elements(String text, int from, int depth) {
        int at = value(text, from, depth);
        while (separates(text, at, ',')) {
            at = value(text, at + 2, depth);
        }
        return peek(text, at) == ']' ? at + 1 : NO;
    }

    private static int members(String text, int from, int depth) {
        int previous = NO;
        int previousLength = 0;
        for (int key = from; ; ) {
            int end = key(text, key);
            int length = end - key;
            if (!separates(text, end, ':')
                    || length < previousLength
                    || (length == previousLength && !precedes(text, previous, key, length))) {
                return NO;
            }
            int at = value(text, end + 2, depth);
            if (!separates(text, at, ',')) {
                return peek(text, at) == '}' ? at + 1 : NO;
            }
            previous = key;
            previousLength = length;
            key = at + 2;
        }
    }

    /** Only one of ASCII with no escape, whose characters are its bytes. */
    private static int key(String text, int from) {
        if (peek(text, from) != '"') {
            return NO;
        }
        for (int at = from + 1; ; at++) {
            char next = peek(text, at);
            if (next == '"') {
                return at + 1;
            }
            if (next < ' ' || next > '~' || next == '\\') {
                return NO;
            }
        }
    }

    private static boolean precedes(String text, int first, int second, int length) {
        for (int i = 0; i < length; i++) {
            if (text.charAt(first + i) != text.charAt(second + i)) {
                return text.charAt(first + i) < text.charAt(second + i);
            }
        }
        return false;
    }

    private static int string(String text, int from) {
        for (int at = from + 1; ; at++) {
            char next = peek(text, at);
            if (next == '"') {
                return at + 1;
            }
            if (next < ' ' || (next == '\\' && "\"\\bfnrt".indexOf(peek(text, ++at)) < 0)) {
                return NO;
            }
        }
    }

    private static int number(String text, int from) {
        int first = peek(text, from) == '-' ? from + 1 : from;
        int end = peek(text, first) == '0' ? first + 1 : digits(text, first);
        end = peek(text, end) == '.' ? digits(text, end + 1) : end;
        boolean mayBeMinusZero = first > from && peek(text, first) == '0' && peek(text, end - 1) == '0';
        return mayBeMinusZero || end - from > LONGEST_NUMBER ? NO : end;
    }

    private static int digits(String text, int from) {
        int at = from;
        while (peek(text, at) >= '0' && peek(text, at) <= '9') {
            at++;
        }
        return at > from ? at : NO;
    }

    private static boolean separates(String text, int at, char mark) {
        return peek(text, at) == mark && peek(text, at + 1) == ' ';
    }

    private static char peek(String text, int at) {
        return at >= 0 && at < text.length() ? text.charAt(at) : 0;
    }
}
