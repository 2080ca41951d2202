package io.lakegate.gateway.upkeep;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Where a lake's last run is recorded. It lies outside the lake's tables, so that writing it makes no snapshot. */
interface Logbook {
    /**
     * Changes the record under a lock that keeps other gateways out for as long as the change takes. If one of them has
     * the lock, the record is only read. Gives nothing where there is no lake to keep.
     */
    Optional<LastCheckpoint> update(UnaryOperator<LastCheckpoint> change) throws IOException, SQLException;

    /** How often it is worth looking whether a lake has appeared, or another gateway has done the run. */
    Duration lookInterval();
}
