package io.lakegate.worker.sequence;

import static io.lakegate.config.SqlText.identifier;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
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
final class AttachedLedger implements Ledger {
    /** Only a hosted catalog has other writers, with which a change may conflict. */
    private static final int ATTEMPTS = 20;

    private final Lake lake;
    private final Uploads uploads;
    private final MarkTable table;
    private boolean created;

    AttachedLedger(Lake lake, Uploads uploads) {
        this.uploads = uploads;
        this.lake = lake;
        table = new MarkTable(identifier(lake.metadataDatabase()) + ".main");
    }

    @Override
    public Optional<Mark> read(UUID series) {
        return Optional.ofNullable(ask(table.select(series)).get(series));
    }

    @Override
    public Map<UUID, Mark> all() {
        return ask(table.selectAll());
    }

    private Map<UUID, Mark> ask(String query) {
        try (Connection connection = lake.database().connect()) {
            return ask(connection, query);
        } catch (EngineException e) {
            // The first reservation makes the table.
            if (e.type().equals("Catalog")) {
                return Map.of();
            }
            throw e;
        }
    }

    private static Map<UUID, Mark> ask(Connection connection, String query) {
        List<List<String>> rows = connection.rows("SELECT COLUMNS(*)::VARCHAR FROM (" + query + ")").stream()
                .map(row -> row.stream()
                        .map(cell -> Objects.requireNonNullElse(cell, ""))
                        .toList())
                .toList();
        return MarkTable.marks(rows);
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
    public Mark change(UUID series, Mark absent, UnaryOperator<Mark> change) {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = toWrite()) {
                connection.execute("BEGIN");
                Mark mark = change.apply(ask(connection, table.select(series)).getOrDefault(series, absent));
                connection.execute(table.upsert(series, mark) + "; COMMIT");
                uploads.noteReservation();
                return mark;
            } catch (EngineException e) {
                if (attempt == ATTEMPTS || !e.type().equals("TransactionContext")) {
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

    void replaceAll(Map<UUID, Mark> marks) {
        try (Connection connection = toWrite()) {
            connection.execute("BEGIN; DELETE FROM " + table.name());
            marks.forEach((series, mark) -> connection.execute(table.insert(series, mark)));
            connection.execute("COMMIT");
        }
    }
}
