package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static io.lakegate.protocol.link.UpkeepPlan.Owner.MARK;

import io.lakegate.config.Folders;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A lake's folder, on disk or in a store: its files' names, and its marks. */
record DataPath(Connection connection, String root) {
    /** The name that DuckLake gives a file, as a regular expression. */
    static final String LAKE_FILE = "ducklake-[0-9a-f-]{36}[^/]*[.](parquet|puffin)";

    boolean isLocal() {
        return !root.contains("://");
    }

    /** A query for the column {@code file}: the paths, as the store spells them, that match a pattern in here. */
    String listing(String pattern) {
        return "FROM glob(%s)".formatted(literal(escaped() + pattern));
    }

    private String escaped() {
        return root.replaceAll("[*?\\[]", "[$0]");
    }

    /** Any file, at any depth, whose name matches a regular expression. */
    Optional<String> find(String name) {
        return files(listing("**") + " WHERE regexp_matches(file, %s) LIMIT 1".formatted(literal("/(" + name + ")$")))
                .stream()
                .findFirst();
    }

    /** A mark of a lake that lies within this one's path. */
    Optional<String> nestedMark() {
        Set<String> own = Set.copyOf(markFiles());
        return files(listing("**") + " WHERE contains(file, %s)".formatted(literal("/" + MARK))).stream()
                .filter(file -> nameOf(file).startsWith(MARK) && !own.contains(file))
                .findFirst();
    }

    /** A file's path as the store lists it, if that is not how the catalog would spell it. */
    Optional<String> otherSpelling() {
        return files(listing("**") + " LIMIT 1").stream()
                .filter(file -> !file.startsWith(root))
                .findFirst();
    }

    private List<String> markFiles() {
        return files(listing(MARK + "*"));
    }

    private List<String> files(String query) {
        return connection.rows(query).stream()
                .map(row -> String.valueOf(row.getFirst()))
                .toList();
    }

    static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The oldest comes first. */
    List<OwnerMark> marks() {
        List<OwnerMark> marks = new ArrayList<>();
        for (String file : markFiles()) {
            try {
                OwnerMark.parse(root, nameOf(file), read(nameOf(file))).ifPresent(marks::add);
            } catch (NoSuchFileException releasedMeanwhile) {
                // It is nobody's any more.
            } catch (IOException | IllegalArgumentException e) {
                throw failure("read", nameOf(file), e);
            }
        }
        marks.sort(Comparator.comparing(OwnerMark::since));
        return marks;
    }

    private String read(String name) throws IOException {
        return isLocal()
                ? Files.readString(Path.of(root, name))
                : String.join("", files("SELECT content FROM read_text(%s)".formatted(literal(escaped() + name))));
    }

    void write(OwnerMark mark) {
        try {
            put(mark.name(), mark.text());
        } catch (IOException e) {
            throw failure("write", mark.name(), e);
        }
    }

    void release(OwnerMark mark) {
        try {
            if (isLocal()) {
                Files.deleteIfExists(Path.of(root, mark.name()));
            } else {
                put(mark.name(), OwnerMark.released());
            }
        } catch (IOException e) {
            throw failure("remove", mark.name(), e);
        }
    }

    private void put(String name, String text) throws IOException {
        if (!isLocal()) {
            connection.execute(
                    "COPY (SELECT %s) TO %s (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', USE_TMP_FILE false)"
                            .formatted(literal(text), literal(root + name)));
            return;
        }
        Path draft = Path.of(root, ".draft-" + UUID.randomUUID());
        try {
            Folders.sync(Files.writeString(draft, text));
            Files.move(draft, Path.of(root, name), StandardCopyOption.ATOMIC_MOVE);
            Folders.sync(Path.of(root));
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private SqlException failure(String verb, String name, Exception cause) {
        return new SqlException(
                verb.equals("read") ? SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE : SqlState.IO_ERROR,
                "cannot %s the data path's mark %s: %s".formatted(verb, root + name, cause.getMessage()),
                cause);
    }
}
