package io.lakegate.worker.sql.lex;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Splits text into statements and tokens as PostgreSQL does, and also takes DuckDB's braces and digit groups. */
public final class Lexer {
    private static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`?";
    private static final String NON_SQL_OPERATOR_CHARACTERS = "~!@#%^&|`?";
    private static final String[] SINGLE_CHARACTERS =
            IntStream.range(0, 128).mapToObj(Character::toString).toArray(String[]::new);

    /** These two also hold for text that only DuckDB parses. They leave room for what a translation adds. */
    private static final int DEEPEST_BRACKETS = 2000;

    private static final int LONGEST_CHAIN = 5000;
    private static final Set<String> CHAIN_WORDS = Set.of("union", "intersect", "except", "join");

    private final String text;
    private final Quoting quoting;
    private int at;

    private Lexer(String text) {
        this.text = text;
        quoting = new Quoting(text);
    }

    /** The statements of the text, without the empty ones. A semicolon inside brackets ends nothing. */
    public static List<Source> statements(String text) {
        Lexer lexer = new Lexer(text);
        List<Source> statements = new ArrayList<>();
        List<Token> tokens = new ArrayList<>();
        int depth = 0;
        int links = 0;
        while (true) {
            Token token = lexer.next();
            depth += token.nesting();
            if (depth > DEEPEST_BRACKETS) {
                throw lexer.tooComplex("is nested more than %d brackets deep".formatted(DEEPEST_BRACKETS), token);
            }
            if (token.isWord(CHAIN_WORDS) && ++links > LONGEST_CHAIN) {
                throw lexer.tooComplex("has more than %d joins and set operations".formatted(LONGEST_CHAIN), token);
            }
            if (token.kind() != Kind.END && !(token.is(";") && depth <= 0)) {
                tokens.add(token);
                continue;
            }
            if (!tokens.isEmpty()) {
                tokens.add(new Token(Kind.END, token.start(), token.end(), ""));
                statements.add(new Source(text, tokens));
                tokens = new ArrayList<>();
            }
            if (token.kind() == Kind.END) {
                return statements;
            }
            depth = 0;
            links = 0;
        }
    }

    /** For a text that is known to be one statement or expression. */
    public static Source statement(String text) {
        return statements(text).getFirst();
    }

