package io.lakegate.worker.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lakegate.worker.lake.CatalogServer;
import io.lakegate.worker.lock.Entry.Wait;
import io.lakegate.worker.lock.LockLog.News;
import io.lakegate.worker.lock.LockLog.Standing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shares this worker's locks with the other workers of its lake, through a {@link LockLog}. A thread exchanges bulletins
 * with them while the worker uses locks. Each exchange serves all the requests that have come since the last.
 *
 * <p>A claim is posted, and granted only if none that conflicts was posted before. So of two that conflict, the later
 * one sees the earlier, and is taken back. Waits are posted too, which makes queues and deadlocks known everywhere.
 *
 * <p>A worker may keep locks to itself, as far as the others' {@link Disclosure}s allow. It first posts that it will,
 * and begins only if it then finds nobody who has asked for more. Whoever asks later waits until it has posted them.
 *
 * <p>A worker is evicted only under the commit lock, and only after it has been seen without a lease for longer than it
 * trusts its own last sight of that lease. So a worker that is confirmed under the commit lock still has its locks.
 */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private static final long TRUST = MILLISECONDS.toNanos(500);
    private static final long GRACE = TRUST + TRUST / 10;

    /** PgBouncer passes on no NOTIFY, so the log is read at intervals, which are short while a lock is awaited. */
    private static final long SHORTEST_PAUSE = MILLISECONDS.toNanos(5);

    private static final long PAUSE_AMONG_PEERS = MILLISECONDS.toNanos(50);
    private static final long PAUSE_ALONE = MILLISECONDS.toNanos(100);

    /** A migration's next statement then need not ask the others for their table locks again. */
    private static final long KEEPS_ASKING = MILLISECONDS.toNanos(1000);

    private static final long LEAVES_AFTER = MILLISECONDS.toNanos(5000);
    private static final long LONGEST_RELEASE = MILLISECONDS.toNanos(1000);
    private static final int BULLETINS_BETWEEN_WHOLE = 100;

    final Peers peers;
    private final Locks locks;
    private final LockTable table;
    private final LockLog log;

    private final Map<Long, Entry> untold = new LinkedHashMap<>();
    private final Set<Long> told = new HashSet<>();
    private final List<Long> removed = new ArrayList<>();
    private Disclosure tells = Disclosure.ALL;
    private @Nullable Bulletin lastPosted;
    private boolean owesWhole = true;
    private int postsSinceWhole;
    private int strongEntries;

    private @Nullable Thread thread;
    private boolean isClosed;
    private boolean isWanted;
    private long roundsBegun;
    private long roundsEnded;
    private long confirmedAt = System.nanoTime() - TRUST;
    private long usedAt;
    private long askedAllAt = System.nanoTime() - KEEPS_ASKING;
    private long heardAt;

    Membership(Locks locks, LockTable table, LockLog log) {
        this.locks = locks;
        this.table = table;
        this.log = log;
        peers = new Peers(table);
    }

    boolean isConfirmed() {
        return System.nanoTime() - confirmedAt < TRUST;
    }

    boolean decidesAlone(Request request) {
        usedAt = System.nanoTime();
        List<Lock> wanted = request.wanted.locks();
        return isConfirmed()
                && (tells == Disclosure.NONE
                        || (!wanted.isEmpty()
                                && request.state == Request.State.CLAIMED
                                && !tells.includes(Disclosure.revealing(wanted))));
    }

    /** Returns the number of the exchange that will tell of all that has changed so far. */
    long askForRound(Disclosure needs) {
        if (needs == Disclosure.ALL) {
            askedAllAt = System.nanoTime();
        }
        isWanted = true;
        if (thread == null) {
            usedAt = System.nanoTime();
            thread = Thread.ofPlatform().name("lock-exchange").daemon().start(this::run);
        }
        LockSupport.unpark(thread);
        return roundsBegun + 1;
    }

    /** It gives up after a while, since the catalog may be out of reach. */
    void awaitRound() {
        long round = askForRound(Disclosure.NONE);
        long until = System.nanoTime() + LONGEST_RELEASE;
        try {
            while (roundsEnded < round && until - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(locks, until - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void added(Entry entry) {
        strongEntries += isStrong(entry) ? 1 : 0;
        if (mustTell(entry)) {
            untold.put(entry.number(), entry);
        }
    }

    /** Returns whether the others had been told of it. */
    boolean removed(Entry entry) {
        usedAt = System.nanoTime();
        strongEntries -= isStrong(entry) ? 1 : 0;
        untold.remove(entry.number());
        if (!told.remove(entry.number())) {
            return false;
        }
        removed.add(entry.number());
        askForRound(Disclosure.neededFor(entry.locks()));
        return true;
    }

    private static boolean isStrong(Entry entry) {
        return Disclosure.neededFor(entry.locks()) == Disclosure.ALL;
    }

    private boolean mustTell(Entry entry) {
        return tells.includes(entry instanceof Wait ? Disclosure.MOST : Disclosure.revealing(entry.locks()));
    }

    private void run() {
        do {
            serve();
            log.leave();
        } while (isNeededAgain());
    }

    /** From taking a lease until the worker is idle, or has lost its locks. */
    private void serve() {
        Standing standing = Standing.LAPSED;
        long answeredAt = System.nanoTime();
        while (!leaves(standing == Standing.EVICTED)) {
            try {
                standing = exchange(standing);
                answeredAt = System.nanoTime();
                LockSupport.parkNanos(this, standing == Standing.LEASED ? pause() : 0);
            } catch (RuntimeException e) {
                LOG.debug("Cannot exchange locks with the catalog", e);
                synchronized (locks) {
                    owesWhole = true;
                    locks.failUnsettled(e);
                    endRound();
                }
                if (System.nanoTime() - answeredAt > CatalogServer.LEASE.toNanos()) {
                    standing = Standing.EVICTED;
                }
                LockSupport.parkNanos(this, PAUSE_ALONE);
            }
        }
    }

    private Standing exchange(Standing before) {
        if (before == Standing.LAPSED) {
            log.lease();
        }
        long began = System.nanoTime();
        Bulletin bulletin;
        synchronized (locks) {
            roundsBegun++;
            isWanted = false;
            owesWhole |= before == Standing.LAPSED;
            bulletin = nextBulletin();
        }
        News news = log.exchange(bulletin);
        List<Long> dead = List.of();
        synchronized (locks) {
            long now = System.nanoTime();
            peers.hear(news, now);
            heardAt = bulletin == null && news.bulletins().isEmpty() ? heardAt : now;
            if (news.standing() == Standing.LEASED) {
                confirmedAt = began;
                tell(Objects.requireNonNull(lastPosted).tells().atLeast(owed()));
                locks.settle(roundsBegun);
                endRound();
                dead = peers.lapsedBefore(now - GRACE);
            }
        }
        for (long worker : dead) {
            LOG.info("Freeing the locks of a worker that is no longer in touch with the catalog");
            log.evict(worker);
        }
        return news.standing();
    }

    private void endRound() {
        roundsEnded = roundsBegun;
        locks.notifyAll();
    }

    private Disclosure asks() {
        boolean asksAll = strongEntries > 0
                || System.nanoTime() - askedAllAt < KEEPS_ASKING
                || locks.pending().stream().anyMatch(request -> request.needs == Disclosure.ALL);
        return asksAll ? Disclosure.ALL : Disclosure.MOST;
    }

    /** It tells as much as it asks, so that all see who keeps its own strong locks waiting. */
    private Disclosure owed() {
        return peers.isEmpty() ? Disclosure.NONE : peers.demand().atLeast(asks());
    }

    private void tell(Disclosure disclosure) {
        owesWhole |= !tells.includes(disclosure);
        tells = disclosure;
    }

    private @Nullable Bulletin nextBulletin() {
        Disclosure announced = owed();
        Disclosure asks = announced == Disclosure.NONE ? Disclosure.MOST : asks();
        tell(tells.atLeast(announced));
        boolean isWhole = owesWhole || postsSinceWhole > BULLETINS_BETWEEN_WHOLE + told.size();
        if (!isWhole && untold.isEmpty() && removed.isEmpty() && hasPosted(announced, asks)) {
            return null;
        }
        if (isWhole) {
            told.clear();
            removed.clear();
            locks.entries().stream().filter(this::mustTell).forEach(entry -> untold.put(entry.number(), entry));
        }
        Bulletin bulletin = new Bulletin(isWhole, announced, asks, List.copyOf(removed), List.copyOf(untold.values()));
        told.addAll(untold.keySet());
        untold.clear();
        removed.clear();
        owesWhole = false;
        postsSinceWhole = isWhole ? 0 : postsSinceWhole + 1;
        lastPosted = bulletin;
        return bulletin;
    }

    private boolean hasPosted(Disclosure announced, Disclosure asks) {
        return lastPosted != null && lastPosted.tells() == announced && lastPosted.asks() == asks;
    }

    private long pause() {
        synchronized (locks) {
            if (isWanted || owesWhole) {
                return 0;
            }
            if (peers.isEmpty()) {
                return PAUSE_ALONE;
            }
            boolean awaitsPeer =
                    locks.pending().stream().anyMatch(request -> !table.isBlocked(request.wanted, locks::isLocal));
            return awaitsPeer
                    ? Math.clamp((System.nanoTime() - heardAt) / 8, SHORTEST_PAUSE, PAUSE_AMONG_PEERS)
                    : PAUSE_AMONG_PEERS;
        }
    }

    private boolean leaves(boolean isEvicted) {
        synchronized (locks) {
            if (!isEvicted && !isClosed && (isInUse() || System.nanoTime() - usedAt < LEAVES_AFTER)) {
                return false;
            }
            confirmedAt = System.nanoTime() - TRUST;
            tells = Disclosure.ALL;
            owesWhole = true;
            told.clear();
            if (locks.loseAll()) {
                LOG.warn("This worker was out of touch with the catalog for so long that its locks are lost");
            }
            peers.forgetAll();
            roundsBegun++;
            endRound();
            return true;
        }
    }

    private boolean isInUse() {
        return !locks.entries().isEmpty() || !locks.pending().isEmpty();
    }

    private boolean isNeededAgain() {
        synchronized (locks) {
            if (isClosed) {
                locks.failUnsettled(LockOwner.lost());
            }
            if (isClosed || !isInUse()) {
                thread = null;
            }
            return thread != null;
        }
    }

    /** Leaves at once, so that the others need not wait to evict this worker. */
    void close() {
        Thread last;
        synchronized (locks) {
            isClosed = true;
            last = thread;
        }
        try {
            if (last != null) {
                LockSupport.unpark(last);
                last.join(Duration.ofNanos(LONGEST_RELEASE));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
