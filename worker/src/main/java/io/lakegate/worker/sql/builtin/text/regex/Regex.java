package io.lakegate.worker.sql.builtin.text.regex;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A compiled expression, which threads may share. */
public final class Regex {
    private record Key(String pattern, RegexFlags flags) {}

    private static final Cache<Key, Regex> COMPILED =
            Caffeine.newBuilder().maximumSize(200).softValues().build();

    private final Node node;
    private final int groups;
    private final boolean ignoresCase;
    private final Part whole;

    private Regex(Key key) {
        RegexParser parser = new RegexParser(key.pattern(), key.flags());
        node = parser.parse();
        groups = parser.groups();
        ignoresCase = parser.ignoresCase();
        whole = new Part(node);
    }

    public static Regex of(String pattern, RegexFlags flags) {
        return COMPILED.get(new Key(pattern, flags), Regex::new);
    }

    /** For DuckDB, if it would agree on whether a text has a match. */
    public Optional<String> forTesting() {
        return Re2.canSay(node) ? Optional.of(Re2.write(node)) : Optional.empty();
    }

    /** For DuckDB, if it would agree on where each match and group lies. */
    public Optional<String> forExtracting() {
        return forTesting().filter(_ -> Re2.isUnambiguous(node));
    }

    public int groups() {
        return groups;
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
