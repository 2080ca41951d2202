package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.LockTag;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.rules.AdvisoryLock;
import io.lakegate.worker.sql.rules.LockState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts a session's advisory locks. A statement that may postpone its waits has them take place outside DuckDB. */
public final class SessionLocks implements LockState {
    private record Request(AdvisoryLock lock, boolean forTransaction) {}

    /** What the lock functions of one statement did. */
    public record Report(boolean tookAny, List<SqlException> warnings) {}

    private final LockOwner owner;
    private final EndActions endActions;
    private final Locks all;
    private final Map<AdvisoryLock, Integer> ofSession = new HashMap<>();
    private final Set<AdvisoryLock> ofTransaction = new HashSet<>();
    private final Deque<Request> postponed = new ArrayDeque<>();
    private final List<SqlException> warnings = new ArrayList<>();
    private boolean postpones;
    private boolean tookAny;

    public SessionLocks(LockOwner owner, EndActions endActions, Locks all) {
        this.owner = owner;
        this.endActions = endActions;
        this.all = all;
    }

    /** A client that holds a lock for its session would never learn of its loss, so that must end the session. */
    public void whenLost(Runnable endSession) {
        owner.whenLost(() -> {
            if (holdsForSession()) {
                endSession.run();
            }
        });
    }

    /** The one value is the objsubid of pg_locks. */
    private static Lock lockOf(AdvisoryLock lock) {
        LockMode mode = lock.shared() ? LockMode.SHARE : LockMode.EXCLUSIVE;
        return new Lock(Space.ADVISORY, lock.key(), mode, Ranges.of(lock.pair() ? 2 : 1));
    }

    @Override
    public synchronized void lock(AdvisoryLock lock, boolean forTransaction) {
        if (!postponed.isEmpty() || !tryLock(lock, forTransaction)) {
            postponed.add(new Request(lock, forTransaction));
        }
        if (!postpones) {
            awaitPostponed();
        }
    }

    @Override
    public synchronized boolean tryLock(AdvisoryLock lock, boolean forTransaction) {
        awaitPostponed();
        if (!EngineErrors.translating(() -> owner.tryLockByName(lockOf(lock)))) {
            return false;
        }
        took(new Request(lock, forTransaction));
        return true;
    }

    public synchronized void awaitPostponed() {
        try {
            while (!postponed.isEmpty()) {
                owner.lockByName(lockOf(postponed.getFirst().lock()));
                took(postponed.removeFirst());
            }
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        } finally {
            postponed.clear();
        }
    }

    private void took(Request request) {
        tookAny = true;
        if (!request.forTransaction()) {
            ofSession.merge(request.lock(), 1, Integer::sum);
        } else if (ofTransaction.add(request.lock())) {
            endActions.releaseAtEnd(() -> endOfTransaction(request.lock()));
        }
    }

    private synchronized void endOfTransaction(AdvisoryLock lock) {
        ofTransaction.remove(lock);
        releaseUnheld(List.of(lock));
    }

    @Override
    public synchronized boolean unlock(AdvisoryLock lock) {
        awaitPostponed();
        if (!ofSession.containsKey(lock)) {
            warnings.add(SqlState.WARNING.error("you don't own a lock of type "
                    + LockTag.nameOf(lockOf(lock).mode())));
            return false;
        }
        ofSession.computeIfPresent(lock, (_, count) -> count == 1 ? null : count - 1);
        releaseUnheld(List.of(lock));
        return true;
    }

    @Override
    public synchronized void unlockAll() {
        awaitPostponed();
        List<AdvisoryLock> held = List.copyOf(ofSession.keySet());
        ofSession.clear();
        releaseUnheld(held);
    }

    @Override
    public List<Integer> blockers(int waiter) {
        return all.status(false).blockers().getOrDefault(waiter, List.of());
    }

    private void releaseUnheld(Collection<AdvisoryLock> locks) {
        owner.releaseByName(locks.stream()
                .filter(lock -> !ofSession.containsKey(lock) && !ofTransaction.contains(lock))
                .map(SessionLocks::lockOf)
                .toList());
    }

    public synchronized boolean holdsForSession() {
        return !ofSession.isEmpty();
    }

    public synchronized boolean hasPostponed() {
        return !postponed.isEmpty();
    }

    public synchronized void statementBegins(boolean mayPostpone) {
        postpones = mayPostpone;
        tookAny = false;
        warnings.clear();
    }

    public synchronized Report statementEnded() {
        postpones = false;
        postponed.clear();
        return new Report(tookAny, List.copyOf(warnings));
    }
}