    /** A long list of keywords or names, with white space between them. */
    public static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }

    private SqlException tooComplex(String fault, Token token) {
        return SqlState.STATEMENT_TOO_COMPLEX.error("statement " + fault).at(text, token.start());
    }

    private Token next() {
        skipBlanks();
        Token token = at < text.length() ? read(text.charAt(at)) : new Token(Kind.END, at, at, "");
        at = token.end();
        return token;
    }

    private Token read(char first) {
        if (isWordStart(first)) {
            return prefixedOrWord(Character.toLowerCase(first));
        }
        if (isDigit(first) || (first == '.' && isDigit(charAt(at + 1)))) {
            return number();
        }
        if (OPERATOR_CHARACTERS.indexOf(first) >= 0) {
            return operator();
        }
        return switch (first) {
            case '\'' -> quoting.string(at, at);
            case '"' -> quoting.name(at, at);
            case '$' -> dollar();
            case ':' -> charAt(at + 1) == ':' || charAt(at + 1) == '=' ? span(Kind.PUNCTUATION, at + 2) : single();
            default -> single();
        };
    }

    private Token prefixedOrWord(char letter) {
        char second = charAt(at + 1);
        if (second == '\'' && "enbx".indexOf(letter) >= 0) {
            Token string = letter == 'e' ? quoting.escapeString(at) : quoting.string(at, at + 1);
            boolean bits = letter == 'b' || letter == 'x';
            return bits ? new Token(Kind.BIT_STRING, at, string.end(), letter + string.value()) : string;
        }
        if (letter == 'u' && second == '&' && (charAt(at + 2) == '\'' || charAt(at + 2) == '"')) {
            return unicode();
        }
        int end = at;
        while (isWordStart(charAt(end)) || isDigit(charAt(end)) || charAt(end) == '$') {
            end++;
        }
        return new Token(Kind.WORD, at, end, fold(text.substring(at, end)));
    }

    private Token unicode() {
        Token raw = charAt(at + 2) == '"' ? quoting.name(at, at + 2) : quoting.string(at, at + 2);
        at = raw.end();
        skipBlanks();
        if (!text.regionMatches(true, at, "uescape", 0, 7)) {
            return quoting.unescapeUnicode(raw, '\\', raw.end());
        }
        at += 7;
        skipBlanks();
        Token escape = charAt(at) == '\'' ? quoting.string(at, at) : single();
        if (escape.kind() != Kind.STRING || escape.value().length() != 1) {
            throw SqlState.SYNTAX_ERROR
                    .error("invalid Unicode escape character")
                    .at(text, at);
        }
        return quoting.unescapeUnicode(raw, escape.value().charAt(0), escape.end());
    }

    private Token dollar() {
        int end = at + 1;
        if (isDigit(charAt(end))) {
            return parameter();
        }
        while (isWordStart(charAt(end)) || isDigit(charAt(end))) {
            end++;
        }
        return charAt(end) == '$' ? quoting.dollarString(at, end + 1) : single();
    }

    /** Whoever reads the token can take its value for an int. */
    private Token parameter() {
        int first = at + 1;
        while (charAt(first) == '0' && isDigit(charAt(first + 1))) {
            first++;
        }
        int end = first;
        while (isDigit(charAt(end))) {
            end++;
        }
        String number = text.substring(first, end);
        if (number.length() > 9) {
            throw SqlState.UNDEFINED_PARAMETER
                    .error("there is no parameter $" + number)
                    .at(text, at);
        }
        return new Token(Kind.PARAMETER, at, end, number);
    }

    private Token number() {
        int end = digits(at);
        if (charAt(end) == '.' && charAt(end + 1) != '.') {
            end = digits(end + 1);
        }
        if (Character.toLowerCase(charAt(end)) == 'e') {
            int exponent = charAt(end + 1) == '+' || charAt(end + 1) == '-' ? end + 2 : end + 1;
            end = isDigit(charAt(exponent)) ? digits(exponent) : end;
        }
        if (isWordStart(charAt(end))) {
            String junk = text.substring(at, end + 1);
            throw SqlState.SYNTAX_ERROR
                    .error("trailing junk after numeric literal at or near \"" + junk + "\"")
                    .at(text, at);
        }
        return span(Kind.NUMBER, end);
    }

    private int digits(int from) {
        int end = from;
        while (isDigit(charAt(end)) || (end > from && charAt(end) == '_' && isDigit(charAt(end + 1)))) {
            end++;
        }
        return end;
    }

    private Token operator() {
        int end = at;
        boolean plainSql = true;
        while (OPERATOR_CHARACTERS.indexOf(charAt(end)) >= 0
                && !text.startsWith("--", end)
                && !text.startsWith("/*", end)) {
            plainSql &= NON_SQL_OPERATOR_CHARACTERS.indexOf(charAt(end)) < 0;
            end++;
        }
        if (end - at > 63) {
            throw SqlState.SYNTAX_ERROR.error("operator too long").at(text, at);
        }
        // So that a=-1 is a comparison with a negative number.
        while (plainSql && end > at + 1 && (charAt(end - 1) == '+' || charAt(end - 1) == '-')) {
            end--;
        }
        return span(Kind.OPERATOR, end);
    }

    private void skipBlanks() {
        while (true) {
            if (isBlank(charAt(at))) {
                at++;
            } else if (text.startsWith("--", at)) {
                at = Quoting.endOfLine(text, at);
            } else if (text.startsWith("/*", at)) {
                skipComment();
            } else {
                return;
            }
        }
    }

    private void skipComment() {
        int start = at;
        int depth = 0;
        do {
            if (at >= text.length()) {
                throw quoting.unterminated("/* comment", start);
            }
            int step = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        } while (depth > 0);
    }

    private Token single() {
        return span(Kind.PUNCTUATION, Math.min(at + 1, text.length()));
    }

    private Token span(Kind kind, int end) {
        boolean shared = end == at + 1 && text.charAt(at) < SINGLE_CHARACTERS.length;
        return new Token(kind, at, end, shared ? SINGLE_CHARACTERS[text.charAt(at)] : text.substring(at, end));
    }

    private char charAt(int index) {
        return index < text.length() ? text.charAt(index) : '\0';
    }

    /** Lower case as PostgreSQL gives it to an unquoted name: ASCII letters only. */
    public static String fold(String word) {
        char[] folded = word.toCharArray();
        for (int i = 0; i < folded.length; i++) {
            if (folded[i] >= 'A' && folded[i] <= 'Z') {
                folded[i] = (char) (folded[i] + ('a' - 'A'));
            }
        }
        return new String(folded);
    }

    static boolean isBlank(char c) {
        return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f';
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isWordStart(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c >= 0x80;
    }
}
