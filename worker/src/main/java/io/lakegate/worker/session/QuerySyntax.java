package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.gate.StatementGate;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.syntax.Parsing;
import java.util.List;

/** PostgreSQL parses all the statements of a Query before it runs the first, so a syntax error leaves nothing done. */
record QuerySyntax(StatementGate gate) {
    /** The first statement needs no look ahead. In DuckDB's dialect, only verbs and the session's commands are checked. */
    void check(List<Source> statements, boolean postgresDialect) {
        boolean parses = postgresDialect;
        for (int i = 1; i < statements.size(); i++) {
            parses = parses && !mayChangeDialect(statements.get(i - 1));
            Source statement = statements.get(i);
            try {
                check(statement, parses);
            } catch (SqlException e) {
                // Any other error waits for its statement's turn.
                if (e.state() == SqlState.SYNTAX_ERROR) {
                    // As for a statement by itself, the gate's refusal comes first.
                    gate.admit(Commands.parse(statement));
                    throw e;
                }
                // To PostgreSQL, EXPLAIN of such a statement is a syntax error.
                if (e.state() == SqlState.INSUFFICIENT_PRIVILEGE
                        && statement.tokens().getFirst().is("explain")) {
                    throw e;
                }
            }
        }
    }

    private static boolean mayChangeDialect(Source statement) {
        List<Token> tokens = statement.tokens();
        Token verb = tokens.getFirst();
        return (verb.is("set") || verb.is("reset") || tokens.stream().anyMatch(token -> token.is("set_config")))
                && tokens.stream().anyMatch(token -> Lexer.fold(token.value()).endsWith("dialect"));
    }

    private static void check(Source statement, boolean parses) {
        // To PostgreSQL's parser the body of a DO is only a string.
        if (statement.tokens().getFirst().is("do")) {
            return;
        }
        Command.Engine sql = switch (Commands.parse(statement)) {
            case Command.Engine engine -> engine;
            case Command.Prepare prepare -> prepare.statement();
            case Command.Declare declare -> declare.query();
            case Command.CopyOut copy -> copy.query();
            case Command.CopyToFile copy -> copy.query();
            default -> null;
        };
        if (sql != null) {
            Source source = sql.source();
            StatementGate.checkKind(source);
            if (parses) {
                Parsing.checkSyntax(source.slice(
                        StatementHead.of(source).start(), source.tokens().size() - 1));
            }
        }
    }
}
