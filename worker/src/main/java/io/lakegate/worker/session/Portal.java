package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Present;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.CursorRows;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.CachedReads;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.QueryPlan;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Bind or DECLARE makes: a statement with its values, and then how far it has run. */
final class Portal implements AutoCloseable {
    /** How an Execute ended. */
    sealed interface Stop {
        record Completed(String tag, long rows) implements Stop {}

        record Suspended(long rows) implements Stop {}

        record EmptyQuery() implements Stop {}
    }

    final Instant created = Instant.now();
    /** Its place in the order in which the session's portals were made. */
    long number;
    /** Whether it has outlived the transaction that declared it WITH HOLD. */
    boolean held;

    final String name;
    final Statement statement;
    final Parameters parameters;
    final List<Format> formats;
    final boolean binary;
    final boolean scrolls;
    final boolean holdable;

    /** Null if no cached answer may be used: for a declared cursor, and if a value such as 'today' has read the clock. */
    private final FrontendMessage.@Nullable Bind cacheKey;

    private @Nullable Outcome outcome;
    private @Nullable Cursor cursor;
    private boolean completed;

    /** The query starts at once. */
    Portal(Command.Declare declare, Statement query, Parameters parameters, ValueStyle style) {
        name = declare.name();
        statement = query;
        this.parameters = parameters;
        binary = declare.binary();
        scrolls = declare.scrolls();
        holdable = declare.hold();
        cacheKey = null;
        formats = Collections.nCopies(query.plan().columnTypes().size(), binary ? Format.BINARY : Format.TEXT);
        if (query.plan() instanceof QueryPlan plan) {
            try {
                outcome = plan.runFor(rows -> open(rows, style), parameters, formats);
            } catch (RuntimeException e) {
                close();
                throw e;
            }
        }
        cursor(style);
    }

    Portal(Statement statement, FrontendMessage.Bind bind, ValueStyle style) {
        this.statement = statement;
        name = bind.portal();
        binary = false;
        scrolls = false;
        holdable = false;

        List<PgType> types = statement.plan().parameterTypes();
        int given = bind.values().size();
        List<Format> parameterFormats =
                oneEach(bind.parameterFormats(), given, "bind message has %d parameter formats but %d parameters");
        if (given != types.size()) {
            throw SqlState.PROTOCOL_VIOLATION.error(
                    "bind message supplies %d parameters, but prepared statement \"%s\" requires %d",
                    given, bind.statement(), types.size());
        }
        long clockUses = Present.uses();
        parameters = Parameters.decode(types, parameterFormats, bind.values(), style);
        cacheKey = clockUses == Present.uses() ? bind : null;
        int columns = statement.plan().columns().map(List::size).orElse(0);
        String mismatch = "bind message has %d result formats but query has %d columns";
        formats = columns == 0 ? List.of() : oneEach(bind.resultFormats(), columns, mismatch);
    }

    private static List<Format> oneEach(List<Format> given, int count, String mismatch) {
        if (given.size() <= 1) {
            return Collections.nCopies(count, given.isEmpty() ? Format.TEXT : given.getFirst());
        }
        if (given.size() != count) {
            throw SqlState.PROTOCOL_VIOLATION.error(mismatch.formatted(given.size(), count));
        }
        return given;
    }

    boolean hasStarted() {
        return completed || outcome != null;
    }

    /** Says that it has run as part of a batch, and has been answered. */
    void complete() {
        completed = true;
        outcome = new Outcome.EmptyQuery();
    }

    void takeAllIfHoldable() {
        if (cursor != null && holdable) {
            cursor.rows.takeAll();
        }
    }

    boolean hasFailed() {
        return cursor != null && cursor.rows.hasFailed();
    }

    /** Runs the statement, unless it has run, and sends nothing. */
    Outcome start() {
        if (outcome == null) {
            outcome = statement.plan().run(parameters, formats);
        }
        return outcome;
    }

    /** As {@link #start}, for a client that takes all the rows at once. */
    Outcome startThrough(CachedReads cache) {
        if (outcome == null && cacheKey != null) {
            outcome = cache.run(statement.plan(), cacheKey, parameters, formats);
        }
        return start();
    }

    /** For a statement that another session has run. */
    void setOutcome(Outcome given) {
        outcome = given;
    }

    /** So that it can run again. */
    void forgetOutcome() {
        close();
        outcome = null;
    }

    /** For FETCH and MOVE, which also take a query that Bind has made a portal of. */
    Cursor cursor(ValueStyle style) {
        if (cursor == null) {
            if (!(statement.command() instanceof Command.Engine && start() instanceof Outcome.Rows rows)) {
                throw cannotRun();
            }
            return open(rows.source(), style);
        }
        if (hasFailed()) {
            throw cannotRun();
        }
        return cursor;
    }

    private Cursor open(RowSource rows, ValueStyle style) {
        if (cursor != null) {
            cursor.rows.close();
        }
        cursor = new Cursor(new CursorRows(rows, statement.plan().columnTypes(), style, scrolls), scrolls);
        return cursor;
    }

    private SqlException cannotRun() {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error("portal \"%s\" cannot be run", name);
    }

    /** Sends the notices and rows that {@link #start} has given, but not yet the tag. */
    Stop execute(Notices notices, int rowLimit) {
        if (completed || hasFailed()) {
            throw cannotRun();
        }
        return switch (start()) {
            case Outcome.Done done -> {
                completed = true;
                done.notices().forEach(notices::send);
                yield new Stop.Completed(done.tag(), done.rows());
            }
            case Outcome.EmptyQuery _ -> new Stop.EmptyQuery();
            case Outcome.Rows rows -> {
                long limit = rowLimit > 0 ? rowLimit : Long.MAX_VALUE;
                RowSource source = cursor == null
                        ? rows.source()
                        : cursor.run(Command.Direction.FORWARD, limit, false).rows(formats);
                long sent = source.send(notices.client(), limit);
                // PostgreSQL does not look ahead: a portal that has met its limit is suspended, even at its end.
                yield sent == limit
                        ? new Stop.Suspended(sent)
                        : new Stop.Completed(rows.tag().apply(sent), sent);
            }
        };
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.rows.close();
        } else if (outcome instanceof Outcome.Rows rows) {
            rows.source().close();
        }
    }
}
