package io.lakegate.worker.sequence;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Where reservations are kept. */
interface ReservationStore {
    default Optional<Reservation> read(UUID series) {
        return Optional.ofNullable(all().get(series));
    }

    /**
     * Changes a reservation in one step, durably. A worker makes one such call for a series at a time.
     *
     * @param absent stands for a reservation that has never been written
     * @param change may be called again, and its last result counts
     */
    Reservation change(UUID series, Reservation absent, UnaryOperator<Reservation> change);

    Map<UUID, Reservation> all();

    void forget(Collection<UUID> series);

    default void close() {}
}
