package io.lakegate.worker.sequence;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.ServerTransaction;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Reservations in a PostgreSQL catalog, which many workers change. */
final class ServerReservations implements ReservationStore {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Lake lake;
    private final ReservationTable table;
    private volatile boolean exists;

    ServerReservations(Lake lake) {
        this.lake = lake;
        table = new ReservationTable(Sql.name(List.of(lake.metadata().schema(), ReservationTable.NAME)));
    }

    @Override
    public Optional<Reservation> read(UUID series) {
        return Optional.ofNullable(ask(table.select(series)).get(series));
    }

    @Override
    public Map<UUID, Reservation> all() {
        return ask(table.selectAll());
    }

    private Map<UUID, Reservation> ask(Sql query) {
        try (ServerTransaction server = ServerTransaction.begin(lake)) {
            return existsIn(server) ? ReservationTable.read(server.ask(query)) : Map.of();
        }
    }

    private boolean existsIn(ServerTransaction server) {
        if (!exists) {
            Sql name = literal(table.name().text());
            exists = server.ask(Sql.of("SELECT 1 AS found WHERE to_regclass($1) IS NOT NULL", name))
                    .exists();
        }
        return exists;
    }

    @Override
    public Reservation change(UUID series, Reservation absent, UnaryOperator<Reservation> change) {
        if (!exists) {
            try (ServerTransaction server = holding(ReservationTable.NAME)) {
                if (!existsIn(server)) {
                    server.run(table.create());
                    server.commit();
                }
            }
        }
        try (ServerTransaction server = holding("series " + series)) {
            Reservation reservation = change.apply(
                    ReservationTable.read(server.ask(table.select(series))).getOrDefault(series, absent));
            server.run(table.upsert(series, reservation));
            server.commit();
            return reservation;
        }
    }

    private ServerTransaction holding(String name) {
        long began = System.nanoTime();
        return ServerTransaction.holding(lake, name, () -> {
            if (System.nanoTime() - began > PATIENCE.toNanos()) {
                throw SqlState.LOCK_NOT_AVAILABLE.error(
                        "another worker has kept a sequence locked for %d s", PATIENCE.toSeconds());
            }
        });
    }

    @Override
    public void forget(Collection<UUID> series) {
        try (ServerTransaction server = ServerTransaction.begin(lake)) {
            server.run(table.delete(series));
            server.commit();
        }
    }
}
