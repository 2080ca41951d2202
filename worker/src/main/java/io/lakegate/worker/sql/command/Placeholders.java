package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;

/** The $n of a statement. */
public final class Placeholders {
    private static final int LIMIT = 65_535;

    private final Source source;
    private final List<Token> tokens;
    private final int highest;

    public Placeholders(Source source) {
        this.source = source;
        tokens = source.tokens().stream()
                .filter(token -> token.kind() == Token.Kind.PARAMETER)
                .toList();
        highest = tokens.stream().mapToInt(this::number).max().orElse(0);
    }

    public int highest() {
        return highest;
    }

    /** For a statement that comes without a way to give values. */
    public void requireNone() {
        if (!tokens.isEmpty()) {
            throw undefined(tokens.getFirst());
        }
    }

    private int number(Token token) {
        int number = Integer.parseInt(token.value());
        if (number < 1 || number > LIMIT) {
            throw undefined(token);
        }
        return number;
    }

    private RuntimeException undefined(Token token) {
        return source.error(SqlState.UNDEFINED_PARAMETER, "there is no parameter $" + token.value(), token);
    }
}
