package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** LOCK TABLE, and the locking clauses of a query. */
public final class LockSyntax {
    private static final List<String> TABLE_MODES = List.of(
            "access share",
            "row share",
            "row exclusive",
            "share update exclusive",
            "share row exclusive",
            "share",
            "exclusive",
            "access exclusive");
    private static final List<String> ROW_MODES = List.of("update", "no key update", "share", "key share");

    private LockSyntax() {}

    static Command lock(TokenCursor in) {
        in.accept("table");
        List<List<String>> tables = in.separated(",", () -> {
            in.accept("only");
            List<String> name = in.qualifiedName();
            in.accept("*");
            return name;
        });
        String mode = "ACCESS EXCLUSIVE";
        if (in.accept("in")) {
            mode = accept(in, TABLE_MODES).orElseThrow(in::syntaxError);
            in.expect("mode");
        }
        in.accept("nowait");
        return new Command.Lock(tables, mode);
    }

    /** The first locking clause anywhere in the statement, such as FOR UPDATE. */
    public static Optional<StatementKind> rowLock(Source source) {
        TokenCursor in = new TokenCursor(source);
        while (!in.atEnd()) {
            Optional<String> mode = in.next().is("for") ? accept(in, ROW_MODES) : Optional.empty();
            if (mode.isPresent()) {
                return StatementKind.named("select for " + Lexer.fold(mode.get()));
            }
        }
        return Optional.empty();
    }

    private static Optional<String> accept(TokenCursor in, List<String> modes) {
        return modes.stream()
                .filter(mode -> in.accept(mode.split(" ", -1)))
                .findFirst()
                .map(mode -> mode.toUpperCase(Locale.ROOT));
    }
}
