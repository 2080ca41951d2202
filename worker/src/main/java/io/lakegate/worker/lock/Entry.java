package io.lakegate.worker.lock;

import java.util.Comparator;
import java.util.List;

/** What a {@link LockTable} is made of. Its worker gives each a number of its own. */
sealed interface Entry {
    long number();

    Party party();

    List<Lock> locks();

    /** A lock that is held. A party's claims in one mode do not overlap. */
    record Claim(long number, Party party, Lock lock) implements Entry {
        @Override
        public List<Lock> locks() {
            return List.of(lock);
        }
    }

    /**
     * A party waits until it can have all of the locks at once. The times are microseconds since 1970, so a difference
     * between two machines' clocks changes the order of a queue, and no more.
     *
     * @param ticket its place in the queues
     * @param deadline when it first looks for a deadlock
     * @param followers the ids of the parties that it works for, which wait as long as it does
     */
    record Wait(
            long number, Party party, List<Lock> locks, long ticket, long since, long deadline, List<Long> followers)
            implements Entry {
        static final Comparator<Wait> ORDER = Comparator.comparingLong(Wait::ticket)
                .thenComparingLong(Wait::since)
                .thenComparingLong(wait -> wait.party().id());

        Wait with(long newNumber, long newTicket, List<Long> newFollowers) {
            return new Wait(newNumber, party, locks, newTicket, since, deadline, newFollowers);
        }
    }
}
