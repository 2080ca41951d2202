package io.lakegate.worker.sql.gate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.util.ArrayList;
import java.util.List;

/** Follows a statement's uses into the constant arguments of query() and its like. */
final class Reach {
    private static final int MAX_DEPTH = 16;

    private Reach() {}

    static List<Use> of(Source source) {
        return from(Uses.in(source), 0);
    }

    static List<Use> from(List<Use> uses, int depth) {
        List<Use> all = new ArrayList<>(uses);
        for (Use use : uses) {
            GuardedArgument.of(use)
                    .ifPresent(argument -> argument.constants()
                            .orElse(List.of())
                            .forEach(value -> all.addAll(ofValue(argument.meaning(), value, depth + 1))));
        }
        return all;
    }

    static List<Use> ofValue(GuardedArgument.Meaning meaning, String value, int depth) {
        return switch (meaning) {
            case FILE, ADDED_FILE, MESSAGE -> List.of();
            case TABLE -> List.of(Uses.named(value));
            case QUERY -> ofQuery(value, depth);
        };
    }

    static List<Use> ofQuery(String text, int depth) {
        if (depth > MAX_DEPTH) {
            throw SqlState.STATEMENT_TOO_COMPLEX.error("query() is nested more than %d deep", MAX_DEPTH);
        }
        List<Use> all = new ArrayList<>();
        for (Source source : statements(text)) {
            SandboxRules.checkTokens(source);
            all.addAll(from(Uses.in(source), depth));
        }
        return all;
    }

    /** An error's position would not be one in the client's text. */
    private static List<Source> statements(String text) {
        try {
            return Lexer.statements(text);
        } catch (SqlException e) {
            throw new SqlException(e.state(), e.getMessage(), e);
        }
    }
}
