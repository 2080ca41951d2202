package io.lakegate.worker.session;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.commit.CommitErrors;
import io.lakegate.worker.commit.GroupQueue;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.result.BatchResults;
import io.lakegate.worker.result.EncodedRows;
import io.lakegate.worker.statement.BatchWrite;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.SessionReports;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets autocommit statements that differ only in their values run as one batch, in the transaction of one of their
 * sessions. A batch that fails, or that would have to wait for a lock, is given up, and each runs by itself.
 */
final class SharedWrites {
    private static final Logger LOG = LoggerFactory.getLogger(SharedWrites.class);
    private static final int MOST_STATEMENTS = 1000;
    private static final int LONGEST_ANSWER = 1 << 20;

    /** Other values can make the same statement far slower, and the other sessions need not wait for that. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The classes of errors after which a commit has surely not happened: keys, conflicts and cancels. */
    private static final Set<String> CERTAIN = Set.of("23", "40", "57");

    private static final class Member extends GroupQueue.Place {
        final Portal portal;

        @Nullable
        Outcome outcome;

        /** Set if the commit may have happened in spite of it. */
        @Nullable
        SqlException failure;

        Member(Connection connection, Portal portal) {
            super(connection);
            this.portal = portal;
        }
    }

    private final Cache<List<Object>, GroupQueue<Member>> queues =
            Caffeine.newBuilder().maximumSize(MOST_STATEMENTS).build();

    /** @param alone runs and commits the statement in the usual way */
    void run(StatementContext context, SessionReports reports, Portal portal, Runnable alone) {
        BatchWrite write = BatchWrite.of(portal.statement.plan()).orElse(null);
        List<Object> likeness = write == null ? null : write.likeness().orElse(null);
        if (write == null || likeness == null) {
            alone.run();
            return;
        }
        Transaction transaction = context.transaction();
        GroupQueue<Member> queue = queues.get(List.of(likeness, portal.formats), _ -> new GroupQueue<>());
        Member member = new Member(context.engine().connection(), portal);
        boolean leads = queue.tryToLead(member);
        if (!leads) {
            reports.announce(SessionEvent.Progress.COMMITTING);
            leads = queue.join(member, PATIENCE_NANOS);
        }
        if (leads) {
            try {
                List<Member> group = queue.gather(_ -> true);
                if (group.size() == 1) {
                    transaction.locks().owner().watchingWaits(() -> queue.answer(member), alone);
                    return;
                }
                lead(transaction, write, queue, group);
            } finally {
                queue.answer(member);
            }
        }
        if (member.failure != null) {
            throw member.failure;
        }
        if (member.outcome == null) {
            alone.run();
        } else {
            portal.setOutcome(member.outcome);
            transaction.commit();
        }
    }

    private static void lead(Transaction transaction, BatchWrite write, GroupQueue<Member> queue, List<Member> group) {
        Map<Member, Outcome> outcomes = new HashMap<>();
        AtomicBoolean submitted = new AtomicBoolean();
        try {
            transaction.locks().owner().watchingWaits(SharedWrites::giveUp, () -> {
                runRounds(transaction, write, group, outcomes);
                if (!queue.seal()) {
                    giveUp();
                }
                submitted.set(true);
                transaction.commit();
            });
            outcomes.forEach((member, outcome) -> member.outcome = outcome);
        } catch (RuntimeException | Error e) {
            boolean isKnown = e instanceof SqlException || e instanceof EngineException;
            if (submitted.get()) {
                SqlException error = isKnown
                        ? EngineErrors.asSqlException((RuntimeException) e)
                        : CommitErrors.unconfirmed(e.toString(), e);
                if (!CERTAIN.contains(error.state().code().substring(0, 2))) {
                    outcomes.keySet().forEach(member -> member.failure = error);
                }
            }
            if (!isKnown) {
                throw e;
            }
            LOG.debug("Statements of {} sessions run one by one", group.size(), e);
            transaction.rollback();
        }
    }

    private static void giveUp() {
        throw CommitChecks.tryAgain("The statements cannot run together.");
    }

    /** Those with the same key take turns. */
    private static void runRounds(
            Transaction transaction, BatchWrite write, List<Member> group, Map<Member, Outcome> outcomes) {
        List<Format> formats = group.getFirst().portal.formats;
        List<Member> left = new ArrayList<>(group);
        while (!left.isEmpty()) {
            transaction.statementBegins();
            List<Member> round =
                    write.firstRound(values(left)).stream().map(left::get).toList();
            if (write.isRefused()) {
                giveUp();
            }
            try (BatchResults results = write.run(values(round), formats).orElse(null)) {
                if (results == null) {
                    giveUp();
                }
                round.forEach(member -> outcomes.put(member, next(requireNonNull(results), write, !formats.isEmpty())));
            }
            transaction.statementRan();
            left.removeAll(round);
        }
    }

    private static List<Parameters> values(List<Member> members) {
        return members.stream().map(member -> member.portal.parameters).toList();
    }

    private static Outcome next(BatchResults results, BatchWrite write, boolean hasRows) {
        WireBuffer out = new WireBuffer();
        long count = results.writeNext(out, () -> {
            if (out.size() > LONGEST_ANSWER) {
                giveUp();
            }
        });
        return hasRows
                ? new Outcome.Rows(new EncodedRows(List.of(Arrays.copyOf(out.array(), out.size())), count), write::tag)
                : new Outcome.Done(write.tag(count), count);
    }
}
