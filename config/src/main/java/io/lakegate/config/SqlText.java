package io.lakegate.config;

/** Puts text into SQL so that it stays text. DuckDB and PostgreSQL share these rules. */
public final class SqlText {
    private SqlText() {}

    public static String literal(String text) {
        return quoted(text, "'");
    }

    public static String identifier(String name) {
        return quoted(name, "\"");
    }

    private static String quoted(String text, String quote) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("SQL text cannot hold a zero character");
        }
        return quote + text.replace(quote, quote + quote) + quote;
    }
}
