package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.staging.TableChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The transactions that wait for a shared commit. Whichever finds none under way leads the next, for all of them. */
final class CommitQueue {
    private static final long INTERRUPT_CHECK_MILLIS = 50;
    private static final long LONGEST_GATHERING = TimeUnit.MILLISECONDS.toNanos(10);

    /** One transaction. A snapshot has one author, so only those of the same user go together. */
    static final class Member {
        final Connection connection;
        final String user;
        final List<TableChanges> changes;
        final LockOwner locks;

        /** If set, it is left out of the commit and gets this error. */
        @Nullable
        SqlException refusal;

        private State state = State.QUEUED;

        Member(Connection connection, String user, List<TableChanges> changes, LockOwner locks) {
            this.connection = connection;
            this.user = user;
            this.changes = changes;
            this.locks = locks;
        }

        /** Whether its group failed before the commit, for a reason that may be another member's. */
        boolean mustCommitAlone() {
            return state == State.ALONE;
        }
    }

    private enum State {
        QUEUED,
        TAKEN,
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
    private long ledSince;
    private long gatheringNanos;
    private long gatheringLeft;

    /** Returns true if the member is to lead, and false once another leader has dealt with it. */
    boolean join(Member member) {
        lock.lock();
        try {
            queue.add(member);
            if (led.size() + queue.size() >= expected) {
                gathered.signal();
            }
            while (member.state == State.TAKEN || (member.state == State.QUEUED && !led.isEmpty())) {
                if (member.state == State.QUEUED) {
                    member.connection.checkInterrupt();
                }
                boolean _ = answered.await(INTERRUPT_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            }
            if (member.state != State.QUEUED) {
                return false;
            }
            ledSince = System.nanoTime();
            gatheringLeft = gatheringNanos;
            take(member::equals);
            return true;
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
     * Adds those that fit to the leader's group, and returns all of it. The clients that the last commit answered are
     * likely to be back at once, and without them every group is half full. All calls for one group share one short wait.
     */
    List<Member> gather(Predicate<Member> fits) {
        lock.lock();
        try {
            while (led.size() + queue.size() < expected && gatheringLeft > 0) {
                gatheringLeft = gathered.awaitNanos(gatheringLeft);
            }
            String user = led.getFirst().user;
            take(member -> member.user.equals(user) && fits.test(member));
            return List.copyOf(led);
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while gathering a commit", e);
        } finally {
            lock.unlock();
        }
    }

    /** Those who cannot go on until the leader does. */
    List<LockOwner> owners() {
        lock.lock();
        try {
            return Stream.concat(led.stream(), queue.stream())
                    .map(member -> member.locks)
                    .toList();
        } finally {
            lock.unlock();
        }
    }

    private void take(Predicate<Member> wanted) {
        queue.stream().filter(wanted).forEach(led::add);
        led.forEach(member -> member.state = State.TAKEN);
        queue.removeIf(member -> member.state == State.TAKEN);
    }

    /** Ends the leader's turn. */
    void answer(boolean settled) {
        lock.lock();
        try {
            led.forEach(member -> member.state = settled ? State.ANSWERED : State.ALONE);
            expected = led.size() + queue.size();
            long worked = System.nanoTime() - ledSince - (gatheringNanos - gatheringLeft);
            gatheringNanos = Math.min(worked / 2, LONGEST_GATHERING);
            led.clear();
            answered.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
