package io.lakegate.worker.lock;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.Entry.Claim;
import io.lakegate.worker.lock.Entry.Wait;
import io.lakegate.worker.lock.Request.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Grants locks to the owners of this worker. Whoever frees a lock hands it to the next in its queue, and wakes only that
 * thread. One monitor guards this, its {@link LockTable} and its {@link Membership}.
 */
public final class Locks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Locks.class);
    private static final long INTERNAL_DEADLOCK_MILLIS = 1000;

    private final LockTable table = new LockTable();
    private final @Nullable Membership membership;

    /** The entries of this worker's owners, by number. */
    private final Map<Long, Entry> entries = new LinkedHashMap<>();

    private final Map<Party, Request> pending = new LinkedHashMap<>();

    /** Those who have claims. */
    private final Map<Party, LockOwner> holders = new HashMap<>();

    private final AtomicLong parties = new AtomicLong(UUID.randomUUID().getLeastSignificantBits());
    private long numbers;
    private long clock;

    /** For a worker that has its lake to itself. */
    public Locks() {
        membership = null;
    }

    Locks(LockLog log) {
        membership = new Membership(this, table, log);
    }

    /** A lake that is attached read-only cannot write the catalog's table of locks. */
    public static Locks of(Lake lake) {
        return lake.catalogServer()
                .filter(_ -> !lake.isReadOnly())
                .map(server -> new Locks(new ServerLockLog(server)))
                .orElseGet(Locks::new);
    }

    /**
     * @param settings gives lock_timeout and deadlock_timeout, in milliseconds
     * @param checkInterrupt ends a wait by throwing. Whoever makes it throw must then call {@link LockOwner#wake}
     */
    public LockOwner sessionOwner(
            int pid, ToLongFunction<String> settings, Runnable checkInterrupt, Runnable beforeWait) {
        return new LockOwner(this, new Party(parties.incrementAndGet(), pid), settings, checkInterrupt, beforeWait);
    }

    /** For work of no session, which has no timeouts. While it waits, the check is run 20 times a second. */
    public LockOwner internalOwner(Runnable checkInterrupt) {
        return sessionOwner(
                0, name -> name.equals("deadlock_timeout") ? INTERNAL_DEADLOCK_MILLIS : 0, checkInterrupt, () -> {});
    }

    /** The parts that the owner does not hold in that mode, or, if a stronger one will do, in that either. */
    synchronized List<Lock> unheld(LockOwner owner, List<Lock> locks, boolean strongerWillDo) {
        List<Lock> unheld = new ArrayList<>(locks.size());
        for (Lock lock : locks) {
            Lock rest = table.unheld(
                    owner.party, lock, mode -> strongerWillDo ? mode.covers(lock.mode()) : mode == lock.mode());
            if (!rest.ranges().isEmpty()) {
                unheld.add(rest);
            }
        }
        return unheld;
    }

    /** The parts for which the owner would have to wait, or else the others. */
    synchronized List<Lock> parts(LockOwner owner, List<Lock> locks, boolean free) {
        Wait wait = newWait(owner, locks, 0);
        return locks.stream()
                .map(lock -> {
                    Ranges refused = table.refused(wait, lock);
                    return lock.on(free ? lock.ranges().minus(refused) : refused);
                })
                .filter(lock -> !lock.ranges().isEmpty())
                .toList();
    }

    synchronized long releaseCount() {
        return table.releases.count();
    }

    synchronized boolean wereReleased(List<Lock> locks, long since) {
        return table.releases.concern(locks, since);
    }

    synchronized Request request(LockOwner owner, List<Lock> locks, long deadlockMillis) {
        Request request = new Request(owner, newWait(owner, locks, deadlockMillis), true, Disclosure.neededFor(locks));
        pending.put(owner.party, request);
        if (isFree(request)) {
            claim(request);
        } else {
            enqueue(request);
            if (table.holders(request.wanted).isEmpty()) {
                reconsider(request, List.of());
            }
        }
        return request;
    }

    /** Claims the parts that seem free. With none, the request only brings the news of the other workers. */
    synchronized Request attempt(LockOwner owner, List<Lock> locks, Disclosure needs) {
        List<Lock> free = isTold(needs) ? parts(owner, locks, true) : List.of();
        long ticket = table.ticket(owner.party, locks, tick());
        Request request = new Request(owner, newWait(owner, free, 0).with(++numbers, ticket, List.of()), false, needs);
        pending.put(owner.party, request);
        claim(request);
        return request;
    }

    private Wait newWait(LockOwner owner, List<Lock> locks, long deadlockMillis) {
        long now = tick();
        long ticket = table.ticket(owner.party, locks, now);
        return new Wait(++numbers, owner.party, locks, ticket, now, now + deadlockMillis * 1000, List.of());
    }

    private long tick() {
        clock = Math.max(clock + 1, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
        return clock;
    }

    private boolean isTold(Disclosure needs) {
        return membership == null || membership.peers.allTell(needs);
    }

    private boolean isFree(Request request) {
        return !table.isBlocked(request.wanted) && isTold(request.needs);
    }

    private void claim(Request request) {
        List<Claim> claims = new ArrayList<>();
        for (Lock lock : request.wanted.locks()) {
            Lock rest = table.unheld(request.owner.party, lock, mode -> mode == lock.mode());
            if (!rest.ranges().isEmpty()) {
                claims.add(addClaim(request.owner, rest));
            }
        }
        request.claims = claims;
        request.state = State.CLAIMED;
        if (membership == null || membership.decidesAlone(request)) {
            end(request, State.GRANTED);
        } else {
            request.round = membership.askForRound(request.needs);
        }
    }

    private Claim addClaim(LockOwner owner, Lock lock) {
        Claim claim = new Claim(++numbers, owner.party, lock);
        add(claim);
        owner.claims++;
        holders.put(owner.party, owner);
        return claim;
    }

    private void enqueue(Request request) {
        add(request.wanted);
        request.state = State.QUEUED;
        if (membership == null || membership.decidesAlone(request)) {
            request.isContended = true;
        } else {
            request.round = membership.askForRound(request.needs);
        }
    }

    private void add(Entry entry) {
        entries.put(entry.number(), entry);
        table.add(entry);
        if (membership != null) {
            membership.added(entry);
        }
    }

    /** Returns whether other workers had been told of it. One that was lost is gone already. */
    private boolean remove(LockOwner owner, Entry entry) {
        if (entries.remove(entry.number()) == null) {
            return false;
        }
        table.remove(entry);
        if (entry instanceof Claim && --owner.claims == 0) {
            holders.remove(owner.party);
        }
        return membership != null && membership.removed(entry);
    }

    private void withdraw(Request request) {
        remove(request.owner, request.wanted);
        request.claims.forEach(claim -> remove(request.owner, claim));
        request.claims = List.of();
    }

    private void end(Request request, State state) {
        pending.remove(request.owner.party);
        request.state = state;
        request.wake();
    }

    private void fail(Request request, RuntimeException failure) {
        withdraw(request);
        request.failure = failure;
        end(request, State.FAILED);
    }

    /** Gives up the request, and what it has just been granted. */
    synchronized void cancel(Request request) {
        withdraw(request);
        end(request, State.REFUSED);
        handOver();
    }

    private void handOver() {
        for (Collection<Wait> waits = table.takeLoosened(); !waits.isEmpty(); waits = table.takeLoosened()) {
            waits.forEach(this::offer);
        }
    }

    private void offer(Wait wait) {
        Request request = pending.get(wait.party());
        if (request != null && request.state == State.QUEUED && isFree(request)) {
            remove(request.owner, request.wanted);
            claim(request);
        }
    }

    /** Moves the request past those who wait for it, and notes for whom it works now. */
    synchronized void reconsider(Request request, List<Long> followers) {
        if (request.state != State.QUEUED) {
            return;
        }
        Wait wait = request.wanted;
        long ticket = new WaitGraph(table).ticketPastDependants(wait);
        if (ticket != wait.ticket() || !followers.equals(wait.followers())) {
            remove(request.owner, wait);
            request.wanted = wait.with(++numbers, ticket, followers);
            enqueue(request);
            offer(request.wanted);
            handOver();
        }
    }

    synchronized void lookForDeadlock(Request request, boolean isFirstLook) {
        reconsider(request, request.wanted.followers());
        if (request.state == State.QUEUED) {
            new WaitGraph(table).deadlockOf(request.wanted, isFirstLook).ifPresent(error -> fail(request, error));
            handOver();
        }
    }

    /** Returns claims for the kept locks, which must be parts of the released. Nobody can take those in between. */
    synchronized List<Claim> release(LockOwner owner, Collection<Claim> claims, List<Lock> kept) {
        boolean wereLost = !claims.stream().allMatch(claim -> entries.containsKey(claim.number()));
        if (wereLost && !kept.isEmpty()) {
            return List.copyOf(claims);
        }
        boolean wereTold = false;
        for (Claim claim : claims) {
            wereTold |= remove(owner, claim);
        }
        List<Claim> rest = kept.stream().map(lock -> addClaim(owner, lock)).toList();
        handOver();
        if (wereTold && membership != null && owner.party.isSession()) {
            // The client may go straight to another worker, and ask there for the lock without waiting.
            membership.awaitRound();
        }
        return rest;
    }

    /** Takes all its locks from an owner, which then cannot commit. */
    synchronized void revoke(LockOwner owner) {
        revokeAll(List.of(owner));
    }

    private void revokeAll(List<LockOwner> owners) {
        Map<Party, LockOwner> losers = new HashMap<>();
        for (LockOwner owner : owners) {
            losers.put(owner.party, owner);
            Request request = pending.get(owner.party);
            if (request != null) {
                withdraw(request);
            }
            if (owner.claims > 0) {
                owner.lose();
            }
            if (request != null) {
                fail(request, LockOwner.lost());
            }
        }
        for (Entry entry : List.copyOf(entries.values())) {
            LockOwner owner = losers.get(entry.party());
            if (owner != null) {
                remove(owner, entry);
            }
        }
        handOver();
    }

    /** Returns once it is known whether the other workers have taken this one for dead. Mostly that is at once. */
    void confirm() {
        synchronized (this) {
            if (membership == null || membership.isConfirmed()) {
                return;
            }
        }
        if (!internalOwner(() -> {}).refresh(Disclosure.NONE)) {
            throw LockOwner.lost();
        }
    }

    /** After an exchange, which has brought the table up to date. */
    void settle(long round) {
        for (Request request : List.copyOf(pending.values())) {
            if (request.round > round) {
                continue;
            }
            if (request.state == State.CLAIMED) {
                if (isFree(request)) {
                    end(request, State.GRANTED);
                } else if (request.mayWait) {
                    withdraw(request);
                    request.wanted =
                            request.wanted.with(++numbers, request.wanted.ticket(), request.wanted.followers());
                    enqueue(request);
                } else if (!request.claims.isEmpty()) {
                    withdraw(request);
                    end(request, State.REFUSED);
                }
            } else if (!request.isContended && isTold(request.needs) && table.isBlocked(request.wanted)) {
                request.isContended = true;
                request.wake();
            }
        }
        List.copyOf(table.waits()).forEach(this::offer);
        handOver();
    }

    /** After an exchange has failed. Those who wait for someone go on waiting. */
    void failUnsettled(RuntimeException failure) {
        List.copyOf(pending.values()).stream()
                .filter(request -> request.state == State.CLAIMED || !request.isContended)
                .forEach(request -> fail(request, failure));
        handOver();
    }

    /** After the other workers have, or may have, taken this one for dead. Returns whether any lock was held. */
    boolean loseAll() {
        // A claim that has not been granted yet is simply posted again.
        List<LockOwner> losers = holders.values().stream()
                .filter(owner -> {
                    Request request = pending.get(owner.party);
                    return request == null || owner.claims > request.claims.size();
                })
                .toList();
        revokeAll(losers);
        return !losers.isEmpty();
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    Collection<Request> pending() {
        return pending.values();
    }

    boolean isLocal(Party party) {
        return holders.containsKey(party) || pending.containsKey(party);
    }

    /** Who holds and awaits what on all workers. If some do not answer within moments, it is without their news. */
    public LockStatus status(boolean withAllTableLocks) {
        if (membership != null) {
            try {
                internalOwner(() -> {}).refresh(withAllTableLocks ? Disclosure.ALL : Disclosure.MOST);
            } catch (SqlException e) {
                LOG.debug("Cannot read the locks of other workers", e);
            }
        }
        synchronized (this) {
            Stream<Entry> others = membership == null ? Stream.empty() : membership.peers.entries();
            return LockStatus.of(table, Stream.concat(entries.values().stream(), others));
        }
    }

    @Override
    public void close() {
        if (membership != null) {
            membership.close();
        }
    }
}
