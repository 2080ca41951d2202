package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** PREPARE, EXECUTE and DEALLOCATE. */
final class PreparedSyntax {

    private PreparedSyntax() {}

    static Command prepare(TokenCursor in) {
        if (in.at("transaction") && in.peek(1).kind() == Token.Kind.STRING) {
            throw Commands.unsupported("two-phase commit");
        }
        String name = in.name();
        List<Argument> types = arguments(in);
        in.expect("as");
        if (!in.at("(") && !in.at("with") && !in.atWord(KindSyntax.WRITES) && !in.atWord(KindSyntax.QUERIES)) {
            throw in.syntaxError();
        }
        int start = in.index();
        in.moveTo(in.source().tokens().size() - 1);
        return new Command.Prepare(name, types, Commands.engine(in.source().slice(start, in.index())));
    }

    /** Empty unless it is EXECUTE, alone or after EXPLAIN or CREATE TABLE AS. */
    static Optional<Command> execute(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (in.accept("explain")) {
            KindSyntax.skipExplainOptions(in);
        }
        boolean creates = in.at("create") && in.skipTo(Set.of("as")) && in.accept("as");
        if (!in.accept("execute")) {
            return Optional.empty();
        }
        String before = source.text().substring(source.start(), in.previous().start());
        String name = in.name();
        int start = in.index();
        List<Argument> arguments = arguments(in);
        for (Token token : source.tokens().subList(start, in.index())) {
            if (token.is("select")) {
                throw source.error(SqlState.FEATURE_NOT_SUPPORTED, "cannot use subquery in EXECUTE parameter", token);
            }
        }
        String after = creates && in.accept("with", "no", "data") ? " WITH NO DATA" : "";
        if (creates) {
            in.accept("with", "data");
        }
        in.expectEnd();
        return Optional.of(new Command.Execute(name, arguments, before, after));
    }

    private static List<Argument> arguments(TokenCursor in) {
        if (in.at("(", ")")) {
            throw in.source().syntaxError(in.peek(1));
        }
        return in.at("(") ? Argument.list(in) : List.of();
    }

    static Command deallocate(TokenCursor in) {
        if (in.peek(1).isName()) {
            in.accept("prepare");
        }
        return new Command.Deallocate(in.accept("all") ? null : in.name());
    }
}
