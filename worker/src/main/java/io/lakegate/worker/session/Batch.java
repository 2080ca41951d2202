package io.lakegate.worker.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.BatchResults;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.statement.BatchWrite;
import io.lakegate.worker.transaction.SavepointReplay;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The Executes of one write that a driver has sent without waiting. They are deferred, and then run as one, or in rounds
 * if some are for the same key.
 *
 * <p>The replies to the messages between them are buffered too, so the client reads what it would have read had each
 * run at once. If a round cannot run together, each half is tried, which ends at the statement that fails.
 */
final class Batch {
    private static final int MAX_STATEMENTS = 8192;
    private static final long MAX_BYTES = 8 << 20;

    private static final class Entry {
        /** The replies between the previous Execute and this one. */
        final byte[] before;

        final Portal portal;

        /** Those of its round, once it has run. */
        @Nullable
        BatchResults results;

        Entry(byte[] before, Portal portal) {
            this.before = before;
            this.portal = portal;
        }
    }

    private final Notices notices;
    private final ClientLink client;
    private final Transaction transaction;
    private final Cycle cycle;
    private List<Entry> entries = new ArrayList<>();
    private @Nullable BatchWrite write;
    private long bytes;

    /** Where the replies begin, in the client's buffer, that follow an Execute which has not run. */
    private int bufferedFrom;

    Batch(Notices notices, Transaction transaction, Cycle cycle) {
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
        bytes += entry.before.length + portal.parameters.bytes();
        return true;
    }

    private boolean begin(Statement statement) {
        bufferedFrom = client.out().size();
        write = BatchWrite.of(statement.plan()).orElse(null);
        // A write that no other follows runs by itself.
        return write != null && "BP".indexOf(client.peek()) >= 0;
    }

    @SuppressWarnings("ReferenceEquality") // A portal or a plan is itself and no other.
    private boolean continuesWith(Portal portal) {
        Portal last = entries.getLast().portal;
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
        Run run = new Run(entries, requireNonNull(write));
        entries = new ArrayList<>();
        bytes = 0;
        byte[] after = takeReplies();
        try (run) {
            run.begin();
            run.rounds(List.copyOf(run.unanswered));
        }
        client.out().putBytes(after);
    }

    /** A statement may run before an earlier one that it does not depend on, but each is answered in its turn. */
    private final class Run implements AutoCloseable {
        private final Deque<Entry> unanswered;
        private final BatchWrite write;
        private final List<BatchResults> open = new ArrayList<>();

        /** An error after which the transaction lacks earlier writes. It stands unless one statement is found to fail. */
        private @Nullable SqlException unlocatedError;

        Run(List<Entry> entries, BatchWrite write) {
            unanswered = new ArrayDeque<>(entries);
            this.write = write;
        }

        /** An error from here on is that of the first statement which has not been answered. */
        void begin() {
            if (!unanswered.isEmpty()) {
                client.out().putBytes(unanswered.getFirst().before);
            }
        }

        /** All statements before the first of these have been answered. */
        void rounds(List<Entry> part) {
            List<Entry> left = part;
            while (!left.isEmpty()) {
                cycle.statementStarted();
                List<Entry> round =
                        write.firstRound(values(left)).stream().map(left::get).toList();
                boolean wasLocating = unlocatedError != null;
                if (round.size() == 1) {
                    runAlone(round.getFirst().portal);
                    left = left.subList(1, left.size());
                } else if (runTogether(round)) {
                    left = left.stream().filter(entry -> entry.results == null).toList();
                } else {
                    SqlException own = wasLocating ? null : unlocatedError;
                    rounds(left.subList(0, left.size() / 2));
                    rounds(left.subList(left.size() / 2, left.size()));
                    if (own != null) {
                        throw own;
                    }
                    return;
                }
                answer();
            }
        }

        private static List<Parameters> values(List<Entry> part) {
            return part.stream().map(entry -> entry.portal.parameters).toList();
        }

        private boolean runTogether(List<Entry> round) {
            SavepointReplay.Point before = write.mayFailAfterWriting() ? transaction.mark() : null;
            long lateFailures = write.failuresAfterWriting();
            try {
                Optional<BatchResults> results = write.run(values(round), round.getFirst().portal.formats);
                results.ifPresent(open::add);
                transaction.statementRan();
                round.forEach(entry -> entry.results = results.orElse(null));
                return results.isPresent();
            } catch (SqlException | EngineException e) {
                SqlException error = EngineErrors.requireRowError(e);
                if (before != null && write.failuresAfterWriting() > lateFailures && !transaction.takeBackTo(before)) {
                    throw error;
                }
                if (transaction.revive()) {
                    unlocatedError = requireNonNullElse(unlocatedError, error);
                }
                return false;
            }
        }

        private void runAlone(Portal portal) {
            try (portal) {
                portal.start();
                transaction.statementRan();
                answered(portal.execute(notices, 0));
            } finally {
                portal.complete();
            }
        }

        private void answer() {
            for (Entry next = unanswered.peek(); next != null && next.results != null; next = unanswered.peek()) {
                long count = next.results.writeNext(client.out(), client::flushIfFull);
                next.portal.complete();
                answered(new Portal.Stop.Completed(write.tag(count), count));
            }
        }

        private void answered(Portal.Stop stop) {
            cycle.statementStopped(stop);
            client.flushIfFull();
            unanswered.remove();
            begin();
        }

        @Override
        public void close() {
            open.forEach(BatchResults::close);
        }
    }
}
