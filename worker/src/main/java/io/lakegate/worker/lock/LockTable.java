package io.lakegate.worker.lock;

import io.lakegate.worker.lock.Entry.Claim;
import io.lakegate.worker.lock.Entry.Wait;
import io.lakegate.worker.sql.analysis.LockMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Who holds and who awaits what, in this worker and in those that it has heard from. It is not thread-safe. */
final class LockTable {
    private record Key(Space space, long object) {
        Key(Lock lock) {
            this(lock.space(), lock.object());
        }
    }

    private record Holding(Party party, LockMode mode) {}

    private record Target(Map<Holding, RangeTree> held, NavigableSet<Wait> queue) {
        Target() {
            this(new LinkedHashMap<>(), new TreeSet<>(Wait.ORDER));
        }
    }

    private static final Target UNUSED = new Target();

    final Releases releases = new Releases();

    private final Map<Key, Target> targets = new HashMap<>();
    private final NavigableSet<Wait> waits = new TreeSet<>(Wait.ORDER);
    private final Set<Key> loosened = new HashSet<>();

    void add(Entry entry) {
        for (Lock lock : entry.locks()) {
            Target target = targets.computeIfAbsent(new Key(lock), _ -> new Target());
            switch (entry) {
                case Claim claim ->
                    target.held()
                            .computeIfAbsent(new Holding(claim.party(), lock.mode()), _ -> new RangeTree())
                            .add(lock.ranges());
                case Wait wait -> {
                    target.queue().add(wait);
                    waits.add(wait);
                }
            }
        }
    }

    void remove(Entry entry) {
        if (entry instanceof Claim claim) {
            releases.add(claim.lock());
        }
        for (Lock lock : entry.locks()) {
            Target target = target(lock);
            switch (entry) {
                case Claim claim ->
                    target.held().computeIfPresent(new Holding(claim.party(), lock.mode()), (_, tree) -> {
                        tree.remove(lock.ranges());
                        return tree.isEmpty() ? null : tree;
                    });
                case Wait wait -> {
                    target.queue().remove(wait);
                    waits.remove(wait);
                }
            }
            if (!target.queue().isEmpty()) {
                loosened.add(new Key(lock));
            } else if (target.held().isEmpty()) {
                targets.remove(new Key(lock));
            }
        }
    }

    private Target target(Lock lock) {
        return targets.getOrDefault(new Key(lock), UNUSED);
    }

    Collection<Wait> waits() {
        return waits;
    }

    /** In their order, the waits on objects from which something has been removed since the last call. */
    Collection<Wait> takeLoosened() {
        NavigableSet<Wait> found = new TreeSet<>(Wait.ORDER);
        loosened.forEach(key -> found.addAll(targets.getOrDefault(key, UNUSED).queue()));
        loosened.clear();
        return found;
    }

    /** The part of the lock that the party holds in none of those modes. */
    Lock unheld(Party party, Lock lock, Predicate<LockMode> modes) {
        Map<Holding, RangeTree> held = target(lock).held();
        Ranges rest = lock.ranges();
        for (LockMode mode : LockMode.values()) {
            RangeTree tree = modes.test(mode) ? held.get(new Holding(party, mode)) : null;
            if (tree != null) {
                rest = rest.minus(tree.intersect(rest));
            }
        }
        return lock.on(rest);
    }

    /** As in PostgreSQL, a newcomer goes to the end, unless someone in the queue is waiting for it. */
    long ticket(Party party, List<Lock> locks, long now) {
        long ticket = now;
        for (Lock lock : locks) {
            for (Wait other : target(lock).queue()) {
                if (other.ticket() <= ticket && isHeldAgainst(party, other)) {
                    ticket = other.ticket() - 1;
                }
            }
        }
        return ticket;
    }

    private boolean isHeldAgainst(Party party, Wait wait) {
        return wait.locks().stream().anyMatch(lock -> {
            Ranges free = unheld(party, lock, lock.mode()::conflictsWith).ranges();
            return !free.equals(lock.ranges());
        });
    }

    boolean isBlocked(Wait wait) {
        return isBlocked(wait, _ -> true);
    }

    boolean isBlocked(Wait wait, Predicate<Party> by) {
        return anyHolder(wait, by) || anyAhead(wait, other -> by.test(other.party()));
    }

    /** Those who hold what it waits for. */
    Set<Party> holders(Wait wait) {
        Set<Party> holders = new LinkedHashSet<>();
        anyHolder(wait, party -> {
            holders.add(party);
            return false;
        });
        return holders;
    }

    /** Those who are ahead of it in a queue, and want what it wants. */
    List<Wait> ahead(Wait wait) {
        List<Wait> ahead = new ArrayList<>();
        anyAhead(wait, other -> {
            ahead.add(other);
            return false;
        });
        return ahead;
    }

    private boolean anyHolder(Wait wait, Predicate<Party> test) {
        for (Lock lock : wait.locks()) {
            for (Map.Entry<Holding, RangeTree> held : target(lock).held().entrySet()) {
                if (opposes(held.getKey(), wait, lock)
                        && held.getValue().overlaps(lock.ranges())
                        && test.test(held.getKey().party())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean opposes(Holding holding, Wait wait, Lock lock) {
        return holding.mode().conflictsWith(lock.mode()) && !holding.party().equals(wait.party());
    }

    private boolean anyAhead(Wait wait, Predicate<Wait> test) {
        for (Lock lock : wait.locks()) {
            for (Wait other : queueBefore(wait, lock)) {
                if (other.locks().stream().anyMatch(lock::conflictsWith) && test.test(other)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** PostgreSQL lets a shared lock on a row pass those who wait for the row. */
    private Set<Wait> queueBefore(Wait wait, Lock lock) {
        boolean passes = lock.space() == Space.ROWS && !lock.mode().conflictsWith(lock.mode());
        return passes ? Set.of() : target(lock).queue().headSet(wait, false);
    }

    /** The values of one of its locks for which it would have to wait. */
    Ranges refused(Wait wait, Lock lock) {
        Ranges refused = Ranges.NONE;
        for (Map.Entry<Holding, RangeTree> held : target(lock).held().entrySet()) {
            if (opposes(held.getKey(), wait, lock)) {
                refused = refused.union(held.getValue().intersect(lock.ranges()));
            }
        }
        for (Wait other : queueBefore(wait, lock)) {
            for (Lock wanted : other.locks()) {
                if (wanted.conflictsWith(lock)) {
                    refused = refused.union(wanted.ranges().intersect(lock.ranges()));
                }
            }
        }
        return refused;
    }
}
