package io.lakegate.worker.sql.syntax;

/** The tokens from one index up to another. */
public record Span(int from, int to) {
    public static final Span NONE = new Span(0, 0);

    public boolean isEmpty() {
        return from == to;
    }
}
