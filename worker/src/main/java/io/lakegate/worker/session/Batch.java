package io.lakegate.worker.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.statement.BatchInsert;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The Executes of one INSERT that a driver has sent without waiting. They are deferred, and then run as one.
 *
 * <p>The replies to the messages between them are buffered too, so the client reads what it would have read had each
 * run at once. If they cannot run together, each half is tried, which ends at the statement that fails.
 */
final class Batch {
    private static final int MAX_STATEMENTS = 8192;
    private static final long MAX_BYTES = 8 << 20;

    /** @param before the replies between the previous Execute and this one */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    private record Entry(byte[] before, Portal portal) {}

    private final EnginePlanner planner;
    private final Notices notices;
    private final ClientLink client;
    private final Transaction transaction;
    private final Cycle cycle;
    private List<Entry> entries = new ArrayList<>();
    private @Nullable BatchInsert insert;
    private long bytes;

    /** The error of statements that ran together, while the one that causes it is looked for. */
    private @Nullable SqlException unlocatedError;

    /** Where the replies begin, in the client's buffer, that follow an Execute which has not run. */
    private int bufferedFrom;

    Batch(EnginePlanner planner, Notices notices, Transaction transaction, Cycle cycle) {
        this.planner = planner;
        this.notices = notices;
        client = notices.client();
        this.transaction = transaction;
        this.cycle = cycle;
    }

    /** Unless it is, nothing may be sent to the client. */
    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Defers this Execute, or else runs those before it and answers false. */
    boolean defer(Portal portal, int rowLimit) {
        boolean eligible = portal.name.isEmpty() && !portal.hasStarted() && (rowLimit <= 0 || portal.formats.isEmpty());
        if (!isEmpty() && !(eligible && continuesWith(portal))) {
            run();
            eligible &= !portal.hasStarted();
        }
        if (!eligible || (isEmpty() && !begin(portal.statement))) {
            return false;
        }
        Entry entry = new Entry(takeReplies(), portal);
        entries.add(entry);
        bytes += entry.before().length + portal.parameters.bytes();
        return true;
    }

    private boolean begin(Statement statement) {
        bufferedFrom = client.out().size();
        // An insert that no other follows runs by itself.
        if (!(statement.command() instanceof Command.Engine sql)
                || sql.kind() != StatementKind.INSERT
                || "BP".indexOf(client.peek()) < 0) {
            return false;
        }
        if (insert == null || !insert.isFor(statement.plan())) {
            insert = BatchInsert.of(planner, sql, statement.plan()).orElse(null);
        }
        return insert != null;
    }

    @SuppressWarnings("ReferenceEquality") // A portal or a plan is itself and no other.
    private boolean continuesWith(Portal portal) {
        Portal last = entries.getLast().portal();
        return portal != last
                && portal.statement.plan() == last.statement.plan()
                && portal.formats.equals(last.formats)
                && entries.size() < MAX_STATEMENTS
                && bytes < MAX_BYTES;
    }

    /** Whether the replies that wait have outgrown their bound, as they may if no Execute comes. */
    boolean isOverdue() {
        return !isEmpty() && client.out().size() - bufferedFrom > MAX_BYTES;
    }

    private byte[] takeReplies() {
        WireBuffer out = client.out();
        byte[] replies = Arrays.copyOfRange(out.array(), bufferedFrom, out.size());
        out.resize(bufferedFrom);
        return replies;
    }

    /** Runs and answers what was deferred. If a statement fails, nothing that came after it is answered. */
    void run() {
        if (isEmpty()) {
            return;
        }
        List<Entry> taken = entries;
        entries = new ArrayList<>();
        bytes = 0;
        byte[] after = takeReplies();
        unlocatedError = null;
        run(taken);
        client.out().putBytes(after);
    }

    private void run(List<Entry> part) {
        cycle.statementStarted();
        client.out().putBytes(part.getFirst().before());
        runBegun(part);
    }

    /** The replies before the first of them have been written. */
    private void runBegun(List<Entry> part) {
        if (part.size() == 1) {
            runAlone(part.getFirst().portal());
            return;
        }
        boolean wasLocating = unlocatedError != null;
        Optional<Outcome> whole = runTogether(part);
        if (whole.isPresent()) {
            answer(part, whole.get());
            return;
        }
        SqlException own = wasLocating ? null : unlocatedError;
        runBegun(part.subList(0, part.size() / 2));
        run(part.subList(part.size() / 2, part.size()));
        if (own != null) {
            throw own;
        }
    }

    private Optional<Outcome> runTogether(List<Entry> part) {
        List<Parameters> values =
                part.stream().map(entry -> entry.portal().parameters).toList();
        try {
            Optional<Outcome> whole =
                    requireNonNull(insert).run(values, part.getFirst().portal().formats);
            transaction.statementRan();
            return whole;
        } catch (SqlException | EngineException e) {
            SqlException error = EngineErrors.requireRowError(e);
            // Upserts of one key conflict only when they run together.
            if (transaction.revive() || error.state() != SqlState.CARDINALITY_VIOLATION) {
                unlocatedError = requireNonNullElse(unlocatedError, error);
            }
            return Optional.empty();
        }
    }

    private void runAlone(Portal portal) {
        try (portal) {
            portal.start();
            transaction.statementRan();
            cycle.statementStopped(portal.execute(notices, 0));
        } finally {
            portal.complete();
        }
    }

    /** Each statement has inserted one row. */
    private void answer(List<Entry> part, Outcome whole) {
        try (RowSource rows = whole instanceof Outcome.Rows returned ? returned.source() : null) {
            for (int i = 0; i < part.size(); i++) {
                if (i > 0) {
                    client.out().putBytes(part.get(i).before());
                }
                if (rows != null) {
                    rows.send(client, 1);
                }
                part.get(i).portal().complete();
                cycle.statementStopped(new Portal.Stop.Completed("INSERT 0 1", 1));
                client.flushIfFull();
            }
        }
    }
}
