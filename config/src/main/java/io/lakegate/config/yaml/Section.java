package io.lakegate.config.yaml;

import io.lakegate.config.ConfigException;
import io.lakegate.config.Secret;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One section of keys. Every error that comes from it starts with the path of the key at fault. */
final class Section {
    private final String path;
    private final Map<String, Node> entries;
    private final Source source;

    /** For each key that came from a named connection, the path at which it is written. */
    private final Map<String, String> inherited;

    Section(String path, Node node, Source source) {
        this(path, node, source, Map.of());
    }

    private Section(String path, Node node, Source source, Map<String, String> inherited) {
        this.inherited = inherited;
        this.path = path;
        this.source = source;
        this.entries = switch (node) {
            case Node.Mapping mapping -> mapping.entries();
            case Node.Empty _ -> Map.of();
            case Node.Scalar _, Node.Sequence _ ->
                throw new ConfigException(
                        (path.isEmpty() ? "" : path + ": ") + "expected a block of keys, written as \"key: value\"");
        };
    }

    /** Refuses every key but these. It comes before any reading, so that a misspelt key is not called missing. */
    Section withKeys(String... known) {
        return withKeys(List.of(known));
    }

    Section withKeys(List<String> known) {
        for (String key : entries.keySet()) {
            if (!known.contains(key)) {
                // In {password:x} the missing space makes the secret part of the key.
                String shown = key.replaceFirst("(?s)([:=]).+", "$1...");
                throw error(
                        shown,
                        "unknown key; the nearest known key is \"%s\" (known here: %s)"
                                .formatted(nearest(key, known), String.join(", ", known)));
            }
        }
        return this;
    }

    boolean has(String key) {
        return entries.containsKey(key);
    }

    /** A section that is absent reads as an empty one. */
    Section section(String key) {
        return new Section(pathOf(key), entries.getOrDefault(key, new Node.Empty()), source);
    }

    /** The sections of a list. One that is absent reads as an empty one. */
    List<Section> list(String key) {
        return switch (entries.get(key)) {
            case null -> List.of();
            case Node.Sequence list ->
                IntStream.range(0, list.items().size())
                        .mapToObj(i -> new Section(
                                pathOf(key) + "[" + i + "]", list.items().get(i), source))
                        .toList();
            case Node.Empty _, Node.Scalar _, Node.Mapping _ ->
                throw error(key, "expected a list of blocks, such as [{path: ./imports}]");
        };
    }

    /** This section, with the keys of the connection that it names wherever it gives none of its own. */
    Section withConnection(Section connections) {
        Optional<String> name = text("connection");
        if (name.isEmpty()) {
            return this;
        }
        if (!connections.has(name.get())) {
            List<String> names = connections.keys();
            throw error(
                    "connection",
                    "there is no connection \"%s\"; %s"
                            .formatted(
                                    name.get(),
                                    names.isEmpty()
                                            ? "define it under the top-level key \"connections\""
                                            : "the nearest is \"%s\"".formatted(nearest(name.get(), names))));
        }
        Section base = connections.section(name.get());
        Map<String, Node> merged = new LinkedHashMap<>(base.entries);
        merged.putAll(entries);
        Map<String, String> origins = new LinkedHashMap<>();
        base.keys().stream().filter(key -> !has(key)).forEach(key -> origins.put(key, base.pathOf(key)));
        return new Section(path, new Node.Mapping(merged), source, origins);
    }

    List<String> keys() {
        return List.copyOf(entries.keySet());
    }

    Source source() {
        return source;
    }

    /** A value whose files are read again at each use. While one is missing or empty, the last value stands. */
    Optional<Secret> secret(String key) {
        return text(key).map(first -> {
            AtomicReference<String> last = new AtomicReference<>(first);
            return new Secret(() -> {
                try {
                    last.set(text(key).orElse(first));
                } catch (ConfigException beingReplaced) {
                    // The store says so itself if the last value has expired.
                }
                return Objects.requireNonNull(last.get());
            });
        });
    }

    /** Reads a section whose keys are names that the operator chose. */
    <T> Map<String, T> each(Function<String, T> reader) {
        Map<String, T> values = new LinkedHashMap<>();
        entries.keySet().forEach(name -> values.put(name, reader.apply(name)));
        return Collections.unmodifiableMap(values);
    }

    /** A value that may be empty text. */
    Optional<String> anyText(String key) {
        return switch (entries.get(key)) {
            case null -> Optional.empty();
            case Node.Scalar scalar -> {
                String text = convert(key, scalar.text(), source::expand);
                if (text.indexOf('\0') >= 0) {
                    throw error(key, "the value holds a zero character");
                }
                yield Optional.of(text);
            }
            case Node.Empty _ -> throw error(key, "no value; give one or remove the key");
            case Node.Mapping _, Node.Sequence _ -> throw error(key, "expected a single value, not a block or list");
        };
    }

    Optional<String> text(String key) {
        Optional<String> text = anyText(key);
        if (text.filter(String::isEmpty).isPresent()) {
            throw error(key, "the value is empty");
        }
        return text;
    }

    <T> Optional<T> value(String key, Function<String, T> reader) {
        return text(key).map(text -> convert(key, text, reader));
    }

    /** The values of a list, or a single one. A key that is absent gives none. */
    <T> List<T> values(String key, Function<String, T> reader) {
        if (!(entries.get(key) instanceof Node.Sequence list)) {
            return value(key, reader).stream().toList();
        }
        return list.items().stream()
                .flatMap(item ->
                        new Section(path, new Node.Mapping(Map.of(key, item)), source).value(key, reader).stream())
                .toList();
    }

    Optional<Path> path(String key) {
        return value(key, source::path);
    }

    private <T> T convert(String key, String text, Function<String, T> reader) {
        try {
            return reader.apply(text);
        } catch (ConfigException e) {
            throw error(key, String.valueOf(e.getMessage()));
        }
    }

    ConfigException missing(String key) {
        return error(key, "this key is required");
    }

    ConfigException error(String key, String problem) {
        return new ConfigException(pathOf(key) + ": " + problem);
    }

    private String pathOf(String key) {
        return inherited.getOrDefault(key, Node.child(path, key));
    }

    static String nearest(String word, List<String> known) {
        String lower = word.toLowerCase(Locale.ROOT);
        return Collections.min(known, Comparator.comparingInt(candidate -> editDistance(lower, candidate)));
    }

    /** Insertions and deletions only, which ranks "memory" nearer to "memory_limit" than to "max". */
    private static int editDistance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int above = row[j];
                row[j] = from.charAt(i) == to.charAt(j - 1) ? diagonal : 1 + Math.min(above, row[j - 1]);
                diagonal = above;
            }
        }
        return row[to.length()];
    }
}
