package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonInput;
import io.lakegate.protocol.value.input.JsonValue;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The tokens of a jsonpath, read one at a time. */
final class PathTokens {
    private static final String LETTER = "[^?%$.\\[\\]{}()|&!=<>@#,*:\\-+/\\\\\"\\s]";
    private static final String STRING = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
    private static final String NUMBER = "(?:(?:0|[1-9]\\d*+)(?:\\.\\d*+)?+|\\.\\d++)(?:[eE][-+]?\\d++)?+";
    private static final Pattern TOKEN = Pattern.compile(
            "(?:\\s++|/\\*.*?\\*/)*+(" + NUMBER + "|\\$?" + STRING + "|\\$?" + LETTER
                    + "++|&&|\\|\\||\\*\\*|[=!<>]=|<>|.|\\z)",
            Pattern.DOTALL);
    private static final Pattern WORD = Pattern.compile("(?!\\d)" + LETTER + "+");
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|u\\{(\\p{XDigit}{1,6})}|(.))|[\\x01-\\x1f]", Pattern.DOTALL);

    private final Matcher matcher;
    private String next = "";

    PathTokens(String text) {
        matcher = TOKEN.matcher(text);
        take();
    }

    /** Empty at the end. */
    String peek() {
        return next;
    }

    String take() {
        String taken = next;
        next = matcher.find() ? matcher.group(1) : "";
        return taken;
    }

    boolean accept(String token) {
        boolean found = next.equalsIgnoreCase(token);
        if (found) {
            take();
        }
        return found;
    }

    void expect(String token) {
        if (!accept(token)) {
            throw unexpected();
        }
    }

    boolean atNumber() {
        return next.matches(NUMBER);
    }

    boolean atString() {
        return next.length() > 1 && next.startsWith("\"");
    }

    boolean atVariable() {
        return next.length() > 1 && next.startsWith("$");
    }

    String word() {
        if (!WORD.matcher(next).matches()) {
            throw unexpected();
        }
        return take();
    }

    String string() {
        if (!atString()) {
            throw unexpected();
        }
        return unquoted(take());
    }

    String variable() {
        String name = take().substring(1);
        return name.startsWith("\"") ? unquoted(name) : name;
    }

    SqlException unexpected() {
        String where = next.isEmpty() ? "at end" : "at or near \"" + next + "\"";
        return SqlState.SYNTAX_ERROR.error("syntax error " + where + " of jsonpath input");
    }

    /** A path's strings have JavaScript's escapes, which are first spelled as JSON's. */
    private static String unquoted(String string) {
        String json = ESCAPE.matcher(string).replaceAll(escape -> Matcher.quoteReplacement(asJson(escape)));
        return ((JsonValue.Text) JsonInput.parse(json)).value();
    }

    private static String asJson(MatchResult escape) {
        String digits = escape.group(1) == null ? escape.group(2) : escape.group(1);
        String letter = escape.group(3) == null ? escape.group() : escape.group(3);
        if (digits == null && "bfnrtu".contains(letter)) {
            return escape.group();
        }
        int point = digits != null ? Integer.parseInt(digits, 16) : letter.equals("v") ? 11 : letter.codePointAt(0);
        if (!Character.isValidCodePoint(point)) {
            throw SqlState.SYNTAX_ERROR.error("invalid Unicode code point in jsonpath input");
        }
        return Character.isBmpCodePoint(point) ? "\\u%04x".formatted(point) : Character.toString(point);
    }
}
