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

    /** The value of an option whose type only DuckDB knows. */
    static String option(String text) {
        return text.matches("(?i)true|false|0|[1-9][0-9]{0,17}") ? text : literal(text);
    }

    private static String quoted(String text, String quote) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("SQL text cannot hold a zero character");
        }
        return quote + text.replace(quote, quote + quote) + quote;
    }

    /** A pattern of DuckDB's for files that matches only this path. */
    public static String globEscaped(String path) {
        return path.replaceAll("[*?\\[]", "[$0]");
    }
}
