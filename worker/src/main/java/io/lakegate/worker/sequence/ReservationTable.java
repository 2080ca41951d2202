package io.lakegate.worker.sequence;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.lakegate.config.SqlText;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The SQL of the catalog's table of marks, as DuckDB and PostgreSQL both read it. The table stands beside DuckLake's
 * own, so that whatever copies the catalog copies it too, and a change to it makes no snapshot.
 */
record ReservationTable(String qualifier) {
    /** The name carries the version. */
    static final String NAME = "lakegate_sequences_v1";

    private static final String COLUMNS = "series, last_value, is_called, revision, set_at, holder, changed";

    String name() {
        return qualifier + "." + NAME;
    }

    String create() {
        return """
                CREATE TABLE IF NOT EXISTS %s (series VARCHAR PRIMARY KEY, last_value BIGINT, is_called BIGINT,
                    revision BIGINT, set_at BIGINT, holder VARCHAR, changed BIGINT)""".formatted(name());
    }

    String selectAll() {
        return "SELECT %s FROM %s".formatted(COLUMNS, name());
    }

    String select(UUID series) {
        return "%s WHERE series = '%s'".formatted(selectAll(), series);
    }

    String insert(UUID series, Reservation reservation) {
        return "INSERT INTO %s (%s) VALUES ('%s', %s)"
                .formatted(name(), COLUMNS, series, literals(reservation.cells()));
    }

    String upsert(UUID series, Reservation reservation) {
        return insert(series, reservation) + """
                 ON CONFLICT (series) DO UPDATE SET last_value = excluded.last_value, is_called = excluded.is_called,
                    revision = excluded.revision, set_at = excluded.set_at, holder = excluded.holder,
                    changed = excluded.changed""";
    }

    String delete(Collection<UUID> series) {
        return "DELETE FROM %s WHERE series IN (%s)".formatted(name(), literals(series));
    }

    private static String literals(Collection<?> values) {
        return values.stream().map(value -> SqlText.literal(value.toString())).collect(joining(", "));
    }

    static Map<UUID, Reservation> marks(List<List<String>> rows) {
        return rows.stream()
                .collect(toMap(
                        row -> UUID.fromString(row.getFirst()), row -> Reservation.of(row.subList(1, row.size()))));
    }
}
