package io.lakegate.worker.sequence;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.lake.Uploads;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Reservations in a catalog that DuckDB's own SQL reads and writes. */
final class AttachedReservations implements ReservationStore {
    /** Only a hosted catalog has other writers, with which a change may conflict. */
    private static final int ATTEMPTS = 20;

    private final Database database;
    private final Uploads uploads;
    private final ReservationTable table;
    private boolean created;

    AttachedReservations(Database database, Metadata metadata, Uploads uploads) {
        this.uploads = uploads;
        this.database = database;
        table = new ReservationTable(Sql.name(List.of(metadata.database(), "main", ReservationTable.NAME)));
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
        try (Connection connection = database.connect()) {
            return ReservationTable.read(connection.query(query));
        } catch (EngineException e) {
            // The first reservation makes the table.
            e.rethrowUnless(ErrorKind.CATALOG);
            return Map.of();
        }
    }

    private synchronized Connection connectToWrite() {
        if (!created) {
            try (Connection connection = database.connect()) {
                connection.execute(table.create());
            }
            created = true;
        }
        return database.connect();
    }

    @Override
    public Reservation change(UUID series, Reservation absent, UnaryOperator<Reservation> change) {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = connectToWrite()) {
                connection.execute("BEGIN");
                Reservation reservation = change.apply(ReservationTable.read(connection.query(table.select(series)))
                        .getOrDefault(series, absent));
                connection.execute("$1; COMMIT", table.upsert(series, reservation));
                uploads.noteReservation();
                return reservation;
            } catch (EngineException e) {
                if (attempt == ATTEMPTS || !e.is(ErrorKind.TRANSACTION_CONTEXT)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void forget(Collection<UUID> series) {
        try (Connection connection = connectToWrite()) {
            connection.execute(table.delete(series));
        }
    }

    void replaceAll(Map<UUID, Reservation> all) {
        try (Connection connection = connectToWrite()) {
            connection.execute("BEGIN; DELETE FROM $1", table.name());
            all.forEach((series, reservation) -> connection.execute(table.insert(series, reservation)));
            connection.execute("COMMIT");
        }
    }
}
