package io.lakegate.worker.sql.lex;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.worker.sql.lex.Token.Kind;
import java.util.HexFormat;

/** Reads the quoted tokens: every form of string, and quoted names. */
record Quoting(String text) {

    /** A token that begins at {@code start}, with its opening quote at {@code quote}, after any prefix. */
    Token name(int start, int quote) {
        StringBuilder value = new StringBuilder();
        int end = readQuoted(quote, value, false, "quoted identifier");
        if (value.isEmpty()) {
            throw syntaxError("zero-length delimited identifier at or near \"\"\"\"", start);
        }
        return new Token(Kind.QUOTED_NAME, start, end, value.toString());
    }

    Token string(int start, int quote) {
        StringBuilder value = new StringBuilder();
        int end = readString(quote, value, false);
        return new Token(Kind.STRING, start, end, value.toString());
    }

    Token escapeString(int start) {
        StringBuilder raw = new StringBuilder();
        int end = readString(start + 1, raw, true);
        return new Token(Kind.STRING, start, end, unescape(raw.toString(), start));
    }

    Token dollarString(int start, int body) {
        String tag = text.substring(start, body);
        int close = text.indexOf(tag, body);
        if (close < 0) {
            throw unterminated("dollar-quoted string", start);
        }
        return new Token(Kind.STRING, start, close + tag.length(), text.substring(body, close));
    }

    private int readString(int quote, StringBuilder value, boolean backslashes) {
        int end;
        int next = quote;
        do {
            end = readQuoted(next, value, backslashes, "quoted string");
            next = continuation(end);
        } while (next >= 0);
        return end;
    }

    /** Two strings are one if only blanks and line comments, with a line break among them, lie between. */
    private int continuation(int from) {
        boolean lineBreak = false;
        int at = from;
        while (at < text.length() && (Lexer.isBlank(text.charAt(at)) || text.startsWith("--", at))) {
            lineBreak |= text.charAt(at) == '\n' || text.charAt(at) == '\r';
            at = text.charAt(at) == '-' ? endOfLine(text, at) : at + 1;
        }
        return lineBreak && text.startsWith("'", at) ? at : -1;
    }

    private int readQuoted(int open, StringBuilder value, boolean backslashes, String what) {
        char quote = text.charAt(open);
        int at = open + 1;
        while (at < text.length()) {
            char c = text.charAt(at++);
            if (c == quote && (at == text.length() || text.charAt(at) != quote)) {
                return at;
            }
            value.append(c);
            if (c == quote) {
                at++;
            } else if (c == '\\' && backslashes && at < text.length()) {
                value.append(text.charAt(at++));
            }
        }
        throw unterminated(what, open);
    }

    /** Octal and hexadecimal escapes give bytes, so the value is built as UTF-8 and checked at the end. */
    private String unescape(String raw, int start) {
        WireBuffer bytes = new WireBuffer(raw.length());
        StringBuilder plain = new StringBuilder();
        int at = 0;
        while (at < raw.length()) {
            char c = raw.charAt(at++);
            if (c != '\\') {
                plain.append(c);
                continue;
            }
            char kind = raw.charAt(at);
            int radix = kind == 'x' ? 16 : 8;
            int first = kind == 'x' ? at + 1 : at;
            int end = first;
            while (end < Math.min(at + 3, raw.length()) && Character.digit(raw.charAt(end), radix) >= 0) {
                end++;
            }
            if (end > first) {
                bytes.putText(paired(plain, start)).putByte(Integer.parseInt(raw, first, end, radix));
                plain.setLength(0);
                at = end;
            } else if (kind == 'u' || kind == 'U') {
                int digits = kind == 'u' ? 4 : 8;
                plain.appendCodePoint(codePoint(raw, at + 1, digits, start, SqlState.INVALID_ESCAPE_SEQUENCE));
                at += 1 + digits;
            } else {
                int control = "bfnrt".indexOf(kind);
                plain.append(control < 0 ? kind : "\b\f\n\r\t".charAt(control));
                at++;
            }
        }
        String value = WireReader.text(bytes.putText(paired(plain, start)).view());
        if (value.indexOf('\0') >= 0) {
            throw SqlState.CHARACTER_NOT_IN_REPERTOIRE.error("invalid byte sequence for encoding \"UTF8\": 0x00");
        }
        return value;
    }

    Token unescapeUnicode(Token token, char escape, int end) {
        String raw = token.value();
        StringBuilder value = new StringBuilder();
        int at = 0;
        while (at < raw.length()) {
            char c = raw.charAt(at++);
            if (c != escape) {
                value.append(c);
            } else if (at < raw.length() && raw.charAt(at) == escape) {
                value.append(raw.charAt(at++));
            } else {
                boolean wide = raw.startsWith("+", at);
                int first = wide ? at + 1 : at;
                value.appendCodePoint(codePoint(raw, first, wide ? 6 : 4, token.start(), SqlState.SYNTAX_ERROR));
                at += wide ? 7 : 4;
            }
        }
        return new Token(token.kind(), token.start(), end, paired(value, token.start()));
    }

    private int codePoint(String raw, int from, int digits, int start, SqlState malformed) {
        if (from + digits > raw.length()
                || !raw.substring(from, from + digits).chars().allMatch(HexFormat::isHexDigit)) {
            throw malformed.error("invalid Unicode escape").at(text, start);
        }
        int codePoint = HexFormat.fromHexDigits(raw, from, from + digits);
        if (codePoint == 0 || !Character.isValidCodePoint(codePoint)) {
            throw syntaxError("invalid Unicode escape value", start);
        }
        return codePoint;
    }

    private String paired(StringBuilder value, int start) {
        if (value.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
            throw syntaxError("invalid Unicode surrogate pair", start);
        }
        return value.toString();
    }

    SqlException unterminated(String what, int start) {
        return syntaxError("unterminated %s at or near \"%s\"".formatted(what, text.substring(start)), start);
    }

    private SqlException syntaxError(String message, int index) {
        return SqlState.SYNTAX_ERROR.error(message).at(text, index);
    }

    static int endOfLine(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
            at++;
        }
        return at;
    }
}
