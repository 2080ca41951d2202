package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets transactions that only insert share one commit, and one file for each table.
 *
 * <p>They queue, and whichever finds no commit under way leads the next: it writes for all that are waiting, on its own
 * connection. Nobody is answered before that commit has returned.
 */
public final class GroupCommit {
    private static final long INTERRUPT_CHECK_MILLIS = 50;
    private static final long LONGEST_GATHERING = TimeUnit.MILLISECONDS.toNanos(10);

    /** One transaction. A snapshot has one author, so only those of the same user go together. */
    public static final class Member {
        public static final long UNCHECKED = -1;

        private final String user;
        private final List<StagedRows> inserts;
        private final long checkedAt;
        private State state = State.QUEUED;
        private @Nullable SqlException refusal;
        private boolean submitted;

        /** @param checkedAt the snapshot in which all its keys were free, or {@link #UNCHECKED} */
        public Member(String user, List<StagedRows> inserts, long checkedAt) {
            this.checkedAt = checkedAt;
            this.user = user;
            this.inserts = inserts;
        }

        long checkedAt() {
            return checkedAt;
        }

        List<StagedRows> inserts() {
            return inserts;
        }

        /** It is left out of the commit, and gets this error. */
        void refuse(SqlException error) {
            refusal = error;
        }

        /** Its group is about to be committed. */
        public void submit() {
            submitted = true;
        }

        boolean isRefused() {
            return refusal != null;
        }
    }

    private enum State {
        QUEUED,
        TAKEN,
        /** Its group failed before the commit, for a reason that may be another member's. */
        ALONE,
        ANSWERED
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition answered = lock.newCondition();
    private final Condition gathered = lock.newCondition();
    private final List<Member> queue = new ArrayList<>();

    /** The members of the commit that is under way. */
    private final List<Member> led = new ArrayList<>();

    private int expected;
    private long gatheringNanos;
    private long gatheringLeft;

    /** @param write commits a group, or throws; until the members are submitted, that means nothing was committed */
    public void commit(Member member, Connection waiter, Consumer<List<Member>> write) {
        List<Member> group = join(member, waiter);
        if (!group.isEmpty()) {
            lead(group, write);
        }
        if (member.state == State.ALONE) {
            member.refusal = null;
            alone(member, write);
        } else if (member.refusal != null) {
            throw member.refusal;
        }
    }

    /** For a transaction that holds a lock which a leader would need. */
    public static void alone(Member member, Consumer<List<Member>> write) {
        write(List.of(member), write);
        if (member.refusal != null) {
            throw member.refusal;
        }
    }

    private static void write(List<Member> group, Consumer<List<Member>> write) {
        try {
            write.accept(group);
        } catch (RuntimeException | Error e) {
            if (!group.getFirst().submitted) {
                throw e;
            }
            SqlException unknown = CommitErrors.unconfirmed(e.toString(), e);
            group.stream().filter(member -> !member.isRefused()).forEach(member -> member.refuse(unknown));
        }
    }

    /** Returns the group that the member is to lead, or none once another leader has dealt with it. */
    private List<Member> join(Member member, Connection waiter) {
        lock.lock();
        try {
            queue.add(member);
            if (led.size() + queue.size() >= expected) {
                gathered.signal();
            }
            while (member.state == State.TAKEN || (member.state == State.QUEUED && !led.isEmpty())) {
                if (member.state == State.QUEUED) {
                    waiter.checkInterrupt();
                }
                boolean _ = answered.await(INTERRUPT_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            }
            if (member.state != State.QUEUED) {
                return List.of();
            }
            gatheringLeft = gatheringNanos;
            take(member.user);
            return led;
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while waiting for a commit", e);
        } finally {
            if (member.state == State.QUEUED) {
                queue.remove(member);
            }
            lock.unlock();
        }
    }

    /**
     * Adds latecomers to a group that is being led. The clients that the last commit answered are likely to be back at
     * once, and without them every group is half full. All calls for one group share one short wait.
     */
    @SuppressWarnings("ReferenceEquality") // A member that commits alone has a list of its own.
    public void gather(List<Member> group) {
        if (group != led) {
            return;
        }
        lock.lock();
        try {
            while (led.size() + queue.size() < expected && gatheringLeft > 0) {
                gatheringLeft = gathered.awaitNanos(gatheringLeft);
            }
            take(led.getFirst().user);
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while gathering a commit", e);
        } finally {
            lock.unlock();
        }
    }

    private void take(String user) {
        queue.stream().filter(member -> member.user.equals(user)).forEach(led::add);
        queue.removeIf(member -> member.user.equals(user));
        led.forEach(member -> member.state = State.TAKEN);
    }

    private void lead(List<Member> group, Consumer<List<Member>> write) {
        long start = System.nanoTime();
        State outcome = State.ALONE;
        try {
            write(group, write);
            outcome = State.ANSWERED;
        } catch (SqlException | EngineException e) {
            if (group.size() == 1) {
                throw e;
            }
        } finally {
            answer(group, outcome, System.nanoTime() - start);
        }
    }

    private void answer(List<Member> group, State outcome, long nanos) {
        lock.lock();
        try {
            group.forEach(member -> member.state = outcome);
            expected = group.size() + queue.size();
            gatheringNanos = Math.min((nanos - (gatheringNanos - gatheringLeft)) / 2, LONGEST_GATHERING);
            led.clear();
            answered.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
