package io.lakegate.worker.sql.builtin.text.regex;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** A compiled expression, which threads may share. */
public record Regex(Part whole, int groups, boolean ignoresCase) {
    private record Key(String pattern, RegexFlags flags) {}

    private static final Cache<Key, Regex> COMPILED =
            Caffeine.newBuilder().maximumSize(200).softValues().build();

    public static Regex of(String pattern, RegexFlags flags) {
        return COMPILED.get(new Key(pattern, flags), _ -> RegexParser.compile(pattern, flags));
    }

    /** For DuckDB, if it would agree on whether a text has a match. */
    public Optional<String> forTesting() {
        return Re2.canSay(whole.node) ? Optional.of(Re2.write(whole.node)) : Optional.empty();
    }

    /** For DuckDB, if it would agree on where each match and group lies. */
    public Optional<String> forExtracting() {
        return forTesting().filter(_ -> Re2.isUnambiguous(whole.node));
    }

    /** The same for all the matches in a text. */
    public Optional<String> forExtractingAll() {
        return forExtracting().filter(_ -> Re2.consumes(whole.node));
    }

    /** A pattern that matches one character of a set, or else as many of them in a row as there are. */
    public record Characters(IntPredicate test, boolean runs) {}

    public Optional<Characters> asCharacters() {
        Node node = whole.node;
        while (node instanceof Node.Sequence(List<Node> parts) && parts.size() == 1) {
            node = parts.getFirst();
        }
        if (node instanceof Node.Repeat(Node.Letter(CharacterSet set), int min, int max, Node.Preference wish)
                && min == 1
                && max == Node.UNBOUNDED
                && wish == Node.Preference.LONGEST) {
            return Optional.of(new Characters(set::contains, true));
        }
        return node instanceof Node.Letter(CharacterSet set)
                ? Optional.of(new Characters(set::contains, false))
                : Optional.empty();
    }

    public boolean isAnchored() {
        return whole.node.has(Node.Anchor.class);
    }

    public boolean occursIn(int[] text) {
        return new Search(text, groups, ignoresCase).occurs(whole);
    }

    /** The first matches, up to a number of them, that start at or after a position and do not overlap. */
    public List<Match> matches(int[] text, int from, int most) {
        Search search = new Search(text, groups, ignoresCase);
        List<Match> matches = new ArrayList<>();
        int at = from;
        while (at <= text.length && matches.size() < most) {
            Match match = search.find(whole, at);
            if (match == null) {
                break;
            }
            matches.add(match);
            at = Math.max(match.end(0), match.start(0) + 1);
        }
        return matches;
    }
}
