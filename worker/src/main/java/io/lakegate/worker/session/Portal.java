package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.execution.ClientLink;
import io.lakegate.worker.execution.Outcome;
import io.lakegate.worker.load.Parameters;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Bind makes: a statement with its values, and then how far it has run. */
final class Portal implements AutoCloseable {
    /** How an Execute ended. */
    sealed interface Stop {
        record Completed(String tag, long rows) implements Stop {}

        record Suspended(long rows) implements Stop {}

        record EmptyQuery() implements Stop {}
    }

    private final String name;
    private final Statement statement;
    private final Parameters parameters;
    private final List<Format> formats;
    private @Nullable Outcome outcome;

    Portal(Statement statement, FrontendMessage.Bind bind, ValueStyle style) {
        this.statement = statement;
        name = bind.portal();
        List<PgType> types = statement.plan().parameterTypes();
        int given = bind.values().size();
        List<Format> parameterFormats =
                oneEach(bind.parameterFormats(), given, "bind message has %d parameter formats but %d parameters");
        if (given != types.size()) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION,
                    "bind message supplies %d parameters, but prepared statement \"%s\" requires %d"
                            .formatted(given, bind.statement(), types.size()));
        }
        parameters = Parameters.decode(types, parameterFormats, bind.values(), style);
        formats = statement
                .plan()
                .columns()
                .map(columns -> oneEach(
                        bind.resultFormats(),
                        columns.size(),
                        "bind message has %d result formats but query has %d columns"))
                .orElse(List.of());
    }

    private static List<Format> oneEach(List<Format> given, int count, String mismatch) {
        if (given.size() <= 1) {
            return Collections.nCopies(count, given.isEmpty() ? Format.TEXT : given.getFirst());
        }
        if (given.size() != count) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, mismatch.formatted(given.size(), count));
        }
        return given;
    }

    Statement statement() {
        return statement;
    }

    List<Format> formats() {
        return formats;
    }

    /** For a simple query, whose rows come after their description without the client asking for it. */
    void describeRows(ClientLink client) {
        statement.plan().columns().ifPresent(columns -> BackendMessages.rowDescription(client.out(), columns, formats));
    }

    Stop execute(ClientLink client, int rowLimit) {
        if (outcome instanceof Outcome.Done) {
            throw new SqlException(
                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "portal \"%s\" cannot be run".formatted(name));
        }
        if (outcome == null) {
            outcome = statement.plan().run(parameters, formats);
        }
        return switch (outcome) {
            case Outcome.Done done -> {
                done.notices().forEach(notice -> client.report(Severity.NOTICE, notice));
                yield new Stop.Completed(done.tag(), done.rows());
            }
            case Outcome.EmptyQuery _ -> new Stop.EmptyQuery();
            case Outcome.Rows rows -> {
                long limit = rowLimit > 0 ? rowLimit : Long.MAX_VALUE;
                long sent = rows.source().send(client, limit);
                // PostgreSQL does not look ahead: a portal that has met its limit is suspended, even at its end.
                yield sent == limit
                        ? new Stop.Suspended(sent)
                        : new Stop.Completed(rows.tag().apply(sent), sent);
            }
        };
    }

    @Override
    public void close() {
        if (outcome instanceof Outcome.Rows rows) {
            rows.source().close();
        }
    }
}
