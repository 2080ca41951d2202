package io.lakegate.worker.sequence;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lake.CatalogServer;
import io.lakegate.worker.lake.ServerTransaction;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Reservations in a PostgreSQL catalog, which many workers change. */
final class ServerReservations implements ReservationStore {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final CatalogServer server;
    private final ReservationTable table;
    private volatile boolean exists;

    ServerReservations(CatalogServer server) {
        this.server = server;
        table = new ReservationTable(server.table(ReservationTable.NAME));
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
        return exists() ? ReservationTable.read(server.query(query)) : Map.of();
    }

    private boolean exists() {
        if (!exists) {
            Sql name = literal(table.name().text());
            exists = !server.query(Sql.of("SELECT 1 WHERE to_regclass($1) IS NOT NULL", name))
                    .isEmpty();
        }
        return exists;
    }

    @Override
    public Reservation change(UUID series, Reservation absent, UnaryOperator<Reservation> change) {
        if (!exists()) {
            try (ServerTransaction creation = holding(ReservationTable.NAME, Sql.empty())) {
                creation.commit(table.create());
            }
        }
        try (ServerTransaction locked = holding("series " + series, table.select(series))) {
            Reservation reservation =
                    change.apply(ReservationTable.read(locked.firstRows()).getOrDefault(series, absent));
            locked.commit(table.upsert(series, reservation));
            return reservation;
        }
    }

    private ServerTransaction holding(String name, Sql first) {
        long began = System.nanoTime();
        return ServerTransaction.holding(server, server.advisoryKey(name), first, () -> {
            if (System.nanoTime() - began > PATIENCE.toNanos()) {
                throw SqlState.LOCK_NOT_AVAILABLE.error(
                        "another worker has kept a sequence locked for %d s", PATIENCE.toSeconds());
            }
        });
    }

    @Override
    public void forget(Collection<UUID> series) {
        server.query(table.delete(series));
    }
}
