package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** BEGIN, COMMIT, ROLLBACK, LOCK and transaction modes. Each method starts after the statement's first word. */
final class TransactionSyntax {
    private static final Set<String> NOISE = Set.of("work", "transaction");
    private static final List<String> LEVELS =
            List.of("serializable", "repeatable read", "read committed", "read uncommitted");

    private static final List<String> LOCK_MODES = List.of(
            "access share",
            "row share",
            "row exclusive",
            "share update exclusive",
            "share row exclusive",
            "share",
            "exclusive",
            "access exclusive");

    private TransactionSyntax() {}

    static Command begin(TokenCursor in) {
        boolean start = in.previous().is("start");
        if (start) {
            in.expect("transaction");
        } else {
            in.acceptWord(NOISE);
        }
        return new Command.Begin(start ? "START TRANSACTION" : "BEGIN", in.atEnd() ? Map.of() : modes(in));
    }

    static Command end(TokenCursor in) {
        boolean commit = in.previous().is("commit") || in.previous().is("end");
        in.acceptWord(NOISE);
        if (in.at("prepared")) {
            throw Commands.unsupported("two-phase commit");
        }
        if (in.source().tokens().getFirst().is("rollback") && in.accept("to")) {
            return new Command.RollbackTo(savepoint(in));
        }
        boolean chain = !in.accept("and", "no", "chain") && in.accept("and", "chain");
        return commit ? new Command.Commit(chain) : new Command.Rollback(chain);
    }

    /** A savepoint may itself be named savepoint. */
    static String savepoint(TokenCursor in) {
        if (in.peek(1).isName()) {
            in.accept("savepoint");
        }
        return in.name();
    }

    static Command lock(TokenCursor in) {
        in.accept("table");
        List<List<String>> tables = in.separated(",", () -> {
            in.accept("only");
            List<String> name = in.qualifiedName();
            in.accept("*");
            return name;
        });
        String mode = "access exclusive";
        if (in.accept("in")) {
            mode = Commands.acceptPhrase(in, LOCK_MODES).orElseThrow(in::syntaxError);
            in.expect("mode");
        }
        return new Command.Lock(tables, mode.toUpperCase(Locale.ROOT).replace(' ', '_'), !in.accept("nowait"));
    }

    /** After SET CONSTRAINTS. */
    static Command constraints(TokenCursor in) {
        List<List<String>> names = in.accept("all") ? List.of() : in.separated(",", in::qualifiedName);
        boolean deferred = in.accept("deferred");
        if (!deferred) {
            in.expect("immediate");
        }
        return new Command.SetConstraints(names, deferred);
    }

    static Map<String, String> modes(TokenCursor in) {
        Map<String, String> modes = new LinkedHashMap<>();
        do {
            if (in.accept("isolation", "level")) {
                modes.put(
                        "transaction_isolation",
                        Commands.acceptPhrase(in, LEVELS).orElseThrow(in::syntaxError));
            } else if (in.accept("read", "only") || in.accept("read", "write")) {
                modes.put("transaction_read_only", in.previous().is("only") ? "on" : "off");
            } else {
                modes.put("transaction_deferrable", in.accept("not") ? "off" : "on");
                in.expect("deferrable");
            }
        } while (in.accept(",") || !in.atEnd());
        return modes;
    }
}
