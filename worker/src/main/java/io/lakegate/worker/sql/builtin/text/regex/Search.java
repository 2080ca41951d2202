package io.lakegate.worker.sql.builtin.text.regex;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Cancellation;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Matching in one text. The whole match is settled first: the earliest, and then the longest or shortest. Its text is
 * then shared out among the parts from left to right, each by its own preference.
 */
final class Search {
    /** A bound on its work: about a second, and more for long texts. */
    private static final long STEPS = 100_000_000;

    private static final long STEPS_PER_CHARACTER = 200;
    private static final long STEPS_BETWEEN_CHECKS = 0xffff;

    final int[] text;
    private final boolean ignoresCase;
    private final int[] bounds;
    private final Map<Node.Look, BitSet> looks = new HashMap<>();
    private long steps;

    Search(int[] text, int groups, boolean ignoresCase) {
        this.text = text;
        this.ignoresCase = ignoresCase;
        bounds = new int[2 * groups + 2];
        steps = STEPS + STEPS_PER_CHARACTER * text.length;
    }

    void spend(int work) {
        if ((steps & STEPS_BETWEEN_CHECKS) < work) {
            Cancellation.check();
        }
        steps -= work;
        if (steps < 0) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
                    "regular expression takes too long on a text of %d characters; simplify it", text.length);
        }
    }

    /** Whether this is a constraint that holds here. */
    boolean holds(Node test, int at) {
        return switch (test) {
            case Node.Anchor anchor -> anchor.holds(text, at);
            case Node.Look look -> places(look).get(at) == look.wanted();
            default -> false;
        };
    }

    /** One pass finds every place where a lookaround's body matches. */
    private BitSet places(Node.Look look) {
        BitSet known = looks.get(look);
        if (known != null) {
            return known;
        }
        BitSet places = new BitSet();
        int from = look.ahead() ? text.length : 0;
        new Automaton(look.body(), look.ahead()).run(this, from, text.length - from, text.length, (_, read) -> {
            places.set(Math.abs(from - read));
            return text.length;
        });
        looks.put(look, places);
        return places;
    }

    boolean occurs(Part whole) {
        return whole.refersBack ? find(whole, 0) != null : span(whole, 0)[0] >= 0;
    }

    @Nullable
    Match find(Part whole, int from) {
        for (int at = from; at <= text.length; ) {
            int[] span = span(whole, at);
            int start = span[0];
            if (start < 0) {
                break;
            }
            for (int end : whole.refersBack ? ends(whole, start, text.length, whole.shortest) : new int[] {span[1]}) {
                Arrays.fill(bounds, -1);
                bounds[0] = start;
                bounds[1] = end;
                if (share(whole, start, end)) {
                    return new Match(text, bounds.clone());
                }
            }
            at = start + 1;
        }
        return null;
    }

    private int[] span(Part whole, int from) {
        int[] span = {-1, -1};
        whole.automaton(false).run(this, from, text.length, text.length, (start, end) -> {
            span[0] = from + start;
            span[1] = from + end;
            return whole.shortest ? start - 1 : start;
        });
        return span;
    }

    /** How many characters the part can read from one position towards another. */
    private BitSet lengths(Part part, int from, int to) {
        BitSet lengths = new BitSet();
        part.automaton(to < from).run(this, from, to, 0, (_, read) -> {
            lengths.set(read);
            return 0;
        });
        return lengths;
    }

    private int[] ends(Part part, int from, int to, boolean shortestFirst) {
        int[] lengths = lengths(part, from, to).stream().toArray();
        int[] ends = new int[lengths.length];
        Arrays.setAll(ends, i -> from + lengths[shortestFirst ? i : lengths.length - 1 - i]);
        return ends;
    }

    /** Sets the groups of a part whose automaton matches this text. Only a backreference can make it fail. */
    private boolean share(Part part, int from, int to) {
        if (!part.hasGroups) {
            return true;
        }
        spend(bounds.length + 50);
        int[] before = bounds.clone();
        boolean shared = switch (part.node) {
            case Node.Capture capture -> {
                bounds[2 * capture.number()] = from;
                bounds[2 * capture.number() + 1] = to;
                yield share(part.pieces().getFirst(), from, to);
            }
            case Node.Backreference reference -> repeats(reference.number(), from, to);
            case Node.Choice _ ->
                part.pieces().stream()
                        .anyMatch(branch -> lengths(branch, from, to).get(to - from) && share(branch, from, to));
            case Node.Repeat repeat -> shareRepeat(part, repeat, from, to);
            default ->
                part.pieces().size() == 1 ? share(part.pieces().getFirst(), from, to) : sharePair(part, from, to, from);
        };
        if (!shared) {
            System.arraycopy(before, 0, bounds, 0, bounds.length);
        }
        return shared;
    }

    private boolean shareRepeat(Part part, Node.Repeat repeat, int from, int to) {
        if (repeat.max() == 0) {
            return true;
        }
        Part body = part.pieces().getFirst();
        if (repeat.min() > 0) {
            // A group holds what the last round matched.
            return part.refersBack ? sharePair(part, from, to, from) : shareLast(part, from, to);
        }
        if (from == to) {
            if (!body.shortest && lengths(body, from, to).get(0)) {
                share(body, from, to);
            }
            return true;
        }
        boolean stepwise = part.refersBack || repeat.max() != Node.UNBOUNDED;
        return stepwise ? sharePair(part, from, to, from + 1) : shareRounds(part, from, to);
    }

    private boolean sharePair(Part part, int from, int to, int earliest) {
        Part first = part.pieces().getFirst();
        Part second = part.pieces().getLast();
        BitSet tails = lengths(second, to, from);
        int[] before = bounds.clone();
        for (int middle : ends(first, from, to, first.shortest)) {
            if (middle >= earliest && tails.get(to - middle) && share(first, from, middle)) {
                if ((middle == to && earliest > from) || share(second, middle, to)) {
                    return true;
                }
                System.arraycopy(before, 0, bounds, 0, bounds.length);
            }
        }
        return false;
    }

    private boolean shareLast(Part part, int from, int to) {
        Part body = part.pieces().getLast();
        BitSet tails = lengths(body, to, from);
        return Arrays.stream(ends(part.pieces().getFirst(), from, to, part.shortest))
                .anyMatch(middle -> tails.get(to - middle) && share(body, middle, to));
    }

    private boolean shareRounds(Part part, int from, int to) {
        Part body = part.pieces().getFirst();
        BitSet tails = lengths(part, to, from);
        int start = from;
        while (true) {
            int round = start;
            int end = Arrays.stream(ends(body, round, to, body.shortest))
                    .filter(middle -> middle > round && tails.get(to - middle))
                    .findFirst()
                    .orElseThrow();
            if (end == to) {
                return share(body, round, to);
            }
            start = end;
        }
    }

    private boolean repeats(int group, int from, int to) {
        int start = bounds[2 * group];
        if (start < 0 || bounds[2 * group + 1] - start != to - from) {
            return false;
        }
        spend(to - from);
        return IntStream.range(0, to - from).allMatch(i -> folded(start + i) == folded(from + i));
    }

    private int folded(int at) {
        return ignoresCase ? Character.toLowerCase(text[at]) : text[at];
    }
}
