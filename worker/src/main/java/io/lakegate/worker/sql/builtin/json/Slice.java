package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One value within a document's text, without the space round it. Finding a part skips over the others and builds no
 * tree, so it is quick, and the part keeps its spelling as json must. DuckDB has checked the text already.
 */
record Slice(String document, int start, int end) {
    record Member(Slice key, Slice value) {}

    static Slice of(String document) {
        int start = skipSpace(document, 0);
        int end = document.stripTrailing().length();
        if (start >= end) {
            throw malformed();
        }
        return new Slice(document, start, end);
    }

    Kind kind() {
        return Kind.startingWith(document.charAt(start));
    }

    String spelling() {
        return document.substring(start, end);
    }

    String normalised() {
        return JsonInput.normalised(spelling());
    }

    /** A string's characters. */
    String string() {
        String inner = document.substring(start + 1, end - 1);
        return inner.indexOf('\\') < 0 ? inner : ((JsonValue.Text) JsonInput.parse(spelling())).value();
    }

    List<Slice> elements() {
        List<Slice> parts = new ArrayList<>();
        int at = skipSpace(document, start + 1);
        while (at < end - 1) {
            int after = endOfValue(at);
            parts.add(new Slice(document, at, after));
            at = skipSpace(document, skipSpace(document, after) + 1);
        }
        return parts;
    }

    /** In the order written, with every repeat of a key. */
    List<Member> members() {
        List<Slice> parts = elements();
        List<Member> members = new ArrayList<>();
        for (int i = 1; i < parts.size(); i += 2) {
            members.add(new Member(parts.get(i - 1), parts.get(i)));
        }
        return members;
    }

    /** The last of a repeated key counts. */
    @Nullable
    Slice member(String key) {
        Slice found = null;
        int at = document.charAt(start) == '{' ? skipSpace(document, start + 1) : end;
        while (at < end - 1) {
            int afterKey = endOfValue(at);
            int from = skipSpace(document, skipSpace(document, afterKey) + 1);
            int after = endOfValue(from);
            if (spells(at, afterKey, key)) {
                found = new Slice(document, from, after);
                if (document.indexOf(key, after, end) < 0 && document.indexOf('\\', after, end) < 0) {
                    break;
                }
            }
            at = skipSpace(document, skipSpace(document, after) + 1);
        }
        return found;
    }

    /** An escape makes a string's spelling longer than the string. */
    private boolean spells(int from, int to, String text) {
        int length = to - from - 2;
        if (length < text.length()) {
            return false;
        }
        return document.indexOf('\\', from, to) < 0
                ? length == text.length() && document.startsWith(text, from + 1)
                : new Slice(document, from, to).string().equals(text);
    }

    /** A negative index counts from the end. */
    @Nullable
    Slice element(int index) {
        List<Slice> elements = kind() == Kind.ARRAY ? elements() : List.of();
        int place = index < 0 ? index + elements.size() : index;
        return place >= 0 && place < elements.size() ? elements.get(place) : null;
    }

    private int endOfValue(int from) {
        if (from < end && document.charAt(from) == '"') {
            return Math.min(closingQuote(from) + 1, end);
        }
        int depth = 0;
        for (int at = from; at < end; at++) {
            switch (document.charAt(at)) {
                case '"' -> at = closingQuote(at);
                case '[', '{' -> depth++;
                case ']', '}' -> {
                    if (--depth < 0 && at > from) {
                        return at;
                    }
                }
                case ',', ':', ' ', '\t', '\r', '\n' -> {
                    if (depth == 0) {
                        return at;
                    }
                }
                default -> {}
            }
        }
        throw malformed();
    }

    private int closingQuote(int opening) {
        int at = opening + 1;
        while (at < end && document.charAt(at) != '"') {
            at += document.charAt(at) == '\\' ? 2 : 1;
        }
        return at;
    }

    private static int skipSpace(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) <= ' ') {
            at++;
        }
        return at;
    }

    private static SqlException malformed() {
        return SqlState.INVALID_TEXT_REPRESENTATION.error("invalid input syntax for type json");
    }
}
