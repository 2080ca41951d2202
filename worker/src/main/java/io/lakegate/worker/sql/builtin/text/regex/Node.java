package io.lakegate.worker.sql.builtin.text.regex;

import java.util.List;
import java.util.stream.Stream;

/** A parsed regular expression. */
sealed interface Node {
    int UNBOUNDED = -1;

    /** Which of several possible matches a part takes. */
    enum Preference {
        NONE,
        LONGEST,
        SHORTEST
    }

    record Sequence(List<Node> parts) implements Node {}

    record Choice(List<Node> branches) implements Node {}

    record Repeat(Node body, int min, int max, Preference wish) implements Node {}

    record Capture(int number, Node body) implements Node {}

    record Backreference(int number) implements Node {}

    record Look(Node body, boolean ahead, boolean wanted) implements Node {}

    record Letter(CharacterSet set) implements Node {}

    enum Anchor implements Node {
        START,
        END,
        LINE_START,
        LINE_END,
        WORD_START,
        WORD_END,
        WORD_EDGE,
        NO_WORD_EDGE;

        boolean holds(int[] text, int at) {
            return switch (this) {
                case START -> at == 0;
                case END -> at == text.length;
                case LINE_START -> at == 0 || text[at - 1] == '\n';
                case LINE_END -> at == text.length || text[at] == '\n';
                case WORD_START -> !inWord(text, at - 1) && inWord(text, at);
                case WORD_END -> inWord(text, at - 1) && !inWord(text, at);
                case WORD_EDGE -> inWord(text, at - 1) != inWord(text, at);
                case NO_WORD_EDGE -> inWord(text, at - 1) == inWord(text, at);
            };
        }

        private static boolean inWord(int[] text, int at) {
            return at >= 0 && at < text.length && CharacterSet.isWord(text[at]);
        }
    }

    default List<Node> children() {
        return switch (this) {
            case Sequence sequence -> sequence.parts();
            case Choice choice -> choice.branches();
            case Repeat repeat -> List.of(repeat.body());
            case Capture capture -> List.of(capture.body());
            case Backreference _, Look _, Letter _, Anchor _ -> List.of();
        };
    }

    /** That of its first part that has one. */
    default Preference preference() {
        if (this instanceof Choice) {
            return Preference.LONGEST;
        }
        if (this instanceof Repeat repeat && repeat.wish() != Preference.NONE) {
            return repeat.wish();
        }
        Stream<Preference> all = children().stream().map(Node::preference);
        return all.filter(each -> each != Preference.NONE).findFirst().orElse(Preference.NONE);
    }

    default boolean has(Class<? extends Node> kind) {
        return kind.isInstance(this) || children().stream().anyMatch(child -> child.has(kind));
    }
}
