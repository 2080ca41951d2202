package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Source;

/** The tokens from one index up to another. */
public record Span(int from, int to) {
    public static final Span NONE = new Span(0, 0);

    /** All of a statement. */
    public static Span of(Source source) {
        return new Span(0, source.tokens().size() - 1);
    }

    public boolean isEmpty() {
        return from == to;
    }
}
