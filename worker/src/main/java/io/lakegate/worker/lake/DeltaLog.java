package io.lakegate.worker.lake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A Delta table's transaction log on disk. It is equal to an earlier look at it until a file comes or goes. */
record DeltaLog(Path table, FileTime changed) {
    private static final String FOLDER = "_delta_log";

    /** The tables under a path, by name. A path that is itself a table is called {@code ownName}. */
    static Map<String, DeltaLog> under(Path root, String ownName) throws IOException {
        Optional<DeltaLog> own = of(root);
        if (own.isPresent()) {
            return Map.of(ownName, own.get());
        }
        Map<String, DeltaLog> logs = new TreeMap<>();
        if (Files.exists(root)) {
            try (Stream<Path> folders = Files.list(root)) {
                folders.forEach(folder -> of(folder)
                        .ifPresent(log -> logs.put(folder.getFileName().toString(), log)));
            } catch (UncheckedIOException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
        return logs;
    }

    private static Optional<DeltaLog> of(Path table) {
        try {
            return Optional.of(new DeltaLog(table, Files.getLastModifiedTime(table.resolve(FOLDER))));
        } catch (IOException notATable) {
            return Optional.empty();
        }
    }

    /** The oldest commit and its time. They stay the same as a table grows, and differ once it is made anew. */
    String origin() throws IOException {
        try (Stream<Path> files = Files.list(table.resolve(FOLDER))) {
            Path oldest = files.filter(file -> file.getFileName().toString().matches("\\d{20}\\..+"))
                    .min(Comparator.naturalOrder())
                    .orElseThrow(() -> new IOException("its log holds no commit"));
            return oldest + " " + Files.getLastModifiedTime(oldest);
        }
    }
}
