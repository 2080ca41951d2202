package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.Turn;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets transactions that only insert share one commit, and one file for each table.
 *
 * <p>They queue, and whichever finds no commit under way leads the next: it writes for all that are waiting, on its own
 * connection. Nobody is answered before that commit has returned.
 */
public final class GroupCommit {
    public static final long UNCHECKED = -1;

    private static final long INTERRUPT_CHECK_MILLIS = 50;
    private static final long LONGEST_GATHERING = TimeUnit.MILLISECONDS.toNanos(10);

    /** One transaction. A snapshot has one author, so only those of the same user go together. */
    static final class Member {
        final String user;
        final List<StagedRows> inserts;
        final long checkedAt;

        /** If set, it is left out of the commit and gets this error. */
        @Nullable
        SqlException refusal;

        private State state = State.QUEUED;

        /** Whether COMMIT may have been sent for it, after which its rows must never be written again. */
        private boolean submitted;

        private Member(String user, List<StagedRows> inserts, long checkedAt) {
            this.user = user;
            this.inserts = inserts;
            this.checkedAt = checkedAt;
        }
    }

    private enum State {
        QUEUED,
        TAKEN,
        /** Its group failed before the commit, for a reason that may be another member's. */
        ALONE,
        ANSWERED
    }

    private final Lake lake;
    private final CommitLock commitLock;
    private final Turn onlyWriter;
    private final Authors authors;
    private final SharedCatalog catalog;
    private final RowBuffers buffers;

    /** Only the holder of the commit lock uses it. */
    private final RecentKeyCache recentKeys = new RecentKeyCache();

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition answered = lock.newCondition();
    private final Condition gathered = lock.newCondition();
    private final List<Member> queue = new ArrayList<>();

    /** The members of the commit that is under way. */
    private final List<Member> led = new ArrayList<>();

    private int expected;
    private long gatheringNanos;
    private long gatheringLeft;

    /** @param onlyWriter the turn that writers take if the catalog admits one at a time */
    public GroupCommit(
            Lake lake,
            CommitLock commitLock,
            Turn onlyWriter,
            Authors authors,
            SharedCatalog catalog,
            RowBuffers buffers) {
        this.lake = lake;
        this.commitLock = commitLock;
        this.onlyWriter = onlyWriter;
        this.authors = authors;
        this.catalog = catalog;
        this.buffers = buffers;
    }

    /**
     * Commits a transaction's rows. The connection must have no transaction open.
     *
     * @param checkedAt the snapshot in which all their keys were free, or {@link #UNCHECKED}
     * @param holdsTurn whether the transaction has the turn of the catalog's only writer
     */
    public void commit(
            Connection connection, String user, List<StagedRows> inserts, long checkedAt, boolean holdsTurn) {
        Member member = new Member(user, inserts, checkedAt);
        // A transaction that holds a lock which a leader would need cannot wait for one.
        boolean alone = holdsTurn || commitLock.isHeld();
        if (!alone && join(member, connection)) {
            lead(connection);
        }
        if (alone || member.state == State.ALONE) {
            member.refusal = null;
            write(connection, List.of(member), holdsTurn);
        }
        if (member.refusal != null) {
            throw member.refusal;
        }
    }

    /** If it throws, nothing was committed. Once that is no longer sure, the members get the error instead. */
    private void write(Connection connection, List<Member> group, boolean holdsTurn) {
        if (lake.hasCatalogServer()) {
            // Another worker can use the commit lock meanwhile.
            gather(group);
        }
        boolean takesTurn = lake.admitsOneWriter() && !holdsTurn;
        if (takesTurn) {
            onlyWriter.take(connection);
        }
        try {
            commitLock.runExclusively(connection, () -> transact(connection, group));
        } catch (RuntimeException | Error e) {
            if (!group.getFirst().submitted) {
                throw e;
            }
            refuseAll(group, CommitErrors.unconfirmed(e.toString(), e));
        } finally {
            if (takesTurn) {
                onlyWriter.release();
            }
        }
    }

    private void transact(Connection connection, List<Member> group) {
        try (GroupWrite write = new GroupWrite(connection, buffers, recentKeys, group)) {
            connection.execute("BEGIN");
            try {
                authors.sign(connection, group.getFirst().user);
                long snapshot = lake.metadata().snapshotOf(connection);
                gather(group);
                write.write(snapshot, catalog.at(snapshot));
            } catch (RuntimeException e) {
                rollBack(connection);
                throw e;
            }
            group.forEach(member -> member.submitted = true);
            try {
                commitLock.commit(connection);
                write.committed();
            } catch (EngineException | SqlException e) {
                refuseAll(group, e instanceof EngineException raw ? CommitErrors.explain(raw) : (SqlException) e);
                rollBack(connection);
            }
        }
    }

    private static void rollBack(Connection connection) {
        try {
            connection.execute("ROLLBACK");
        } catch (EngineException _) {
            // DuckDB has ended the transaction either way: after a failed commit, or with its catalog gone.
        }
    }

    private static void refuseAll(List<Member> group, SqlException error) {
        group.stream().filter(member -> member.refusal == null).forEach(member -> member.refusal = error);
    }

    /** Returns true if the member is to lead, and false once another leader has dealt with it. */
    private boolean join(Member member, Connection waiter) {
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
                return false;
            }
            gatheringLeft = gatheringNanos;
            take(member.user);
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
     * Adds latecomers to a group that is being led. The clients that the last commit answered are likely to be back at
     * once, and without them every group is half full. All calls for one group share one short wait.
     */
    @SuppressWarnings("ReferenceEquality") // A member that commits alone has a list of its own.
    private void gather(List<Member> group) {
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

    private void lead(Connection connection) {
        long start = System.nanoTime();
        State outcome = State.ALONE;
        try {
            write(connection, led, false);
            outcome = State.ANSWERED;
        } catch (SqlException | EngineException e) {
            if (led.size() == 1) {
                throw e;
            }
        } finally {
            answer(outcome, System.nanoTime() - start);
        }
    }

    private void answer(State outcome, long nanos) {
        lock.lock();
        try {
            led.forEach(member -> member.state = outcome);
            expected = led.size() + queue.size();
            gatheringNanos = Math.min((nanos - (gatheringNanos - gatheringLeft)) / 2, LONGEST_GATHERING);
            led.clear();
            answered.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
