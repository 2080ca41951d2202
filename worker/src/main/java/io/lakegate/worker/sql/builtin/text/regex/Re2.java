package io.lakegate.worker.sql.builtin.text.regex;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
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
     * Whether RE2's match, which lets each atom in turn take all that it can, is also PostgreSQL's, which is the longest as a whole and then in each group. That is so if, of any two ways to match from one start, taking the later end for
     * each atom is a way too. It holds for a row of greedy repeats of single characters and of parts of one length. Where the text before leaves an atom only one start, that may also be a repeat of a longer part, or a choice of words of which only one can match.
     */
    static boolean isUnambiguous(Node node) {
        // The characters at which the previous atoms could end or go on. It is null once that tells nothing.
        CharacterSet open = CharacterSet.EMPTY;
        for (Node atom : flattened(node).toList()) {
            if (atom instanceof Node.Anchor) {
                continue;
            }
            if (atom.has(Node.Capture.class) || isLazy(atom)) {
                return false;
            }
            Node.Repeat repeat =
                    atom instanceof Node.Repeat given ? given : new Node.Repeat(atom, 1, 1, Node.Preference.NONE);
            boolean fixed = repeat.min() == repeat.max();
            boolean oneStart = open != null && open.ranges() == 0;
            if (repeat.body() instanceof Node.Letter(CharacterSet set)) {
                if (open == null || set.overlaps(open)) {
                    open = null;
                } else {
                    open = (repeat.min() > 0 ? CharacterSet.EMPTY : open).union(fixed ? CharacterSet.EMPTY : set);
                }
            } else if (length(repeat.body()) > 0 && (fixed || oneStart)) {
                open = fixed && oneStart ? open : null;
            } else if (!(oneStart && atom instanceof Node.Choice choice && areExclusive(choice.branches()))) {
                return false;
            }
        }
        return true;
    }

    /** Whether no match is empty. After an empty one DuckDB goes on in another way. */
    static boolean consumes(Node node) {
        return switch (node) {
            case Node.Letter _ -> true;
            case Node.Repeat repeat -> repeat.min() > 0 && consumes(repeat.body());
            case Node.Choice choice -> choice.branches().stream().allMatch(Re2::consumes);
            default -> node.children().stream().anyMatch(Re2::consumes);
        };
    }

    private static boolean isLazy(Node node) {
        return (node instanceof Node.Repeat repeat && repeat.wish() == Node.Preference.SHORTEST)
                || node.children().stream().anyMatch(Re2::isLazy);
    }

    /** That of all its matches, or a negative number if they may differ. */
    private static int length(Node node) {
        int[] lengths = node.children().stream().mapToInt(Re2::length).toArray();
        if (IntStream.of(lengths).anyMatch(length -> length < 0)) {
            return -1;
        }
        return switch (node) {
            case Node.Letter _ -> 1;
            case Node.Sequence _ -> IntStream.of(lengths).sum();
            case Node.Choice _ -> IntStream.of(lengths).distinct().count() == 1 ? lengths[0] : -1;
            case Node.Repeat repeat -> repeat.min() == repeat.max() ? repeat.min() * lengths[0] : -1;
            default -> -1;
        };
    }

    /** Whether they are words, of which no two can match at one place. */
    private static boolean areExclusive(List<Node> branches) {
        List<List<CharacterSet>> words = new ArrayList<>();
        for (Node branch : branches) {
            if (!flattened(branch).allMatch(Node.Letter.class::isInstance)) {
                return false;
            }
            List<CharacterSet> word = flattened(branch)
                    .map(letter -> ((Node.Letter) letter).set())
                    .toList();
            if (words.stream()
                    .anyMatch(other -> IntStream.range(0, Math.min(word.size(), other.size()))
                            .allMatch(i -> word.get(i).overlaps(other.get(i))))) {
                return false;
            }
            words.add(word);
        }
        return true;
    }

    private static Stream<Node> flattened(Node node) {
        boolean encloses = node instanceof Node.Sequence || node instanceof Node.Capture;
        return encloses ? node.children().stream().flatMap(Re2::flattened) : Stream.of(node);
    }
}
