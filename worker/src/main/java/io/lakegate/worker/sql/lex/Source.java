package io.lakegate.worker.sql.lex;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.List;

/**
 * One statement of a client's message.
 *
 * @param text the whole message, to which tokens and error positions refer
 * @param tokens at least one token, and then END
 */
public record Source(String text, List<Token> tokens) {
    public int start() {
        return tokens.getFirst().start();
    }

    public int end() {
        return tokens.get(tokens.size() - 2).end();
    }

    /** Without the other statements that came in the same text. */
    public String statementText() {
        return text.substring(start(), end());
    }

    /** Its own part of the text. */
    public String written() {
        return text.substring(start(), end());
    }

    public String textOf(Token token) {
        return text.substring(token.start(), token.end());
    }

    /** N'..' is no untyped literal but a char, whose trailing spaces do not count. */
    public boolean isNational(Token token) {
        return token.kind() == Token.Kind.STRING && Character.toLowerCase(text.charAt(token.start())) == 'n';
    }

    /** The tokens from one index up to another, as a statement of their own. */
    public Source slice(int from, int to) {
        List<Token> part = new ArrayList<>(tokens.subList(from, to));
        part.add(
                new Token(Token.Kind.END, tokens.get(to).start(), tokens.get(to).end(), ""));
        return new Source(text, part);
    }

    public SqlException error(SqlState state, String message, Token token) {
        return state.error(message).at(text, token.start());
    }

    public SqlException syntaxError(Token token) {
        String place = token.start() == token.end() ? "at end of input" : "at or near \"" + textOf(token) + "\"";
        return error(SqlState.SYNTAX_ERROR, "syntax error " + place, token);
    }
}
