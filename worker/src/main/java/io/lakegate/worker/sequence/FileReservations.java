package io.lakegate.worker.sequence;

import io.lakegate.config.Catalog;
import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reservations in a file beside a SQLite catalog. A write to the catalog itself would break every open transaction, so that
 * gets a copy only when the worker ends, for those who then move the catalog by itself.
 */
final class FileReservations implements ReservationStore {
    private static final int VERSION = 1;

    record Contents(int version, Map<UUID, Reservation> marks) {}

    private final Path file;
    private final AttachedReservations catalog;
    private @Nullable Map<UUID, Reservation> loaded;

    FileReservations(Path catalogFile, AttachedReservations catalog) {
        file = Path.of(catalogFile + Catalog.Sqlite.SEQUENCES);
        this.catalog = catalog;
    }

    @Override
    public synchronized Map<UUID, Reservation> all() {
        if (loaded == null) {
            Map<UUID, Reservation> found = new HashMap<>(catalog.all());
            inFile().forEach((series, reservation) ->
                    found.merge(series, reservation, (one, other) -> one.revision() > other.revision() ? one : other));
            loaded = found;
        }
        return loaded;
    }

    private Map<UUID, Reservation> inFile() {
        if (Files.notExists(file)) {
            return Map.of();
        }
        try {
            Contents contents = JsonMapper.shared().readValue(file, Contents.class);
            if (contents.version() == VERSION) {
                return contents.marks();
            }
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "%s has version %d, which needs a newer Lakegate", file, contents.version());
        } catch (JacksonException e) {
            throw new SqlException(SqlState.DATA_CORRUPTED, "cannot read the sequences in " + file, e)
                    .withHint("Restore a backup, or delete the file and then put each sequence right with setval.");
        }
    }

    @Override
    public synchronized Reservation change(UUID series, Reservation absent, UnaryOperator<Reservation> change) {
        Map<UUID, Reservation> changed = new HashMap<>(all());
        Reservation reservation = change.apply(changed.getOrDefault(series, absent));
        changed.put(series, reservation);
        write(changed);
        return reservation;
    }

    @Override
    public synchronized void forget(Collection<UUID> series) {
        Map<UUID, Reservation> changed = new HashMap<>(all());
        series.forEach(changed::remove);
        write(changed);
    }

    private void write(Map<UUID, Reservation> changed) {
        byte[] bytes = JsonMapper.shared().writeValueAsBytes(new Contents(VERSION, changed));
        try {
            Folders.replace(file, Path.of(file + ".new"), bytes);
        } catch (IOException e) {
            throw new SqlException(SqlState.IO_ERROR, "cannot write the sequences to %s: %s".formatted(file, e), e);
        }
        loaded = changed;
    }

    @Override
    public synchronized void close() {
        if (Files.exists(file) && !all().equals(catalog.all())) {
            catalog.replaceAll(all());
        }
    }
}
