package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Sessions that wait to have their work done together. Whichever finds no group under way leads the next, for all of them. */
public final class GroupQueue<M extends GroupQueue.Place> {
    private static final long INTERRUPT_CHECK_MILLIS = 50;
    private static final long LONGEST_GATHERING = TimeUnit.MILLISECONDS.toNanos(10);

    /** One session's place in the queue. */
    public static class Place {
        public final Connection connection;
        State state = State.QUEUED;
        boolean mayLeave;
        boolean hasLeft;

        protected Place(Connection connection) {
            this.connection = connection;
        }
    }

    enum State {
        QUEUED,
        TAKEN,
        ANSWERED
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition answered = lock.newCondition();
    private final Condition gathered = lock.newCondition();
    private final List<M> queue = new ArrayList<>();

    /** The group that is under way. */
    private final List<M> led = new ArrayList<>();

    private int expected;
    private long ledSince;
    private long gatheringNanos;
    private long gatheringLeft;

    /** As {@link #join}, unless it would have to wait. */
    public boolean tryToLead(M member) {
        return locked(() -> led.isEmpty() && join(member));
    }

    /** Returns true if the member is to lead, and false once another leader has dealt with it. */
    public boolean join(M member) {
        return join(member, Long.MAX_VALUE);
    }

    /**
     * As {@link #join}, but the member leaves if a group has been under way for this long, or if it is interrupted. It can
     * even leave its own group, until the leader has called {@link #seal}.
     */
    public boolean join(M member, long patienceNanos) {
        return locked(() -> {
            queue.add(member);
            member.mayLeave = patienceNanos != Long.MAX_VALUE;
            try {
                if (led.size() + queue.size() >= expected) {
                    gathered.signal();
                }
                while (member.state == State.TAKEN || (member.state == State.QUEUED && !led.isEmpty())) {
                    if (member.state == State.QUEUED || member.mayLeave) {
                        member.hasLeft = true;
                        member.connection.checkInterrupt();
                        if (System.nanoTime() - ledSince > patienceNanos) {
                            return false;
                        }
                        member.hasLeft = false;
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
            } finally {
                queue.remove(member);
            }
        });
    }

    /** From now on, the leader's group stays together. False if one has left it already. */
    public boolean seal() {
        return locked(() -> {
            led.forEach(member -> member.mayLeave = false);
            return led.stream().noneMatch(member -> member.hasLeft);
        });
    }

    /**
     * Adds those that fit to the leader's group, and returns all of it. The clients that the last group answered are
     * likely to be back at once, and without them every group is half full. All calls for one group share one short wait.
     */
    public List<M> gather(Predicate<M> fits) {
        return locked(() -> {
            while (led.size() + queue.size() < expected && gatheringLeft > 0) {
                gatheringLeft = gathered.awaitNanos(gatheringLeft);
            }
            take(fits);
            return List.copyOf(led);
        });
    }

    private void take(Predicate<M> wanted) {
        queue.stream().filter(wanted).forEach(led::add);
        led.forEach(member -> member.state = State.TAKEN);
        queue.removeIf(member -> member.state == State.TAKEN);
    }

    /** Those who cannot go on until the present leader does. */
    List<M> members() {
        return locked(() -> Stream.concat(led.stream(), queue.stream()).toList());
    }

    /** Ends the turn of this leader, unless that has ended. */
    public void answer(M leader) {
        boolean _ = locked(() -> {
            if (leader.state == State.TAKEN) {
                led.forEach(member -> member.state = State.ANSWERED);
                expected = led.size() + queue.size();
                long worked = System.nanoTime() - ledSince - (gatheringNanos - gatheringLeft);
                gatheringNanos = Math.min(worked / 2, LONGEST_GATHERING);
                led.clear();
                answered.signalAll();
            }
            return true;
        });
    }

    private interface Step<T> {
        T run() throws InterruptedException;
    }

    private <T> T locked(Step<T> step) {
        lock.lock();
        try {
            return step.run();
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while waiting for a group", e);
        } finally {
            lock.unlock();
        }
    }
}
