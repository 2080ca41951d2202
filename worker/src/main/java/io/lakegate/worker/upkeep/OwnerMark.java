package io.lakegate.worker.upkeep;

import io.lakegate.config.StoredFields;
import io.lakegate.protocol.link.UpkeepPlan;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A catalog's word that it uses a data path.
 *
 * @param name of its file, directly in the data path
 * @param lake the UUIDs of the lake's oldest schemas, which every copy of its catalog has too
 * @param location as in {@link UpkeepPlan.Owner}
 * @param strays some names of the files that were there before the mark, and that the catalog did not know
 */
record OwnerMark(
        String name, List<String> lake, List<String> location, String description, Instant since, List<String> strays) {
    /** Stands for a mark that is given up in a store, where DuckDB cannot delete one. */
    static String released() throws IOException {
        return StoredFields.write(Map.of("released", "true"));
    }

    /** Nothing, if it was given up. An empty one is still being written, and counts as nobody's. */
    static Optional<OwnerMark> parse(String folder, String name, String text) throws IOException {
        if (text.isEmpty()) {
            return Optional.of(
                    new OwnerMark(name, List.of(), List.of(), "an unfinished mark", Instant.now(), List.of()));
        }
        StoredFields fields = StoredFields.read(text, folder + name);
        if (!fields.text("released").isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new OwnerMark(
                name,
                split(fields.text("lake")),
                split(fields.text("location")),
                fields.text("catalog"),
                Instant.ofEpochMilli(fields.number("since")),
                split(fields.text("strays"))));
    }

    private static List<String> split(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split("/"));
    }

    String text() throws IOException {
        return StoredFields.write(Map.of(
                "lake", String.join("/", lake),
                "location", String.join("/", location),
                "catalog", description,
                "since", since.toEpochMilli(),
                "strays", String.join("/", strays)));
    }

    boolean isOfLake(List<String> schemas) {
        return !Collections.disjoint(lake, schemas);
    }

    boolean isAt(List<String> place) {
        return !Collections.disjoint(location, place);
    }
}
