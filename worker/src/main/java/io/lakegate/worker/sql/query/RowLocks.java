package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.syntax.Query;
import java.util.List;

/** FOR UPDATE and its like. DuckDB never gets the clause, and the session tells the client that nothing is locked. */
final class RowLocks {
    private RowLocks() {}

    /** As in PostgreSQL, the result's rows must be a table's. */
    static void requireLockable(Context context, Query query) {
        List<Token> tokens = context.source().tokens();
        int start = query.locking().from();
        if (query.locking().isEmpty() || tokens.get(start + 1).is("read")) {
            return;
        }
        StatementKind clause = switch (tokens.get(start + 1).value()) {
            case "update" -> StatementKind.SELECT_FOR_UPDATE;
            case "no" -> StatementKind.SELECT_FOR_NO_KEY_UPDATE;
            case "key" -> StatementKind.SELECT_FOR_KEY_SHARE;
            default -> StatementKind.SELECT_FOR_SHARE;
        };
        context.typing().findings().lockRows(clause);
        String obstacle = switch (query.body()) {
            case Query.SetOperation _ -> "UNION/INTERSECT/EXCEPT";
            case Query.Select select when select.distinct() -> "DISTINCT clause";
            case Query.Select select when !select.groupBy().isEmpty() -> "GROUP BY clause";
            case Query.Select select when select.having() != null -> "HAVING clause";
            default -> "";
        };
        if (!obstacle.isEmpty()) {
            String message = "a locking clause is not allowed with " + obstacle;
            throw context.error(
                    SqlState.FEATURE_NOT_SUPPORTED, message, tokens.get(start).start());
        }
    }
}
