package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Arrays;
import java.util.Optional;

/** Carries an error's SQLSTATE through DuckDB, which keeps only the message of an error that SQL or a function raises. */
public final class Raise {
    private static final String MARK = "SQLSTATE ";
    private static final int CODE_END = MARK.length() + 5;

    private Raise() {}

    /** SQL that fails if it is ever evaluated, for a branch of CASE. */
    public static Sql error(SqlState state, String message) {
        return Sql.of("error($1)", Sql.literal(encode(state.error(message))));
    }

    public static String encode(SqlException error) {
        return MARK + error.state().code() + ": " + error.getMessage();
    }

    public static Optional<SqlException> decode(String message) {
        if (!message.startsWith(MARK) || !message.startsWith(": ", CODE_END)) {
            return Optional.empty();
        }
        return Arrays.stream(SqlState.values())
                .filter(state -> message.startsWith(state.code(), MARK.length()))
                .findFirst()
                .map(state -> state.error(message.substring(CODE_END + 2)));
    }
}
