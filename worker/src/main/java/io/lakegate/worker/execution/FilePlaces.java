package io.lakegate.worker.execution;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.LakePlan;
import io.lakegate.worker.lake.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where COPY may read and write. DuckDB's lock allows more: it must let the lake write its own files. */
record FilePlaces(Lake lake) {
    private static final Pattern URL = Pattern.compile("[a-zA-Z][a-zA-Z0-9]*://.*", Pattern.DOTALL);

    /** Segments that a store or an HTTP client might resolve, and a query string, which can name another endpoint. */
    private static final Pattern UNSAFE_IN_URL =
            Pattern.compile("(?i)/(?:\\.|%2e){1,2}(?:/|$)|[^:]//|[?#\\\\]|%2f|%5c");

    static boolean isLocal(String path) {
        return !URL.matcher(path).matches();
    }

    /** The path in its normal form, if it may be read. */
    String readable(String path) {
        String normal = normal(path);
        if (lake.files().stream().noneMatch(place -> holds(normal(place.path()), normal))) {
            throw denied("read", path, lake.files().stream());
        }
        return normal;
    }

    /** The same for writing. An export can fill or empty a folder, so that must hold nothing protected either. */
    String writable(String path) {
        String normal = normal(path);
        Optional<LakePlan.Place> nearest = lake.files().stream()
                .filter(place -> holds(normal(place.path()), normal))
                .max(Comparator.comparing(
                                (LakePlan.Place place) -> normal(place.path()).length())
                        .thenComparing(place -> !place.writable()));
        boolean holdsReadOnly =
                lake.files().stream().anyMatch(place -> !place.writable() && holds(normal, normal(place.path())));
        boolean touchesTables = Stream.concat(Stream.of(lake.dataPath()), lake.deltaPath().stream())
                .map(FilePlaces::normal)
                .anyMatch(tables -> holds(tables, normal) || holds(normal, tables));
        if (nearest.filter(LakePlan.Place::writable).isEmpty() || holdsReadOnly || touchesTables) {
            throw denied("write", path, lake.files().stream().filter(LakePlan.Place::writable));
        }
        return normal;
    }

    private static boolean holds(String folder, String path) {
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

    private static SqlException denied(String verb, String path, Stream<LakePlan.Place> allowed) {
        String places = allowed.map(LakePlan.Place::path).collect(joining(", "));
        return new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied to %s \"%s\"".formatted(verb, path))
                .withHint((places.isEmpty()
                                ? "The tenant's \"files\" list no place to " + verb + "."
                                : "Give a full path under one of the tenant's \"files\" places: " + places + ".")
                        + " For a file of the client's, use STDIN or STDOUT, as psql's \\copy does.");
    }
}
