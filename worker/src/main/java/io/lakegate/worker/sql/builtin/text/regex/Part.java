package io.lakegate.worker.sql.builtin.text.regex;

import io.lakegate.worker.sql.schema.Lazy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A piece of an expression, with what a search needs of it. That is built on first use, and kept. */
final class Part {
    final Node node;
    final boolean shortest;
    final boolean refersBack;

    /** Whether a search must look inside it, for a group or a backreference. */
    final boolean hasGroups;

    private final Map<Boolean, Automaton> automata = new ConcurrentHashMap<>();
    private final Lazy<List<Part>> pieces =
            new Lazy<>(() -> split().stream().map(Part::new).toList());

    Part(Node node) {
        this.node = node;
        shortest = node.preference() == Node.Preference.SHORTEST;
        refersBack = node.has(Node.Backreference.class);
        hasGroups = refersBack || node.has(Node.Capture.class);
    }

    Automaton automaton(boolean backwards) {
        return automata.computeIfAbsent(backwards, _ -> new Automaton(node, backwards));
    }

    /** Two for what matches one thing after another, and otherwise its children. */
    List<Part> pieces() {
        return pieces.get();
    }

    private List<Node> split() {
        if (node instanceof Node.Sequence(List<Node> parts) && parts.size() > 1) {
            int head = plainHead(parts);
            Node first = head == 1 ? parts.getFirst() : new Node.Sequence(parts.subList(0, head));
            return List.of(first, new Node.Sequence(parts.subList(head, parts.size())));
        }
        if (node instanceof Node.Repeat(Node body, int min, int max, Node.Preference wish) && max != 0) {
            Node others = new Node.Repeat(body, Math.max(min - 1, 0), max == Node.UNBOUNDED ? max : max - 1, wish);
            return min > 0 && !refersBack ? List.of(others, body) : List.of(body, others);
        }
        return node.children();
    }

    /** Leading atoms with no groups, and no clash of preferences, take their share of the text together. */
    private static int plainHead(List<Node> parts) {
        Node.Preference shared = Node.Preference.NONE;
        int count = 0;
        for (Node part : parts) {
            Node.Preference own = part.preference();
            boolean clashes = own != Node.Preference.NONE && shared != Node.Preference.NONE && own != shared;
            if (clashes || part.has(Node.Capture.class) || part.has(Node.Backreference.class)) {
                break;
            }
            shared = own == Node.Preference.NONE ? shared : own;
            count++;
        }
        return Math.max(count, 1);
    }
}
