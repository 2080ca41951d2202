package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.literal;
import static io.lakegate.protocol.link.UpkeepPlan.Owner.MARK;
import static java.nio.file.FileVisitOption.FOLLOW_LINKS;
import static java.util.stream.Collectors.joining;

import io.lakegate.config.Folders;
import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** A lake's folder, on disk or in a store: its files' names, and its marks. */
record DataPath(Connection connection, String root) {
    /** The name that DuckLake gives a file, as a regular expression. */
    static final String LAKE_FILE = "ducklake-[0-9a-f-]{36}[^/]*[.](parquet|puffin)";

    boolean isLocal() {
        return !root.contains("://");
    }

    /** A query for the column {@code file}: the paths, as the store spells them, that match a pattern in here. */
    String listing(String pattern) {
        return hasWildcard()
                ? "FROM (SELECT file %s)".formatted(walk(pattern))
                : "FROM glob(%s)".formatted(literal(root + pattern));
    }

    /** A query for every file's {@code path}, {@code size} and {@code last_modified}. */
    String inventory() {
        return hasWildcard()
                ? "SELECT file AS path, size, last_modified " + walk("**")
                : "SELECT filename AS path, size, last_modified FROM read_blob(%s)".formatted(literal(root + "**"));
    }

    private boolean hasWildcard() {
        return !SqlText.globEscaped(root).equals(root);
    }

    /**
     * For a folder with a wildcard in its name, which only a local one may have. To match even an escaped one, DuckDB
     * lists the folder above. The sandbox forbids that, and DuckDB then finds no files.
     */
    private String walk(String pattern) {
        Path folder = Path.of(root);
        String rows = "";
        PathMatcher matcher = folder.getFileSystem().getPathMatcher("glob:" + pattern);
        try (Stream<Path> files = Files.walk(folder, pattern.equals("**") ? Integer.MAX_VALUE : 1, FOLLOW_LINKS)) {
            rows = files.filter(file -> matcher.matches(folder.relativize(file)))
                    .map(Path::toFile)
                    .filter(File::isFile)
                    .map(file -> ", (%s, %d, to_timestamp(%d / 1000))"
                            .formatted(literal(file.toString()), file.length(), file.lastModified()))
                    .collect(joining());
        } catch (NoSuchFileException stillToBeMade) {
            // It has no files.
        } catch (IOException | UncheckedIOException e) {
            throw new SqlException(
                    SqlState.IO_ERROR, "cannot list the data path %s: %s".formatted(root, e.getMessage()), e);
        }
        return "FROM (FROM (VALUES ('', 0::UBIGINT, now())%s) v(file, size, last_modified) WHERE file <> '')"
                .formatted(rows);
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
                : String.join("", files("SELECT content FROM read_text(%s)".formatted(literal(root + name))));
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
