package io.lakegate.worker.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lock.Entry.Claim;
import io.lakegate.worker.lock.Request.State;
import io.lakegate.worker.sql.analysis.LockMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A session, or a piece of background work, as a holder of locks. Its own locks never conflict. One thread at a time
 * takes and releases them.
 *
 * <p>Most locks are released newest first, back to a {@link #mark}. Those taken by name are apart from that, and are
 * released one by one. No object may be locked in both ways.
 */
public final class LockOwner {
    private static final long CHECK_NANOS = MILLISECONDS.toNanos(50);

    /** Another worker that does not answer for this long counts as holding whatever is asked for. */
    private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(3000);

    private static final int MOST_BY_NAME = 100_000;

    final Party party;

    /** How many it has in the table. {@link Locks} keeps the count. */
    int claims;

    private final Locks manager;
    private final ToLongFunction<String> settings;
    private final Runnable checkInterrupt;
    private final Runnable beforeWait;
    private final List<Claim> taken = new ArrayList<>();
    private final Map<Lock, List<Claim>> named = new HashMap<>();
    private volatile Runnable beforeAnyWait = () -> {};
    private volatile @Nullable Thread waiter;
    private volatile boolean isLost;
    private volatile Runnable onLoss = () -> {};

    LockOwner(
            Locks manager, Party party, ToLongFunction<String> settings, Runnable checkInterrupt, Runnable beforeWait) {
        this.manager = manager;
        this.party = party;
        this.settings = settings;
        this.checkInterrupt = checkInterrupt;
        this.beforeWait = beforeWait;
    }

    /** Waits until it can have all of the locks, and takes none before that. */
    public Grant lock(List<Lock> locks) {
        return lockFor(List::of, locks);
    }

    /** @param followers those who cannot go on until this owner does, so that a deadlock through them is found */
    public Grant lockFor(Supplier<List<LockOwner>> followers, List<Lock> locks) {
        List<Lock> wanted = unheld(locks, true);
        if (wanted.isEmpty()) {
            return Grant.HELD_ALREADY;
        }
        Request request = acquire(wanted, beforeWait, followers);
        taken.addAll(request.claims);
        return request.isContended ? Grant.GRANTED_AFTER_WAIT : Grant.GRANTED;
    }

    /** Does the work, and runs the action whenever that is about to wait for a lock. It prevents the wait by throwing. */
    public void watchingWaits(Runnable action, Runnable work) {
        beforeAnyWait = action;
        try {
            work.run();
        } finally {
            beforeAnyWait = () -> {};
        }
    }

    /** Takes every part that is free, and returns the rest. */
    public List<Lock> tryLock(List<Lock> locks) {
        return takeFree(locks, true, taken::addAll);
    }

    /** Any thread may call it, so it does not say that it begins to wait. */
    public void lockByName(Lock lock) {
        requireRoom();
        List<Lock> wanted = unheld(List.of(lock), false);
        if (!wanted.isEmpty()) {
            named.put(lock, acquire(wanted, () -> {}, List::of).claims);
        }
    }

    /** For a lock on one value. */
    public boolean tryLockByName(Lock lock) {
        requireRoom();
        return takeFree(List.of(lock), false, granted -> named.put(lock, granted))
                .isEmpty();
    }

    private void requireRoom() {
        if (named.size() >= MOST_BY_NAME) {
            throw SqlState.OUT_OF_MEMORY
                    .error("too many advisory locks")
                    .withDetail("A session can hold %d at a time.".formatted(MOST_BY_NAME));
        }
    }

    public void releaseByName(List<Lock> locks) {
        List<Claim> released = new ArrayList<>();
        locks.forEach(lock -> released.addAll(Objects.requireNonNullElse(named.remove(lock), List.of())));
        release(released, List.of());
    }

    private List<Lock> unheld(List<Lock> locks, boolean strongerWillDo) {
        if (isLost && taken.isEmpty() && named.isEmpty()) {
            isLost = false;
        }
        requireNotLost();
        return manager.unheld(this, locks, strongerWillDo);
    }

    private Request acquire(List<Lock> locks, Runnable announce, Supplier<List<LockOwner>> followers) {
        long deadlockMillis = settings.applyAsLong("deadlock_timeout");
        Request request = manager.request(this, locks, deadlockMillis);
        return awaiting(request, () -> {
            long began = System.nanoTime();
            awaitAnswer(request, began + PATIENCE_NANOS);
            if (request.isPending()) {
                beforeAnyWait.run();
                announce.run();
                awaitGrant(request, began, MILLISECONDS.toNanos(deadlockMillis), followers);
            }
        });
    }

    private Request awaiting(Request request, Runnable wait) {
        if (request.isPending()) {
            waiter = Thread.currentThread();
            try {
                wait.run();
            } catch (RuntimeException | Error e) {
                manager.cancel(request);
                throw e;
            } finally {
                waiter = null;
            }
        }
        if (request.state == State.FAILED) {
            RuntimeException failure = Objects.requireNonNull(request.failure);
            throw failure instanceof SqlException error ? error : new IllegalStateException(failure);
        }
        return request;
    }

    /** Asking the other workers is not yet a wait for a lock, so lock_timeout does not end it. */
    private void awaitAnswer(Request request, long until) {
        while (request.isPending() && !request.isContended && System.nanoTime() - until < 0) {
            LockSupport.parkNanos(this, CHECK_NANOS);
            if (request.isPending()) {
                checkInterrupt.run();
            }
        }
    }

    private void awaitGrant(Request request, long began, long deadlockNanos, Supplier<List<LockOwner>> followers) {
        long timeout = MILLISECONDS.toNanos(settings.applyAsLong("lock_timeout"));
        long look = deadlockNanos;
        while (request.isPending()) {
            checkInterrupt.run();
            long waited = System.nanoTime() - began;
            if (timeout > 0 && waited >= timeout) {
                throw SqlState.LOCK_NOT_AVAILABLE.error("canceling statement due to lock timeout");
            }
            if (!party.isSession()) {
                manager.reconsider(
                        request,
                        followers.get().stream().map(owner -> owner.party.id()).toList());
            }
            if (waited >= look) {
                manager.lookForDeadlock(request, look == deadlockNanos);
                // The victim of a first look must have time to tell the other workers that it has given up.
                look = waited + Math.max(deadlockNanos, 10 * CHECK_NANOS);
            } else {
                long next = timeout > 0 ? Math.min(timeout, look) : look;
                LockSupport.parkNanos(this, party.isSession() ? next - waited : Math.min(next - waited, CHECK_NANOS));
            }
        }
    }

    /** Refuses a part only on news that is newer than the call, and than the last claim that it had to take back. */
    private List<Lock> takeFree(List<Lock> locks, boolean strongerWillDo, Consumer<List<Claim>> keep) {
        long until = System.nanoTime() + PATIENCE_NANOS;
        List<Lock> rest = unheld(locks, strongerWillDo);
        boolean isCurrent = false;
        while (!rest.isEmpty() && !(isCurrent && manager.parts(this, rest, true).isEmpty())) {
            Request request = attempt(rest, Disclosure.neededFor(rest), until);
            isCurrent = request.state == State.GRANTED;
            if (isCurrent && !request.claims.isEmpty()) {
                keep.accept(request.claims);
                rest = unheld(rest, strongerWillDo);
            }
            if (System.nanoTime() - until >= 0) {
                break;
            }
        }
        return rest;
    }

    private Request attempt(List<Lock> locks, Disclosure needs, long until) {
        Request request = manager.attempt(this, locks, needs);
        return awaiting(request, () -> {
            awaitAnswer(request, until);
            if (request.isPending()) {
                manager.cancel(request);
            }
        });
    }

    /** Brings the table up to date with the other workers. Returns false if one does not answer. */
    boolean refresh(Disclosure needs) {
        return attempt(List.of(), needs, System.nanoTime() + PATIENCE_NANOS).state == State.GRANTED;
    }

    public boolean holds(Lock lock) {
        return manager.unheld(this, List.of(lock), true).isEmpty();
    }

    /** Stands for this moment in {@link #wereHeldSince}. */
    public long now() {
        return manager.releaseCount();
    }

    /** For locks that it has just been granted: whether a writer may have had one of them since that moment. */
    public boolean wereHeldSince(long moment, List<Lock> locks) {
        return manager.wereReleased(locks, moment);
    }

    /** The values that would be refused now. */
    public Ranges heldByOthers(Space space, long object, LockMode mode) {
        List<Lock> all = List.of(new Lock(space, object, mode, Ranges.ALL));
        refresh(Disclosure.neededFor(all));
        List<Lock> refused = manager.parts(this, unheld(all, true), false);
        return refused.isEmpty() ? Ranges.NONE : refused.getFirst().ranges();
    }

    /**
     * Throws if the locks have been lost with the connection to the catalog. Under the commit lock, they cannot be lost
     * after this until that is released. Another thread may call it while the owner's own waits for the commit.
     */
    public void requireHeld() {
        if (!taken.isEmpty() || !named.isEmpty()) {
            manager.confirm();
            requireNotLost();
        }
    }

    private void requireNotLost() {
        if (isLost) {
            throw lost();
        }
    }

    static SqlException lost() {
        return SqlState.SERIALIZATION_FAILURE
                .error("could not keep the transaction's locks")
                .withDetail(
                        "The worker was out of touch with the lake's catalog database, so others may have taken them.")
                .withHint("The transaction might succeed if retried.");
    }

    void lose() {
        isLost = true;
        Thread.startVirtualThread(onLoss);
    }

    /** The action runs on a thread of its own. */
    public void whenLost(Runnable action) {
        onLoss = action;
    }

    /** Makes a waiting owner look for an interrupt. Any thread may call it. */
    public void wake() {
        LockSupport.unpark(waiter);
    }

    /** Frees the locks of an owner whose thread is stuck. Any thread may call it. */
    public void revoke() {
        manager.revoke(this);
    }

    public int mark() {
        return taken.size();
    }

    public void releaseSince(int mark) {
        releaseSince(mark, List.of());
    }

    public void releaseSince(int mark, List<Lock> except) {
        List<Claim> since = taken.subList(Math.min(mark, taken.size()), taken.size());
        List<Claim> whole = new ArrayList<>();
        List<Claim> released = new ArrayList<>();
        List<Lock> parts = new ArrayList<>();
        for (Claim claim : since) {
            Lock lock = claim.lock();
            Ranges keeps = Ranges.NONE;
            for (Lock other : except) {
                if (lock.isOnSameObject(other) && lock.mode().covers(other.mode())) {
                    keeps = keeps.union(other.ranges().intersect(lock.ranges()));
                }
            }
            if (keeps.equals(lock.ranges())) {
                whole.add(claim);
            } else {
                released.add(claim);
                parts.add(lock.on(keeps));
            }
        }
        parts.removeIf(part -> part.ranges().isEmpty());
        since.clear();
        taken.addAll(whole);
        taken.addAll(release(released, parts));
    }

    private List<Claim> release(List<Claim> released, List<Lock> kept) {
        return released.isEmpty() ? List.of() : manager.release(this, released, kept);
    }

    /** All but those taken by name. */
    public void releaseAll() {
        releaseSince(0);
    }
}
