package io.lakegate.gateway.upkeep;

import io.lakegate.config.StoredFields;
import io.lakegate.gateway.secret.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** A file, for catalogs that the gateway cannot open itself. */
record FileLogbook(Path file, BooleanSupplier lakeExists) implements Logbook {
    @Override
    public Optional<LastCheckpoint> update(UnaryOperator<LastCheckpoint> change) throws IOException {
        if (!lakeExists.getAsBoolean()) {
            return Optional.empty();
        }
        Files.createDirectories(file.resolveSibling(""));
        try (FileChannel lock =
                FileChannel.open(Path.of(file + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            boolean isOurs = lock.tryLock() != null;
            Optional<LastCheckpoint> stored = read();
            if (!isOurs) {
                return stored;
            }
            LastCheckpoint next = stored.map(change).orElseGet(() -> LastCheckpoint.firstSeen(Instant.now()));
            if (!stored.equals(Optional.of(next))) {
                write(next);
            }
            return Optional.of(next);
        }
    }

    private Optional<LastCheckpoint> read() throws IOException {
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        StoredFields fields = StoredFields.read(Files.readString(file), file);
        long succeeded = fields.number("succeeded");
        return Optional.of(new LastCheckpoint(
                Instant.ofEpochMilli(fields.number("attempted")),
                succeeded == 0 ? null : Instant.ofEpochMilli(succeeded),
                (int) fields.number("failures"),
                fields.text("error")));
    }

    private void write(LastCheckpoint last) throws IOException {
        Instant succeeded = last.succeeded();
        PrivateFiles.write(
                file,
                StoredFields.write(Map.of(
                        "attempted", last.attempted().toEpochMilli(),
                        "succeeded", succeeded == null ? 0 : succeeded.toEpochMilli(),
                        "failures", last.failures(),
                        "error", last.error())));
    }

    @Override
    public Duration lookInterval() {
        return Duration.ofSeconds(5);
    }
}
