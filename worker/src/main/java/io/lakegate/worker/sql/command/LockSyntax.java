package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Locale;

/** LOCK TABLE, after its first word. */
final class LockSyntax {
    private static final List<String> MODES = List.of(
            "access share",
            "row share",
            "row exclusive",
            "share update exclusive",
            "share row exclusive",
            "share",
            "exclusive",
            "access exclusive");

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
            mode = Commands.acceptPhrase(in, MODES).orElseThrow(in::syntaxError).toUpperCase(Locale.ROOT);
            in.expect("mode");
        }
        in.accept("nowait");
        return new Command.Lock(tables, mode);
    }
}
