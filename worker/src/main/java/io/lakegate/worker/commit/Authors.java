package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.GuardedArgument;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records a transaction's user as the author of its snapshot. A transaction that changes nothing still makes none. */
public final class Authors {
    private final String alias;
    private volatile @Nullable Boolean messageRequired;

    public Authors(String alias) {
        this.alias = alias;
    }

    /** Call it before the transaction's first write, so that a message which the user sets later replaces this one. */
    public void sign(Connection connection, String user) {
        // DuckLake would take our call for the message that the lake requires. The user's own call names the author.
        if (!isMessageRequired(connection)) {
            connection.execute(
                    "CALL system.main.ducklake_set_commit_message($1, $2, NULL)",
                    Sql.literal(alias),
                    Sql.literal(user));
        }
    }

    public void optionsChanged() {
        messageRequired = null;
    }

    private boolean isMessageRequired(Connection connection) {
        Boolean required = messageRequired;
        if (required == null) {
            required = connection.query("""
                    SELECT value FROM ducklake_options($1)
                    WHERE option_name = 'require_commit_message' AND value = 'true'""", Sql.literal(alias)).exists();
            messageRequired = required;
        }
        return required;
    }

    /** The statement, with the user as the author in each call that sets a commit message, and that checked. */
    public static String impose(String sql, String user) {
        Source source = Lexer.statements(sql).getFirst();
        TokenCursor in = new TokenCursor(source);
        StringBuilder text = new StringBuilder(sql);
        for (int call :
                LakeFunctions.calls(source, LakeFunctions.COMMIT_MESSAGE).reversed()) {
            in.moveTo(call);
            int position = Lexer.fold(in.next().value()).startsWith("ducklake_") ? 1 : 0;
            List<Argument> arguments = Argument.list(in);
            Argument author = arguments.stream()
                    .filter(argument -> argument.name().equals("author"))
                    .findFirst()
                    .or(() -> arguments.stream().skip(position).findFirst())
                    .orElse(null);
            for (Argument argument : arguments.stream().skip(position).toList().reversed()) {
                // The author's argument stays in the text, because it may hold a parameter.
                String opening = argument.equals(author)
                        ? Sql.of("coalesce($1, ", Sql.literal(user)).text()
                        : GuardedArgument.opening(GuardedArgument.CHECK, GuardedArgument.Meaning.MESSAGE);
                text.insert(argument.value().end(), " AS VARCHAR))")
                        .insert(argument.value().start(), opening + "CAST(");
            }
        }
        return text.toString();
    }
}
