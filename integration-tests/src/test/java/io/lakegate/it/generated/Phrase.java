package io.lakegate.it.generated;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A piece of generated SQL, which knows what simpler pieces could stand in its place. Phrases are compared by identity,
 * so one that is used twice, as a grouping key is, shrinks in both places at once.
 */
final class Phrase {
    static final Phrase NOTHING = of();

    private final List<Object> parts;
    private final List<Phrase> simpler;

    private Phrase(List<Object> parts, List<Phrase> simpler) {
        this.parts = parts;
        this.simpler = simpler;
    }

    /** Each part is a phrase, or anything else for its text. */
    static Phrase of(Object... parts) {
        return new Phrase(List.of(parts), List.of());
    }

    static Phrase list(List<?> items) {
        return of(items.stream().flatMap(item -> Stream.of(", ", item)).skip(1).toArray());
    }

    static Phrase optional(Object... parts) {
        return of(parts).or(NOTHING);
    }

    Phrase or(Phrase other) {
        return new Phrase(
                parts, Stream.concat(simpler.stream(), Stream.of(other)).toList());
    }

    /** The shortest phrase that was found to fail too: a query within this one, or this one with simpler parts. */
    Phrase shrunk(Predicate<Phrase> fails) {
        Phrase best = this;
        for (Phrase before = null; before != best; ) {
            before = best;
            for (int i = 0; i < best.all().size(); i++) {
                Phrase whole = best;
                Phrase part = whole.all().get(i);
                best = Stream.concat(
                                Stream.of(part).filter(Phrase::isQuery),
                                part.simpler.stream().map(other -> whole.replacing(part, other)))
                        .filter(candidate ->
                                candidate.toString().length() < whole.toString().length())
                        .filter(fails)
                        .findFirst()
                        .orElse(whole);
            }
        }
        return best;
    }

    private boolean isQuery() {
        return toString().matches("(?s)\\(*(SELECT|WITH) .*");
    }

    private List<Phrase> all() {
        List<Phrase> all = new ArrayList<>(List.of(this));
        for (Object part : parts) {
            if (part instanceof Phrase phrase) {
                all.addAll(phrase.all());
            }
        }
        return all;
    }

    private Phrase replacing(Phrase old, Phrase other) {
        if (this == old) {
            return other;
        }
        List<Object> changed = parts.stream()
                .map(part -> part instanceof Phrase phrase ? phrase.replacing(old, other) : part)
                .toList();
        return changed.equals(parts)
                ? this
                : new Phrase(
                        changed,
                        simpler.stream().map(each -> each.replacing(old, other)).toList());
    }

    @Override
    public String toString() {
        return parts.stream().map(Object::toString).collect(joining());
    }
}
