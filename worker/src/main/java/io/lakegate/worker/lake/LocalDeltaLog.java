package io.lakegate.worker.lake;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Delta table's log on disk.
 *
 * @param isSettled false while another commit could still leave the folder's time as it is
 */
record LocalDeltaLog(Path table, FileTime changed, boolean isSettled) implements DeltaLog {
    private static final Duration COARSEST_CLOCK = Duration.ofSeconds(2);
    private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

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
            }
        }
        return logs;
    }

    private static Optional<DeltaLog> of(Path table) {
        try {
            FileTime changed = Files.getLastModifiedTime(table.resolve(FOLDER));
            Duration age = Duration.between(changed.toInstant(), Instant.now());
            return Optional.of(new LocalDeltaLog(table, changed, age.abs().compareTo(COARSEST_CLOCK) > 0));
        } catch (IOException notATable) {
            return Optional.empty();
        }
    }

    /** The delta extension cuts letters outside ASCII from the end of a path, so the path must not end in the name. */
    @Override
    public String location() {
        return table + "/.";
    }

    @Override
    public String folder() {
        return table + "/";
    }

    @Override
    public String origin() throws IOException {
        if (ESCAPE.matcher(table.toString()).find()) {
            throw new IOException("the delta extension would decode the % in its path, and read another folder");
        }
        try (Stream<Path> files = Files.list(table.resolve(FOLDER))) {
            Path oldest = files.filter(file -> file.getFileName().toString().matches("\\d{20}\\..+"))
                    .min(Comparator.naturalOrder())
                    .orElseThrow(() -> new IOException("its log holds no commit"));
            return oldest + " " + Files.getLastModifiedTime(oldest);
        }
    }
}
