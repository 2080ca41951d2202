package io.lakegate.worker.sql.builtin.text.regex;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** Writes an expression for DuckDB's RE2, where that gives the same answers. */
final class Re2 {
    /** RE2 refuses nested counts whose product passes a thousand, and programs of a few megabytes. */
    private static final int MAX_WEIGHT = 1000;

    private static final int RANGES_PER_WEIGHT = 50;

    private Re2() {}

    /** RE2 has no backreferences or lookaround, and its words are of ASCII only. */
    static boolean canSay(Node node) {
        return weight(node) <= MAX_WEIGHT;
    }

    private static long weight(Node node) {
        long inner = node.children().stream().mapToLong(Re2::weight).sum();
        long own = switch (node) {
            case Node.Backreference _, Node.Look _ -> Integer.MAX_VALUE;
            case Node.Anchor anchor -> anchor.compareTo(Node.Anchor.WORD_START) < 0 ? 1 : Integer.MAX_VALUE;
            case Node.Letter letter -> 1 + letter.set().ranges() / RANGES_PER_WEIGHT;
            case Node.Repeat repeat -> Math.max(inner, 1) * Math.max(1, Math.max(repeat.min(), repeat.max()));
            case Node.Sequence _, Node.Choice _, Node.Capture _ -> inner;
        };
        return Math.min(own, MAX_WEIGHT + 1);
    }

    static String write(Node node) {
        return switch (node) {
            case Node.Letter letter -> letter.set().toRe2();
            case Node.Sequence(List<Node> parts) ->
                parts.stream().map(Re2::write).collect(joining());
            case Node.Choice(List<Node> all) -> all.stream().map(Re2::write).collect(joining("|", "(?:", ")"));
            case Node.Capture capture -> "(" + write(capture.body()) + ")";
            case Node.Repeat repeat ->
                "(?:" + write(repeat.body()) + "){" + repeat.min() + ","
                        + (repeat.max() == Node.UNBOUNDED ? "" : repeat.max()) + "}";
            case Node.Anchor.START -> "^";
            case Node.Anchor.END -> "$";
            case Node.Anchor.LINE_START -> "(?m:^)";
            case Node.Anchor.LINE_END -> "(?m:$)";
            case Node.Anchor _, Node.Backreference _, Node.Look _ ->
                throw new IllegalArgumentException("RE2 cannot say " + node);
        };
    }

    /**
     * Whether the first match is also the longest, with the same groups, and never empty. That is so for a plain row of
     * greedy atoms in which the next character always tells where an atom ends.
     */
    static boolean isUnambiguous(Node node) {
        CharacterSet open = CharacterSet.EMPTY;
        boolean consumes = false;
        for (Node atom : flattened(node).toList()) {
            if (atom == Node.Anchor.START || atom == Node.Anchor.END) {
                continue;
            }
            Node.Repeat repeat =
                    atom instanceof Node.Repeat given ? given : new Node.Repeat(atom, 1, 1, Node.Preference.NONE);
            if (!(repeat.body() instanceof Node.Letter(CharacterSet set))
                    || repeat.wish() == Node.Preference.SHORTEST
                    || set.overlaps(open)) {
                return false;
            }
            open = repeat.min() > 0 ? CharacterSet.EMPTY : open;
            open = repeat.min() == repeat.max() ? open : open.union(set);
            consumes |= repeat.min() > 0;
        }
        return consumes;
    }

    private static Stream<Node> flattened(Node node) {
        boolean encloses = node instanceof Node.Sequence || node instanceof Node.Capture;
        return encloses ? node.children().stream().flatMap(Re2::flattened) : Stream.of(node);
    }
}
