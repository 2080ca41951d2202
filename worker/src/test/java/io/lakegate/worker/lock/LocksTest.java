package io.lakegate.worker.lock;

import static io.lakegate.worker.lock.Sessions.failureOf;
import static io.lakegate.worker.lock.Sessions.rows;
import static io.lakegate.worker.lock.Sessions.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lock.Sessions.Session;
import io.lakegate.worker.sql.analysis.LockMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The same rules hold within one worker, and between three. */
@ParameterizedClass
@ValueSource(ints = {0, 3})
@Timeout(60)
class LocksTest {
    private final Sessions sessions;
    private final Session a;
    private final Session b;
    private final Session c;

    LocksTest(int sharing) {
        sessions = new Sessions(sharing);
        a = sessions.open();
        b = sessions.open();
        c = sessions.open();
    }

    @AfterEach
    void close() {
        sessions.close();
    }

    @Test
    void writersQueueBehindAWaitingMigrationButAHolderGoesAhead() throws Exception {
        a.lock(table(1, LockMode.ROW_EXCLUSIVE));
        Future<Grant> migration = b.waitFor(table(1, LockMode.ACCESS_EXCLUSIVE));
        assertThat(b.blockers()).containsExactly(a.pid);
        c.worker.status(false);
        Future<Grant> writer = c.waitFor(table(1, LockMode.ROW_EXCLUSIVE));
        assertThat(c.blockers()).containsExactly(b.pid);

        assertThat(a.lock(table(1, LockMode.ROW_SHARE))).isEqualTo(Grant.HELD_ALREADY);
        assertThat(a.lock(table(1, LockMode.SHARE))).isEqualTo(Grant.GRANTED);
        a.owner.releaseAll();

        assertThat(migration.get()).isEqualTo(Grant.GRANTED_AFTER_WAIT);
        assertThat(c.blockers()).containsExactly(b.pid);
        b.owner.releaseAll();
        assertThat(writer.get()).isEqualTo(Grant.GRANTED_AFTER_WAIT);
    }

    @Test
    void writersOfARowAreServedInOrder() throws Exception {
        a.lock(rows(7));
        Map<Session, Future<Grant>> queue = new LinkedHashMap<>();
        for (int i = 0; i < 8; i++) {
            Session next = sessions.open();
            queue.put(next, next.waitFor(rows(7)));
        }
        assertThat(b.lock(rows(6, 8))).isEqualTo(Grant.GRANTED);

        Session holder = a;
        for (Session next : List.copyOf(queue.keySet())) {
            holder.owner.releaseAll();
            queue.remove(next).get();
            assertThat(queue.values()).noneMatch(Future::isDone);
            holder = next;
        }
    }

    @Test
    void sharedLockOnARowPassesThoseWhoWait() throws Exception {
        Lock shared = new Lock(Space.ROWS, 1, LockMode.FOR_KEY_SHARE, Ranges.of(7));
        a.lock(shared);
        Future<Grant> delete = b.waitFor(rows(7));

        assertThat(c.lock(shared)).isEqualTo(Grant.GRANTED);
        assertThat(delete).isNotDone();
    }

    @Test
    void waitThatEndsLetsThoseBehindItGoOn() throws Exception {
        a.lock(rows(1));
        Future<Grant> cancelled = b.waitFor(rows(1, 2));
        Future<Grant> behind = c.waitFor(rows(2));

        b.cancel();

        assertThat(failureOf(cancelled).state()).isEqualTo(SqlState.QUERY_CANCELED);
        assertThat(behind.get()).isEqualTo(Grant.GRANTED_AFTER_WAIT);
        a.settings.put("lock_timeout", 1L);
        assertThatThrownBy(() -> a.lock(rows(2, 3))).hasMessageContaining("lock timeout");
        assertThat(a.owner.holds(rows(3))).isFalse();
        assertThat(a.lock(rows(3))).isEqualTo(Grant.GRANTED);
    }

    @Test
    void tryTakesWhatIsFreeAndSeesAReleaseAtOnce() {
        a.lock(rows(2, 3));

        assertThat(c.owner.heldByOthers(Space.ROWS, 1, LockMode.FOR_SHARE)).isEqualTo(Ranges.of(2, 3));
        assertThat(b.owner.tryLock(List.of(rows(1, 2, 3, 4)))).containsExactly(rows(2, 3));
        assertThat(b.owner.holds(rows(1, 4))).isTrue();
        a.owner.releaseSince(0, List.of(rows(3)));
        assertThat(b.owner.tryLock(List.of(rows(2, 3)))).containsExactly(rows(3));
    }

    @Test
    void exactlyOneOfThoseWhoTryAtOnceSucceeds() throws Exception {
        for (long row = 0; row < 200; row++) {
            List<Lock> lock = List.of(rows(row));
            List<Future<Boolean>> tries = Stream.of(a, b, c)
                    .map(one -> sessions.start(() -> one.owner.tryLock(lock).isEmpty()))
                    .toList();

            assertThat(List.of(
                            tries.get(0).get(), tries.get(1).get(), tries.get(2).get()))
                    .containsOnlyOnce(true);
        }
    }

