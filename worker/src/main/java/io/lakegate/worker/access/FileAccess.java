package io.lakegate.worker.access;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.LakePlan.Place;
import io.lakegate.worker.lake.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where COPY may read and write. DuckDB's lock allows more: it must let the lake write its own files. */
public record FileAccess(Lake lake) {
    private static final Pattern URL = Pattern.compile("[a-zA-Z][a-zA-Z0-9]*://.*", Pattern.DOTALL);

    /** Segments that a store or an HTTP client might resolve, and a query string, which can name another endpoint. */
    private static final Pattern UNSAFE_IN_URL =
            Pattern.compile("(?i)/(?:\\.|%2e){1,2}(?:/|$)|[^:]//|[?#\\\\]|%2f|%5c");

    static final Pattern WILDCARD = Pattern.compile("[*?\\[]");

    /** After a wildcard, no one can tell where these lead. DuckDB takes a backslash for a slash. */
    private static final Pattern UNSAFE_IN_PATTERN = Pattern.compile("/\\.\\.(?:/|$)|\\\\");

    private static final Pattern ROUNDABOUT = Pattern.compile("/\\./|[^:]//");

    public static boolean isLocal(String path) {
        return !URL.matcher(path).matches();
    }

    /** The path in its normal form, if it may be read. */
    public String readable(String path) {
        String normal = normal(path);
        if (lake.files().stream().noneMatch(place -> contains(normal(place.path()), normal)) || mayBePrivate(normal)) {
            throw denied("read", path, lake.files().stream());
        }
        return normal;
    }

    /** For a path that DuckDB gets as it is written, which may have wildcards. */
    void requireMatchesReadable(String pattern, boolean orAmongTables) {
        if (UNSAFE_IN_PATTERN.matcher(pattern).find()) {
            throw denied("read", pattern, lake.files().stream());
        }
        // The lake knows a file by the text of its path, and would take it for an orphan under its usual one.
        if (orAmongTables && ROUNDABOUT.matcher(pattern).find()) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error("cannot add files by the path \"%s\"", pattern)
                    .withHint("Write the path without \"/./\" and \"//\".");
        }
        if (!orAmongTables || tableFolders().noneMatch(tables -> contains(tables, normal(pattern)))) {
            readable(pattern);
        }
    }

    private Stream<String> tableFolders() {
        return Stream.concat(Stream.of(lake.dataPath()), lake.deltaPath().stream())
                .map(FileAccess::normal);
    }

    /** A place may hold the catalog's file or the workers' own folders, and does not give them away. */
    private boolean mayBePrivate(String normal) {
        if (!isLocal(normal)) {
            return false;
        }
        Matcher wildcard = WILDCARD.matcher(normal);
        String fixed = wildcard.find() ? normal.substring(0, wildcard.start()) : normal + "/";
        return privatePaths()
                .map(FileAccess::normal)
                .anyMatch(hidden -> !hidden.isEmpty() && (fixed.startsWith(hidden + "/") || hidden.startsWith(fixed)));
    }

    private Stream<String> privatePaths() {
        // Every worker has a folder in this one, with its spool and its spill files.
        String scratch = lake.spoolDirectory().path().resolve("../..").toString();
        Stream<String> catalog = lake.catalogPath().stream()
                .flatMap(file -> Stream.of(file, file + ".wal", file + "-wal", file + "-shm"));
        return Stream.concat(Stream.of(scratch, lake.copies().folder() + "/.."), catalog);
    }

    /** The same for writing. An export can fill or empty a folder, so that must hold nothing protected either. */
    public String writable(String path) {
        String normal = normal(path);
        Comparator<Place> byDepth =
                Comparator.comparing(place -> normal(place.path()).length());
        Optional<Place> nearest = lake.files().stream()
                .filter(place -> contains(normal(place.path()), normal))
                .max(byDepth.thenComparing(place -> !place.writable()));
        boolean containsReadOnly =
                lake.files().stream().anyMatch(place -> !place.writable() && contains(normal, normal(place.path())));
        boolean touchesTables = tableFolders().anyMatch(tables -> contains(tables, normal) || contains(normal, tables));
        if (nearest.filter(Place::writable).isEmpty() || containsReadOnly || touchesTables || mayBePrivate(normal)) {
            throw denied("write", path, lake.files().stream().filter(Place::writable));
        }
        return normal;
    }

    private static boolean contains(String folder, String path) {
        return !folder.isEmpty() && (path + "/").startsWith(folder.endsWith("/") ? folder : folder + "/");
    }

    /** Without a final slash, dots or links. Empty if the path is in no place, whatever the places are. */
    private static String normal(String path) {
        if (!isLocal(path)) {
            return UNSAFE_IN_URL.matcher(path).find() ? "" : path.replaceFirst("/$", "");
        }
        try {
            Path whole = Path.of(path).normalize();
            Path existing = whole;
            while (existing != null && !Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
                existing = existing.getParent();
            }
            return existing == null || !whole.isAbsolute()
                    ? ""
                    : existing.toRealPath().resolve(existing.relativize(whole)).toString();
        } catch (IOException | InvalidPathException unresolvable) {
            return "";
        }
    }

    private static SqlException denied(String verb, String path, Stream<Place> allowed) {
        String places = allowed.map(Place::path).collect(joining(", "));
        return SqlState.INSUFFICIENT_PRIVILEGE
                .error("permission denied to %s \"%s\"", verb, path)
                .withHint((places.isEmpty()
                                ? "The tenant's \"files\" list no place to " + verb + "."
                                : "Give a full path under one of the tenant's \"files\" places: " + places + ".")
                        + " For a file of the client's, use STDIN or STDOUT, as psql's \\copy does.");
    }
}
