package io.lakegate.worker.sql.builtin.text.regex;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression as states, which are all followed at once, so that a run takes time in step with the text. It takes a
 * backreference for any text at all, and {@link Search} checks those afterwards.
 */
final class Automaton {
    private static final int MAX_STATES = 100_000;
    private static final int FEW_STATES = 200;
    private static final int ACCEPT = 0;

    /** The test is a letter, an anchor or a lookaround. A state with none leads on to both of its successors. */
    private record State(@Nullable Node test, int next, int other) {}

    private final List<State> states = new ArrayList<>(List.of(new State(null, ACCEPT, ACCEPT)));
    private final boolean backwards;
    private final int entry;

    /** What a match can begin with. It is null if one can be empty. */
    private final @Nullable CharacterSet openers;

    Automaton(Node node, boolean backwards) {
        this.backwards = backwards;
        entry = build(node, ACCEPT);
        openers = states.size() > FEW_STATES ? null : openers(entry, new BitSet());
    }

    private @Nullable CharacterSet openers(int first, BitSet seen) {
        if (first == ACCEPT) {
            return null;
        }
        State state = states.get(first);
        if (state.test() instanceof Node.Letter(CharacterSet set)) {
            return set;
        }
        if (seen.get(first)) {
            return CharacterSet.EMPTY;
        }
        seen.set(first);
        CharacterSet one = openers(state.next(), seen);
        CharacterSet other = one == null ? null : openers(state.other(), seen);
        return one == null || other == null ? null : one.union(other);
    }

    private int build(Node node, int next) {
        return switch (node) {
            case Node.Letter _, Node.Anchor _, Node.Look _ -> add(new State(node, next, next));
            case Node.Capture capture -> build(capture.body(), next);
            case Node.Backreference _ -> loop(new Node.Letter(CharacterSet.ALL), next);
            case Node.Sequence sequence -> {
                int first = add(new State(null, next, next));
                for (Node part : backwards ? sequence.parts() : sequence.parts().reversed()) {
                    first = build(part, first);
                }
                yield first;
            }
            case Node.Choice choice -> {
                int first = build(choice.branches().getFirst(), next);
                for (int i = 1; i < choice.branches().size(); i++) {
                    first = add(new State(null, first, build(choice.branches().get(i), next)));
                }
                yield first;
            }
            case Node.Repeat repeat -> {
                int first = repeat.max() == Node.UNBOUNDED ? loop(repeat.body(), next) : next;
                for (int i = repeat.min(); i < repeat.max(); i++) {
                    first = add(new State(null, build(repeat.body(), first), next));
                }
                for (int i = 0; i < repeat.min(); i++) {
                    first = build(repeat.body(), first);
                }
                yield first;
            }
        };
    }

    private int loop(Node body, int next) {
        int fork = add(new State(null, next, next));
        states.set(fork, new State(null, build(body, fork), next));
        return fork;
    }

    private int add(State state) {
        if (states.size() == MAX_STATES) {
            throw RegexParser.tooComplex();
        }
        states.add(state);
        return states.size() - 1;
    }

    /**
     * Reads from one position towards another. Matches may start anywhere up to the latest start, and of those that end
     * together the listener hears of the one that started first. Both count characters read, not positions.
     * The listener takes each start and end, in the order of the ends, and gives the latest start still of interest.
     */
    void run(Search search, int from, int to, int latestStart, IntBinaryOperator listener) {
        search.spend(states.size() / 8);
        Threads current = new Threads();
        Threads following = new Threads();
        int latest = latestStart;
        int length = Math.abs(to - from);
        for (int read = 0; ; read++) {
            while (current.count == 0
                    && openers != null
                    && read < Math.min(latest, length)
                    && !openers.contains(search.text[backwards ? from - read - 1 : from + read])) {
                search.spend(1);
                read++;
            }
            int at = backwards ? from - read : from + read;
            if (read <= latest) {
                current.add(search, entry, read, at);
            }
            if (current.has(ACCEPT)) {
                latest = listener.applyAsInt(current.starts[ACCEPT], read);
            }
            if (read == length || (current.count == 0 && read >= latest)) {
                return;
            }
            search.spend(current.count + 1);
            int letter = search.text[backwards ? at - 1 : at];
            for (int i = 0; i < current.count; i++) {
                State state = states.get(current.order[i]);
                int start = current.starts[current.order[i]];
                if (start <= latest && state.test() instanceof Node.Letter(CharacterSet set) && set.contains(letter)) {
                    following.add(search, state.next(), start, backwards ? at - 1 : at + 1);
                }
            }
            Threads spent = current;
            current = following;
            following = spent;
            following.count = 0;
        }
    }

    /** The states that are alive at one position, in the order of their starts. */
    private final class Threads {
        private final int[] order = new int[states.size()];
        private final int[] places = new int[states.size()];
        private final int[] starts = new int[states.size()];
        private int count;

        boolean has(int state) {
            return places[state] < count && order[places[state]] == state;
        }

        /** Adds the state and all that it leads to without reading. */
        void add(Search search, int first, int start, int at) {
            int done = count;
            put(first, start);
            for (; done < count; done++) {
                State state = states.get(order[done]);
                if (state.test() == null || search.holds(state.test(), at)) {
                    put(state.next(), start);
                    put(state.other(), start);
                }
            }
        }

        private void put(int state, int start) {
            if (!has(state)) {
                places[state] = count;
                order[count++] = state;
                starts[state] = start;
            }
        }
    }
}
