package io.lakegate.worker.upkeep;

import static io.lakegate.protocol.link.UpkeepPlan.Owner.MARK;
import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.FileVisitOption.FOLLOW_LINKS;

import io.lakegate.config.Folders;
import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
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
    Sql listing(String pattern) {
        return hasWildcard()
                ? Sql.of("FROM (SELECT file $1)", walk(pattern))
                : Sql.of("FROM glob($1)", literal(root + pattern));
    }

    /** A query for every file's {@code path}, {@code size} and {@code last_modified}. */
    Sql inventory() {
        return hasWildcard()
                ? Sql.of("SELECT file AS path, size, last_modified $1", walk("**"))
                : Sql.of("SELECT filename AS path, size, last_modified FROM read_blob($1)", literal(root + "**"));
    }

    private boolean hasWildcard() {
        return !SqlText.globEscaped(root).equals(root);
    }

    /**
     * For a folder with a wildcard in its name, which only a local one may have. To match even an escaped one, DuckDB
     * lists the folder above. The sandbox forbids that, and DuckDB then finds no files.
     */
    private Sql walk(String pattern) {
        Path folder = Path.of(root);
        List<Sql> rows = List.of();
        PathMatcher matcher = folder.getFileSystem().getPathMatcher("glob:" + pattern);
        try (Stream<Path> files = Files.walk(folder, pattern.equals("**") ? Integer.MAX_VALUE : 1, FOLLOW_LINKS)) {
            rows = files.filter(file -> matcher.matches(folder.relativize(file)))
                    .map(Path::toFile)
                    .filter(File::isFile)
                    .map(DataPath::row)
                    .toList();
        } catch (NoSuchFileException stillToBeMade) {
            // It has no files.
        } catch (IOException | UncheckedIOException e) {
            throw new SqlException(
                    SqlState.IO_ERROR, "cannot list the data path %s: %s".formatted(root, e.getMessage()), e);
        }
        return Sql.of(
                "FROM (FROM (VALUES ('', 0::UBIGINT, now())$1) v(file, size, last_modified) WHERE file <> '')",
                Sql.join("", rows));
    }

    private static Sql row(File file) {
        Sql modified = Sql.of("to_timestamp($1 / 1000)", number(file.lastModified()));
        return Sql.of(", ($1, $2, $3)", literal(file.toString()), number(file.length()), modified);
    }

    /** Any file, at any depth, whose name matches a regular expression. */
    Optional<String> find(String name) {
        return connection
                .query("$1 WHERE regexp_matches(file, $2) LIMIT 1", listing("**"), literal("/(" + name + ")$"))
                .text();
    }

    /** A mark of a lake that lies within this one's path. */
    Optional<String> nestedMark() {
        Set<String> own = Set.copyOf(markFiles());
        return connection.query("$1 WHERE contains(file, $2)", listing("**"), literal("/" + MARK)).texts().stream()
                .filter(file -> nameOf(file).startsWith(MARK) && !own.contains(file))
                .findFirst();
    }

    /** A file's path as the store lists it, if that is not how the catalog would spell it. */
    Optional<String> otherSpelling() {
        return connection.query("$1 LIMIT 1", listing("**")).text().filter(file -> !file.startsWith(root));
    }

    private List<String> markFiles() {
        return connection.query(listing(MARK + "*")).texts();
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
        Sql query = Sql.of("SELECT content FROM read_text($1)", literal(root + name));
        return isLocal()
                ? Files.readString(Path.of(root, name))
                : String.join("", connection.query(query).texts());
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
                    "COPY (SELECT $1) TO $2 (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', USE_TMP_FILE false)",
                    literal(text),
                    literal(root + name));
            return;
        }
        Folders.replace(Path.of(root, name), Path.of(root, ".draft-" + UUID.randomUUID()), text.getBytes(UTF_8));
    }

    private SqlException failure(String verb, String name, Exception cause) {
        return new SqlException(
                verb.equals("read") ? SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE : SqlState.IO_ERROR,
                "cannot %s the data path's mark %s: %s".formatted(verb, root + name, cause.getMessage()),
                cause);
    }
}
