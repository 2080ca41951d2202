package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Set;

/** SET, RESET and SHOW, with the special forms of the SQL standard. */
final class SettingSyntax {
    private SettingSyntax() {}

    static Command set(TokenCursor in) {
        if (in.accept("session", "characteristics", "as", "transaction")) {
            return new Command.SetModes(TransactionSyntax.modes(in), true);
        }
        boolean local = in.peek(1).isName() && in.accept("local");
        if (in.peek(1).isName() && !in.at("session", "authorization")) {
            in.accept("session");
        }
        if (in.accept("transaction", "snapshot")) {
            return new Command.SetSnapshot(in.string());
        }
        if (in.accept("constraints")) {
            return TransactionSyntax.constraints(in);
        }
        if (in.accept("transaction")) {
            return new Command.SetModes(TransactionSyntax.modes(in), false);
        }
        boolean standardForm = in.at("time", "zone")
                || in.at("session", "authorization")
                || in.atWord(Set.of("schema", "names", "role"));
        String name = in.accept("schema") ? "search_path" : in.accept("names") ? "client_encoding" : name(in);
        if (!in.accept("=") && !in.accept("to") && !standardForm) {
            throw in.syntaxError();
        }
        boolean toDefault = in.accept("default") || (name.equals("timezone") && in.accept("local"));
        return new Command.Set("SET", name, toDefault ? List.of() : in.separated(",", () -> value(in)), local);
    }

    static Command reset(TokenCursor in) {
        return in.accept("all") ? new Command.ResetAll() : new Command.Set("RESET", name(in), List.of(), false);
    }

    static String name(TokenCursor in) {
        if (in.accept("time", "zone")) {
            return "timezone";
        }
        if (in.accept("transaction", "isolation", "level")) {
            return "transaction_isolation";
        }
        if (in.accept("session", "authorization")) {
            return "session_authorization";
        }
        return String.join(".", in.qualifiedName());
    }

    private static String value(TokenCursor in) {
        if (in.at("interval") && in.peek(1).kind() == Token.Kind.STRING) {
            in.next();
            String offset = in.next().value();
            if (!in.accept("hour", "to", "minute")) {
                in.accept("hour");
            }
            return "INTERVAL '" + offset + "'";
        }
        if (in.accept("-") || in.accept("+")) {
            return (in.previous().is("-") ? "-" : "")
                    + in.expect(Token.Kind.NUMBER).value();
        }
        return in.peek().kind() == Token.Kind.STRING || in.peek().kind() == Token.Kind.NUMBER
                ? in.next().value()
                : in.name();
    }
}
