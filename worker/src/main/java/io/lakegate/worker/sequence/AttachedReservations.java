package io.lakegate.worker.sequence;

import static io.lakegate.config.SqlText.identifier;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Uploads;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Marks in a catalog that DuckDB's own SQL reads and writes. */
final class AttachedReservations implements ReservationStore {
    /** Only a hosted catalog has other writers, with which a change may conflict. */
    private static final int ATTEMPTS = 20;

    private final Lake lake;
    private final Uploads uploads;
    private final ReservationTable table;
    private boolean created;

    AttachedReservations(Lake lake, Uploads uploads) {
        this.uploads = uploads;
        this.lake = lake;
        table = new ReservationTable(identifier(lake.metadataDatabase()) + ".main");
    }

    @Override
    public Optional<Reservation> read(UUID series) {
        return Optional.ofNullable(ask(table.select(series)).get(series));
    }

    @Override
    public Map<UUID, Reservation> all() {
        return ask(table.selectAll());
    }

    private Map<UUID, Reservation> ask(String query) {
        try (Connection connection = lake.database().connect()) {
            return ask(connection, query);
        } catch (EngineException e) {
            // The first reservation makes the table.
            if (e.is(ErrorKind.CATALOG)) {
                return Map.of();
            }
            throw e;
        }
    }

    private static Map<UUID, Reservation> ask(Connection connection, String query) {
        List<List<String>> rows = connection.rows("SELECT COLUMNS(*)::VARCHAR FROM (" + query + ")").stream()
                .map(row -> row.stream()
                        .map(cell -> Objects.requireNonNullElse(cell, ""))
                        .toList())
                .toList();
        return ReservationTable.marks(rows);
    }

    private synchronized Connection toWrite() {
        if (!created) {
            try (Connection connection = lake.database().connect()) {
                connection.execute(table.create());
            }
            created = true;
        }
        return lake.database().connect();
    }

    @Override
    public Reservation change(UUID series, Reservation absent, UnaryOperator<Reservation> change) {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = toWrite()) {
                connection.execute("BEGIN");
                Reservation reservation =
                        change.apply(ask(connection, table.select(series)).getOrDefault(series, absent));
                connection.execute(table.upsert(series, reservation) + "; COMMIT");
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
        try (Connection connection = toWrite()) {
            connection.execute(table.delete(series));
        }
    }

    void replaceAll(Map<UUID, Reservation> marks) {
        try (Connection connection = toWrite()) {
            connection.execute("BEGIN; DELETE FROM " + table.name());
            marks.forEach((series, reservation) -> connection.execute(table.insert(series, reservation)));
            connection.execute("COMMIT");
        }
    }
}
