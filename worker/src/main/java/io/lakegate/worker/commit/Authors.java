package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.GuardedArgument;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records a transaction's user as the author of its snapshot. A transaction that changes nothing still makes none. */
public final class Authors {
    private final Metadata metadata;
    private volatile @Nullable Boolean messageRequired;

    public Authors(Metadata metadata) {
        this.metadata = metadata;
    }

    /** Call it before the transaction's first write, so that a message which the user sets later replaces this one. */
    public void sign(Connection connection, String user) {
        Boolean required = messageRequired;
        if (required == null) {
            required = metadata.on(connection).isOn("require_commit_message");
            messageRequired = required;
        }
        // DuckLake would take our call for the message that the lake requires. The user's own call names the author.
        if (!required) {
            Sql lake = Sql.literal(metadata.alias());
            connection.execute("CALL system.main.ducklake_set_commit_message($1, $2, NULL)", lake, Sql.literal(user));
        }
    }

    public void optionsChanged() {
        messageRequired = null;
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
            List<Argument> own = arguments.stream().skip(position).toList();
            Stream<Argument> named =
                    arguments.stream().filter(argument -> argument.name().equals("author"));
            Argument author = Stream.concat(named, own.stream()).findFirst().orElse(null);
            for (Argument argument : own.reversed()) {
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
