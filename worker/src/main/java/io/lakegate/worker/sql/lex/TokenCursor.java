package io.lakegate.worker.sql.lex;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A parser's place in a statement. It never moves past the END token. */
public final class TokenCursor {
    private final Source source;
    private final List<Token> tokens;
    private int index;

    public TokenCursor(Source source) {
        this(source, 0);
    }

    public TokenCursor(Source source, int index) {
        this.source = source;
        this.index = index;
        tokens = source.tokens();
    }

    /** Over the first statement of a text. */
    public static TokenCursor of(String text) {
        return new TokenCursor(Lexer.statement(text));
    }

    public Source source() {
        return source;
    }

    public int index() {
        return index;
    }

    public void moveTo(int newIndex) {
        index = newIndex;
    }

    public Token peek() {
        return tokens.get(index);
    }

    public Token peek(int ahead) {
        return tokens.get(Math.min(index + ahead, tokens.size() - 1));
    }

    public Token previous() {
        return tokens.get(index - 1);
    }

    public Token next() {
        if (atEnd()) {
            throw syntaxError();
        }
        return tokens.get(index++);
    }

    public boolean atEnd() {
        return index == tokens.size() - 1;
    }

    /** Whether these keywords, operators or punctuation marks come next, in this order. */
    public boolean at(String... sequence) {
        for (int i = 0; i < sequence.length; i++) {
            if (!peek(i).is(sequence[i])) {
                return false;
            }
        }
        return true;
    }

    public boolean atWord(Set<String> words) {
        return peek().isWord(words);
    }

    public boolean accept(String... sequence) {
        boolean found = at(sequence);
        index += found ? sequence.length : 0;
        return found;
    }

    public boolean acceptWord(Set<String> words) {
        boolean found = atWord(words);
        index += found ? 1 : 0;
        return found;
    }

    public void expect(String... sequence) {
        for (String text : sequence) {
            if (!accept(text)) {
                throw syntaxError();
            }
        }
    }

    public void expectEither(String one, String other) {
        expect(at(one) ? one : other);
    }

    /** Returns what has just been read, after passing the token that must follow it. */
    public <T> T followedBy(T read, String text) {
        expect(text);
        return read;
    }

    public Token expect(Kind kind) {
        if (peek().kind() != kind) {
            throw syntaxError();
        }
        return next();
    }

    /** Returns which of the words it was. */
    public String expectWord(Set<String> words) {
        if (!atWord(words)) {
            throw syntaxError();
        }
        return next().value();
    }

    public String string() {
        return expect(Kind.STRING).value();
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw syntaxError();
        }
    }

    public String name() {
        if (!peek().isName()) {
            throw syntaxError();
        }
        return next().value();
    }

    public List<String> qualifiedName() {
        return separated(".", this::name);
    }

    /** Names between parentheses. */
    public List<String> nameList() {
        return enclosed(this::name);
    }

    /** The same, or none if no parenthesis comes next. */
    public List<String> optionalNameList() {
        return at("(") ? nameList() : List.of();
    }

    /** One item or more between parentheses, with commas between them. */
    public <T> List<T> enclosed(Supplier<T> item) {
        expect("(");
        return followedBy(separated(",", item), ")");
    }

    public <T> List<T> separated(String separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(separator));
        return items;
    }

    /** Passes one token, or all up to the matching bracket if it opens one. */
    public void skip() {
        int depth = next().nesting();
        while (depth > 0) {
            depth += next().nesting();
        }
    }

    /** Passes what is in parentheses, if one opens here. */
    public void skipParentheses() {
        if (at("(")) {
            skip();
        }
    }

    /** Moves to the first of these words outside brackets, or to the end. True if there was one. */
    public boolean skipTo(Set<String> words) {
        while (!atEnd() && !atWord(words)) {
            skip();
        }
        return !atEnd();
    }

    public SqlException syntaxError() {
        return source.syntaxError(peek());
    }

    /** An error that points at the next token. */
    public SqlException error(SqlState state, String message) {
        return source.error(state, message, peek());
    }

    public SqlException unsupported(String what) {
        return SqlException.unsupported(what).at(source.text(), peek().start());
    }

    /** The next words, for a message. */
    public String words(int count) {
        return IntStream.range(0, count)
                .mapToObj(ahead -> peek(ahead).value().toUpperCase(Locale.ROOT))
                .collect(Collectors.joining(" "));
    }
}
