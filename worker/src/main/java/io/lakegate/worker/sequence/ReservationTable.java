package io.lakegate.worker.sequence;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The SQL of the catalog's table of reservations, as DuckDB and PostgreSQL both read it. The table stands beside
 * DuckLake's own, so that whatever copies the catalog copies it too, and a change to it makes no snapshot.
 */
record ReservationTable(Sql name) {
    /** The name carries the version. */
    static final String NAME = "lakegate_sequences_v1";

    private static final String COLUMNS = "series, last_value, is_called, revision, set_at, holder, changed";

    Sql create() {
        return Sql.of("""
                CREATE TABLE IF NOT EXISTS $1 (series VARCHAR PRIMARY KEY, last_value BIGINT, is_called BIGINT,
                    revision BIGINT, set_at BIGINT, holder VARCHAR, changed BIGINT)""", name);
    }

    Sql selectAll() {
        return Sql.of("SELECT " + COLUMNS + " FROM $1", name);
    }

    Sql select(UUID series) {
        return Sql.of("$1 WHERE series = $2", selectAll(), literal(series.toString()));
    }

    Sql insert(UUID series, Reservation row) {
        List<Object> values = List.of(
                series, row.value(), row.called() ? 1 : 0, row.revision(), row.setAt(), row.holder(), row.changed());
        return Sql.of("INSERT INTO $1 (" + COLUMNS + ") VALUES ($2)", name, literals(values));
    }

    Sql upsert(UUID series, Reservation row) {
        return Sql.of("""
                $1 ON CONFLICT (series) DO UPDATE SET last_value = excluded.last_value, is_called = excluded.is_called,
                    revision = excluded.revision, set_at = excluded.set_at, holder = excluded.holder,
                    changed = excluded.changed""", insert(series, row));
    }

    Sql delete(Collection<UUID> series) {
        return Sql.of("DELETE FROM $1 WHERE series IN ($2)", name, literals(series));
    }

    private static Sql literals(Collection<?> values) {
        return Sql.list(values, value -> literal(value.toString()));
    }

    static Map<UUID, Reservation> read(List<Row> rows) {
        return rows.stream().collect(Collectors.toMap(row -> UUID.fromString(row.text(0)), ReservationTable::read));
    }

    private static Reservation read(Row row) {
        boolean called = row.number(2) == 1;
        return new Reservation(row.number(1), called, row.number(3), row.number(4), row.text(5), row.number(6));
    }
}
