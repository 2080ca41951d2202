package io.lakegate.protocol.value.output;

import io.lakegate.protocol.WireBuffer;

/** Quotes a value for its place in an array or a record. The value is the buffer's content from {@code start} on. */
public final class Quoting {
    private Quoting() {}

    public static void arrayElement(WireBuffer out, int start) {
        if (spellsNull(out, start) || needsQuotes(out, start, '{', '}')) {
            quote(out, start, '\\');
        }
    }

    public static void recordField(WireBuffer out, int start) {
        if (needsQuotes(out, start, '(', ')')) {
            quote(out, start, '"');
        }
    }

    private static boolean spellsNull(WireBuffer out, int start) {
        if (out.size() - start != 4) {
            return false;
        }
        for (int i = 0; i < 4; i++) {
            if ((out.array()[start + i] | 0x20) != "null".charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private static boolean needsQuotes(WireBuffer out, int start, char open, char close) {
        byte[] text = out.array();
        for (int i = start; i < out.size(); i++) {
            byte next = text[i];
            boolean space = next == ' ' || (next >= '\t' && next <= '\r');
            if (space || next == ',' || next == '"' || next == '\\' || next == open || next == close) {
                return true;
            }
        }
        return out.size() == start;
    }

    /** Works from the end, so that the text can grow in place. */
    private static void quote(WireBuffer out, int start, char beforeQuote) {
        int end = out.size();
        int added = 2;
        for (int i = start; i < end; i++) {
            added += out.array()[i] == '"' || out.array()[i] == '\\' ? 1 : 0;
        }
        byte[] text = out.reserve(added);
        int to = end + added;
        out.resize(to);
        text[--to] = '"';
        for (int i = end - 1; i >= start; i--) {
            byte next = text[i];
            text[--to] = next;
            if (next == '"' || next == '\\') {
                text[--to] = next == '"' ? (byte) beforeQuote : next;
            }
        }
        text[start] = '"';
    }
}
