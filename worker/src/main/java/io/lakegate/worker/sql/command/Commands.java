package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.plpgsql.PlpgsqlParser;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Sorts a statement by its first words. */
public final class Commands {
    private static final Set<String> DUCKDB_LISTINGS = Set.of("tables", "databases", "schemas");

    private Commands() {}

    public static Command parse(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (in.peek().kind() != Token.Kind.WORD || isDuckDbForm(in)) {
            return engine(source);
        }
        Optional<Command> execute = PreparedSyntax.execute(source);
        if (execute.isPresent()) {
            return execute.get();
        }
        String verb = in.next().value();
        Command command = switch (verb) {
            case "begin", "start" -> TransactionSyntax.begin(in);
            case "commit", "end", "rollback", "abort" -> TransactionSyntax.end(in);
            case "set" -> SettingSyntax.set(in);
            case "reset" -> SettingSyntax.reset(in);
            case "show" -> new Command.Show(in.accept("all") ? null : SettingSyntax.name(in));
            case "copy" -> CopySyntax.parse(in);
            case "call" ->
                in.accept("lakegate", ".") && isOwnProcedure(in)
                        ? new Command.Call(in.name(), Argument.list(in))
                        : engine(source);
            case "deallocate" -> PreparedSyntax.deallocate(in);
            case "prepare" -> PreparedSyntax.prepare(in);
            case "savepoint" -> new Command.Savepoint(in.name());
            case "release" -> new Command.Release(TransactionSyntax.savepoint(in));
            case "lock" -> TransactionSyntax.lock(in);
            case "declare" -> CursorSyntax.declare(in);
            case "fetch", "move" -> CursorSyntax.fetch(in);
            case "close" -> new Command.Close(in.accept("all") ? null : in.name());
            case "unlisten" -> unlisten(in);
            case "discard" -> discard(in);
            case "use" -> throw unsupported(verb).withHint("Use SET search_path.");
            case "do" -> new Command.Do(PlpgsqlParser.parse(in));
            case "listen", "notify" -> throw unsupported(verb);
            case "create", "drop", "comment" -> AbsentObjects.skipped(in).orElseGet(() -> engine(source));
            default -> engine(source);
        };
        if (!(command instanceof Command.Engine)) {
            in.expectEnd();
        }
        return command;
    }

    public static Command.Engine engine(Source source) {
        CursorSyntax.refuseCurrentOf(source);
        AbsentObjects.refuse(source);
        return new Command.Engine(source, StatementKind.of(source));
    }

    static SqlException unsupported(String what) {
        return SqlException.unsupported(what.toUpperCase(Locale.ROOT));
    }

    /** Passes the first of these phrases whose keywords come next. */
    static Optional<String> acceptPhrase(TokenCursor in, List<String> phrases) {
        return phrases.stream()
                .filter(phrase -> in.accept(phrase.split(" ", -1)))
                .findFirst();
    }

    private static boolean isDuckDbForm(TokenCursor in) {
        return ((in.at("set", "variable") || in.at("reset", "variable"))
                        && in.peek(2).isName())
                || in.at("show", "all", "tables")
                || (in.at("show") && DUCKDB_LISTINGS.contains(in.peek(1).value()));
    }

    /** The lake itself may have the alias lakegate. */
    private static boolean isOwnProcedure(TokenCursor in) {
        String name = in.peek().value();
        return !LakeFunctions.MAINTENANCE.contains(name) && !LakeFunctions.COMMIT_MESSAGE.contains(name);
    }

    /** No session can LISTEN. */
    private static Command unlisten(TokenCursor in) {
        if (!in.accept("*")) {
            in.name();
        }
        return new Command.Skipped("UNLISTEN", List.of());
    }

    private static Command discard(TokenCursor in) {
        String what = in.accept("temporary") ? "temp" : in.expectWord(Set.of("all", "plans", "sequences", "temp"));
        return new Command.Discard(Command.Discarded.valueOf(what.toUpperCase(Locale.ROOT)));
    }
}
