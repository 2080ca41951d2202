package io.lakegate.worker.sequence;

import io.lakegate.worker.sql.declared.Sequence.Options;
import io.lakegate.worker.sql.declared.Sequence.Position;
import io.lakegate.worker.sql.declared.Sequence.Series;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One series as a worker hands it out. A value is in the store before anyone sees it.
 *
 * <p>A range doubles while ranges are used up quickly. What is left of it goes back, unless another worker has reserved
 * values after it. Where there are other workers, a range is good for a {@link #LEASE} at a time, which setval waits out.
 */
final class Counter {
    static final Duration LEASE = Duration.ofMillis(500);
    static final Duration IDLE = Duration.ofSeconds(1);

    private static final Duration QUICK = Duration.ofMillis(100);
    private static final String WORKER = UUID.randomUUID().toString();
    private static final int LARGEST_DOUBLINGS = 20;

    /** A crash skips up to 32 values, as it does in PostgreSQL. */
    private static final int DOUBLINGS_ALONE = 5;

    /** Workers that share a lake take the first values singly, so that these come in order from all of them. */
    private static final int DOUBLINGS_SHARED = -16;

    /** A range takes no more than this part of the values that are left. */
    private static final int SHARE_OF_REST = 16;

    private record Range(Reservation reservation, Options options) {}

    private final ReservationStore store;
    private final boolean shared;
    private final UUID id;
    private final Reservation unused;
    private @Nullable Range range;
    private long last;
    private long left;
    private int doublings;
    private long reservedAt;
    private long confirmedAt;
    private long usedAt;

    Counter(ReservationStore store, boolean shared, Series series) {
        this.store = store;
        this.shared = shared;
        id = series.id();
        unused = new Reservation(series.first(), false, 0, 0, Reservation.NOBODY, 0);
    }

    synchronized long next(Options options, String name) {
        usedAt = System.nanoTime();
        if (left > 0 && range != null && range.options().equals(options) && isGood(range)) {
            left--;
            last += options.increment();
        } else {
            reserve(options, name);
        }
        return last;
    }

    private boolean isGood(Range own) {
        if (shared && usedAt - confirmedAt >= LEASE.toNanos()) {
            if (store.read(id).orElse(unused).setAt() != own.reservation().setAt()) {
                return false;
            }
            confirmedAt = usedAt;
        }
        return true;
    }

    private void reserve(Options options, String name) {
        long more = size() - 1;
        Range before = range;
        long[] first = new long[1];
        // If the outcome is unknown, so is whose the rest of the old range is.
        left = 0;
        Reservation reservation = store.change(id, unused, found -> {
            first[0] = Progression.after(position(found, before), options, name);
            long steps = Math.min(more, Long.divideUnsigned(Progression.stepsLeft(first[0], options), SHARE_OF_REST));
            String holder = steps == 0 ? found.holder() : hasOtherHolder(found) ? Reservation.SEVERAL : WORKER;
            return found.movedTo(new Position(first[0] + steps * options.increment(), true), holder);
        });
        range = new Range(reservation, options);
        last = first[0];
        left = (reservation.value() - last) / options.increment();
        confirmedAt = usedAt;
        reservedAt = System.nanoTime();
    }

    private long size() {
        int fewest = shared ? DOUBLINGS_SHARED : DOUBLINGS_ALONE;
        if (range == null || left > 0) {
            doublings = fewest;
        } else if (usedAt - reservedAt < QUICK.toNanos()) {
            doublings = Math.min(doublings + 1, LARGEST_DOUBLINGS);
        } else if (usedAt - reservedAt > IDLE.toNanos()) {
            doublings = Math.max(doublings - 1, fewest);
        }
        return 1L << Math.max(doublings, 0);
    }

    /** The rest of our own range is still free, if the reservation is as we left it. */
    private Position position(Reservation found, @Nullable Range own) {
        return own != null && found.equals(own.reservation()) ? new Position(last, true) : found.position();
    }

    synchronized Position position() {
        return !shared && range != null
                ? new Position(last, true)
                : position(store.read(id).orElse(unused), range);
    }

    /** If another worker may have a range, the result is passed to {@link #leasesEnded} once a lease has gone by. */
    synchronized @Nullable Reservation set(Position position) {
        range = null;
        Reservation reservation = store.change(id, unused, found -> found.setTo(position));
        return shared && hasOtherHolder(reservation) ? reservation : null;
    }

    private static boolean hasOtherHolder(Reservation reservation) {
        return !List.of(Reservation.NOBODY, WORKER).contains(reservation.holder());
    }

    synchronized void leasesEnded(Reservation set) {
        store.change(
                id, unused, found -> found.equals(set) ? found.movedTo(found.position(), Reservation.NOBODY) : found);
    }

    /** A worker that is alone keeps a small range, and so spares a slow client the writes. */
    synchronized void restIfIdle() {
        if (System.nanoTime() - usedAt >= IDLE.toNanos() && (shared || left >= 1 << DOUBLINGS_ALONE)) {
            giveBack();
        }
    }

    synchronized void giveBack() {
        Range own = range;
        range = null;
        if (own != null && left > 0) {
            store.change(id, unused, found -> {
                String holder = found.holder().equals(WORKER) ? Reservation.NOBODY : found.holder();
                return found.equals(own.reservation()) ? found.movedTo(new Position(last, true), holder) : found;
            });
        }
    }
}