    @Test
    void locksByNameOutlastTheOthers() {
        Lock named = new Lock(Space.ADVISORY, 5, LockMode.EXCLUSIVE, Ranges.of(1));
        a.lock(rows(1));
        int mark = a.owner.mark();
        a.owner.lockByName(named);
        a.lock(rows(1, 2));

        a.owner.releaseSince(mark);

        assertThat(b.owner.tryLock(List.of(rows(1, 2)))).containsExactly(rows(1));
        assertThat(b.owner.tryLockByName(named)).isFalse();
        a.owner.releaseByName(List.of(named));
        assertThat(b.owner.tryLockByName(named)).isTrue();
    }

    @Test
    void firstWhoseTimeoutRunsOutInACycleIsTheVictim() throws Exception {
        a.lock(table(1, LockMode.SHARE));
        b.lock(rows(1));
        c.lock(rows(2));
        c.settings.put("deadlock_timeout", 20L);
        Future<Grant> first = a.waitFor(rows(1));
        Future<Grant> second = b.waitFor(rows(2));

        SqlException error = failureOf(c.waitFor(table(1, LockMode.ROW_EXCLUSIVE)));

        assertThat(error.state()).isEqualTo(SqlState.DEADLOCK_DETECTED);
        assertThat(error.fields().get(SqlException.Field.DETAIL).lines())
                .hasSize(3)
                .first()
                .asString()
                .matches("Process 3 waits for RowExclusiveLock on relation 1 of database \\d+; blocked by process 1.");
        second.get();
        b.owner.releaseAll();
        first.get();
    }

    @Test
    void cycleThroughAQueueIsUndoneWithoutAVictim() throws Exception {
        a.lock(table(1, LockMode.ROW_EXCLUSIVE));
        c.lock(rows(1));
        c.settings.put("deadlock_timeout", 100L);
        Future<Grant> migration = b.waitFor(table(1, LockMode.ACCESS_EXCLUSIVE));
        c.worker.status(false);
        Future<Grant> queued = c.waitFor(table(1, LockMode.ROW_EXCLUSIVE));
        Future<Grant> closing = a.waitFor(rows(1));

        queued.get();
        c.owner.releaseAll();
        closing.get();
        a.owner.releaseAll();
        migration.get();
    }

    @Test
    void sessionIsTheVictimOfACycleThroughACommitsLeader() throws Exception {
        Lock files = new Lock(Space.FILES, 1, LockMode.EXCLUSIVE, Ranges.ALL);
        a.lock(rows(1));
        b.lock(files);
        b.settings.put("deadlock_timeout", 10L);
        Future<Grant> session = b.waitFor(rows(1));

        a.worker.internalOwner(() -> {}).lockFor(() -> List.of(a.owner), List.of(files));

        assertThat(failureOf(session).state()).isEqualTo(SqlState.DEADLOCK_DETECTED);
    }

    @Test
    void statementCanLockAQuarterOfAMillionScatteredRows() {
        Lock many = rows(LongStream.range(0, 250_000).map(i -> 3 * i).toArray());
        a.lock(rows(300));

        assertThat(b.owner.tryLock(List.of(many))).containsExactly(rows(300));
        assertThat(c.owner.tryLock(List.of(rows(3, 4)))).containsExactly(rows(3));
    }

    @Test
    void randomTransactionsNeverHoldConflictingLocksAndAllEnd() throws Exception {
        Map<Integer, List<Lock>> held = new HashMap<>();
        List<Future<Integer>> clients = Stream.generate(sessions::open).limit(6).toList().stream()
                .map(client -> sessions.start(() -> transact(client, held)))
                .toList();

        for (Future<Integer> finished : clients) {
            assertThat(finished.get()).isPositive();
        }
        assertThat(a.worker.status(true).lines()).isEmpty();
    }

    private static int transact(Session client, Map<Integer, List<Lock>> held) {
        Random random = new Random(client.pid);
        client.settings.putAll(Map.of("deadlock_timeout", 5L, "lock_timeout", client.pid % 2 * 20L));
        int finished = 0;
        for (int i = 0; i < 150; i++) {
            try {
                for (int step = 0; step < 3; step++) {
                    LockMode mode = LockMode.values()[random.nextInt(random.nextInt(8) == 0 ? 8 : 3)];
                    Lock lock =
                            step == 0 ? table(random.nextInt(2), mode) : rows(random.nextInt(30), random.nextInt(30));
                    if (random.nextBoolean()) {
                        client.lock(lock);
                    } else if (!client.owner.tryLock(List.of(lock)).isEmpty()) {
                        continue;
                    }
                    synchronized (held) {
                        held.forEach((pid, locks) ->
                                assertThat(locks).noneMatch(other -> pid != client.pid && other.conflictsWith(lock)));
                        held.computeIfAbsent(client.pid, _ -> new ArrayList<>()).add(lock);
                    }
                    Thread.yield();
                }
                finished++;
            } catch (SqlException e) {
                assertThat(e.state()).isIn(SqlState.DEADLOCK_DETECTED, SqlState.LOCK_NOT_AVAILABLE);
            } finally {
                synchronized (held) {
                    held.remove(client.pid);
                }
                client.owner.releaseAll();
            }
        }
        return finished;
    }
}
