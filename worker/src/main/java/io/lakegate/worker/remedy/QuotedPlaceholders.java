package io.lakegate.worker.remedy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Set;

/**
 * DuckLake builds the catalog's SQL with quoted values, and then replaces its placeholders in the whole text. A value
 * such as {@code 'By {AUTHOR}'} would be changed, or leave its quotes. Values get there as a file's bounds, a
 * partition's value, an inlined row, a filter, a default or a comment.
 *
 * <p>This search finds a placeholder only where it is not quoted.
 */
final class QuotedPlaceholders {
    /** DuckLake writes this one in the text of a query that it passes to {@link #NESTED_QUERY}, and nowhere else. */
    private static final String IN_NESTED_QUERY = "{METADATA_SCHEMA_ESCAPED}";

    private static final ByteBuffer NESTED_QUERY = bytes("postgres_query(");
    private static final Set<String> NAMES = Set.of("""
            {AUTHOR} {COMMIT_EXTRA_INFO} {COMMIT_MESSAGE} {DATA_PATH} {METADATA_CATALOG}
            {METADATA_CATALOG_NAME_IDENTIFIER} {METADATA_CATALOG_NAME_LITERAL} {METADATA_PATH}
            {METADATA_SCHEMA_NAME_LITERAL} {NEXT_CATALOG_ID} {NEXT_FILE_ID} {SCHEMA_VERSION} {SNAPSHOT_ID}""".split("\\s"));

    private QuotedPlaceholders() {}

    /** A search starts at the beginning or just after a replacement, which for {@link #NAMES} is outside quotes. */
    static int find(ByteBuffer sql, String name, int start, int first) {
        boolean nested = name.equals(IN_NESTED_QUERY);
        if (!nested && !NAMES.contains(name)) {
            return first;
        }
        ByteBuffer wanted = bytes(name);
        byte quote = 0;
        boolean inCall = false;
        for (int i = nested ? 0 : start; i < sql.limit(); i++) {
            byte next = sql.get(i);
            if (next == '{' && i >= first && (nested ? inCall : quote == 0) && standsAt(sql, i, wanted)) {
                return i;
            } else if (quote != 0) {
                // A doubled quote closes the text and opens it again.
                quote = next == quote ? 0 : quote;
            } else if (next == '\'' || next == '"') {
                quote = next;
            } else if (nested && (next == '(' || next == ')')) {
                inCall = standsAt(sql, i + 1 - NESTED_QUERY.limit(), NESTED_QUERY);
            }
        }
        return -1;
    }

    private static boolean standsAt(ByteBuffer sql, int index, ByteBuffer text) {
        return index >= 0
                && index + text.limit() <= sql.limit()
                && sql.slice(index, text.limit()).equals(text);
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(US_ASCII));
    }
}
