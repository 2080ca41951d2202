package io.lakegate.worker.lock;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.ServerLocks.Verdict;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.rules.AdvisoryLock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Which sessions of this worker hold which advisory locks, and which wait. A session is known by its process id. */
public final class AdvisoryLocks {
    private static final long LOOK_MILLIS = 40;

    /** The catalog server's table of locks has room for a few thousand, and serves other tenants too. */
    private static final int MOST_IN_SERVER = 2_000;

    private static final int MOST = 100_000;

    public record Claim(int pid, AdvisoryLock lock, boolean granted) {}

    private final Waits waits;
    private final @Nullable ServerLocks server;
    private final Map<AdvisoryLock, Set<Integer>> holders = new HashMap<>();

    /** In the order of their arrival. */
    private final Map<Integer, AdvisoryLock> waiting = new LinkedHashMap<>();

    private final Set<Integer> awaitingTurn = ConcurrentHashMap.newKeySet();

    public AdvisoryLocks(Lake lake) {
        waits = new Waits(lake);
        server = lake.hasCatalogServer() ? new ServerLocks(lake) : null;
    }

    public synchronized boolean tryTake(int pid, AdvisoryLock lock) {
        try {
            return grant(pid, lock, false);
        } finally {
            rest();
        }
    }

    /** @param holdsTurn whether the waiter has a SQLite catalog's turn to write */
    public synchronized void take(
            int pid, AdvisoryLock lock, Settings settings, boolean holdsTurn, Connection session) {
        long lockMillis = settings.millis("lock_timeout");
        long deadlockMillis = settings.millis("deadlock_timeout");
        long began = System.nanoTime();
        boolean looked = false;
        List<Waits.Edge> edges = List.of();
        waiting.put(pid, lock);
        try {
            // Those ahead in the queue may be waiting for this session, so after a while a holder passes them.
            while (!grant(pid, lock, !edges.isEmpty())) {
                session.checkInterrupt();
                long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
                if (lockMillis > 0 && waited >= lockMillis) {
                    throw SqlState.LOCK_NOT_AVAILABLE.error("canceling statement due to lock timeout");
                }
                if (!looked && waited >= deadlockMillis) {
                    List<Waits.Edge> own = waits.edges(heldBy(pid), lock);
                    looked = own.isEmpty() || lookForDeadlock(pid, own);
                    edges = looked ? own : edges;
                }
                // Those who wait for the turn do not look for deadlocks, so its holder keeps looking.
                if (looked && holdsTurn && Waits.isDeadlock(List.of(waits.holdingTurn(lock)), waitsBeside(pid))) {
                    throw deadlock(pid);
                }
                wait(LOOK_MILLIS);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted while waiting for a lock", e);
        } finally {
            waiting.remove(pid);
            if (server != null) {
                server.withdraw(edges);
            }
            rest();
            notifyAll();
        }
    }

    private boolean grant(int pid, AdvisoryLock lock, boolean passesQueue) {
        Set<Integer> same = holders.getOrDefault(lock, Set.of());
        Set<Integer> other = holders.getOrDefault(lock.inOtherMode(), Set.of());
        if (same.contains(pid)) {
            return true;
        }
        boolean taken = (!lock.shared() && !same.isEmpty()) || other.size() > (other.contains(pid) ? 1 : 0);
        if (taken || (!passesQueue && !other.contains(pid) && isQueuedFor(pid, lock))) {
            return false;
        }
        if (same.isEmpty()) {
            int most = server == null ? MOST : MOST_IN_SERVER;
            if (holders.size() >= most) {
                throw SqlState.OUT_OF_MEMORY
                        .error("too many advisory locks")
                        .withDetail("The sessions of a worker can hold %d at a time.".formatted(most));
            }
            if (server != null && !server.tryTake(lock)) {
                return false;
            }
        }
        holders.computeIfAbsent(lock, _ -> new HashSet<>()).add(pid);
        return true;
    }

    private boolean isQueuedFor(int pid, AdvisoryLock lock) {
        return waiting.entrySet().stream()
                .takeWhile(waiter -> waiter.getKey() != pid)
                .anyMatch(waiter -> waiter.getValue().conflictsWith(lock));
    }

    /** False if it must look again later. */
    private boolean lookForDeadlock(int pid, List<Waits.Edge> own) {
        List<Waits.Edge> here = waitsBeside(pid);
        Verdict verdict = Waits.isDeadlock(own, here) ? Verdict.DEADLOCK : Verdict.PUBLISHED;
        if (verdict != Verdict.DEADLOCK && server != null) {
            verdict = server.publishUnlessDeadlocked(own, here);
        }
        if (verdict == Verdict.DEADLOCK) {
            throw deadlock(pid);
        }
        return verdict == Verdict.PUBLISHED;
    }

    private List<Waits.Edge> waitsBeside(int pid) {
        List<Waits.Edge> edges = new ArrayList<>();
        waiting.forEach((waiter, lock) -> edges.addAll(waiter == pid ? List.of() : waits.edges(heldBy(waiter), lock)));
        awaitingTurn.forEach(waiter -> heldBy(waiter).forEach(held -> edges.add(waits.awaitingTurn(held))));
        return edges;
    }

    private static SqlException deadlock(int pid) {
        return SqlState.DEADLOCK_DETECTED
                .error("deadlock detected")
                .withDetail("Process %d waits for an advisory lock whose holder is waiting for it.".formatted(pid));
    }

    /** Runs a session's wait for a SQLite catalog's turn to write, which can be part of a deadlock. */
    public void awaitTurn(int pid, Runnable wait) {
        awaitingTurn.add(pid);
        try {
            wait.run();
        } finally {
            awaitingTurn.remove(pid);
        }
    }

    private List<AdvisoryLock> heldBy(int pid) {
        return holders.entrySet().stream()
                .filter(lock -> lock.getValue().contains(pid))
                .map(Map.Entry::getKey)
                .toList();
    }

    public synchronized void release(int pid, Collection<AdvisoryLock> locks) {
        List<AdvisoryLock> free = new ArrayList<>();
        for (AdvisoryLock lock : locks) {
            Set<Integer> pids = holders.get(lock);
            if (pids != null && pids.remove(pid) && pids.isEmpty()) {
                holders.remove(lock);
                free.add(lock);
            }
        }
        if (server != null) {
            server.release(free);
        }
        rest();
        notifyAll();
    }

    private void rest() {
        if (server != null && waiting.isEmpty()) {
            server.rest();
        }
    }

    public synchronized List<Integer> blockers(int pid) {
        AdvisoryLock wanted = waiting.get(pid);
        return claims().stream()
                .filter(claim ->
                        wanted != null && claim.granted() && claim.pid() != pid && wanted.conflictsWith(claim.lock()))
                .map(Claim::pid)
                .distinct()
                .toList();
    }

    public synchronized List<Claim> claims() {
        List<Claim> claims = new ArrayList<>();
        holders.forEach((lock, pids) -> pids.forEach(pid -> claims.add(new Claim(pid, lock, true))));
        waiting.forEach((pid, lock) -> claims.add(new Claim(pid, lock, false)));
        return claims;
    }
}
