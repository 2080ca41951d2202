package io.lakegate.worker.remedy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class QuotedPlaceholdersTest {
    /** DuckLake's loop: each search starts after the last replacement. */
    private static String replace(String sql, String name, String value) {
        String text = sql;
        for (int start = 0; text.indexOf(name, start) >= 0; ) {
            int found = QuotedPlaceholders.find(
                    ByteBuffer.wrap(text.getBytes(ISO_8859_1)), name, start, text.indexOf(name, start));
            if (found < 0) {
                break;
            }
            text = text.substring(0, found) + value + text.substring(found + name.length());
            start = found + value.length();
        }
        return text;
    }

    @Test
    void quotedTextAndNamesAreLeftAlone() {
        assertThat(replace("({AUTHOR}, 'it''s {AUTHOR}', \"a'{AUTHOR}\", '\"', {AUTHOR})", "{AUTHOR}", "'o''wen'"))
                .isEqualTo("('o''wen', 'it''s {AUTHOR}', \"a'{AUTHOR}\", '\"', 'o''wen')");
    }

    @Test
    void theSchemaIsReplacedOnlyInANestedQuery() {
        String name = "{METADATA_SCHEMA_ESCAPED}";
        String sql = "FROM postgres_query('db', 'FROM %s.a, (FROM %1$s.b)') WHERE f('postgres_query(', '%2$s')";
        assertThat(replace(sql.formatted(name, name), name, "\"s\"")).isEqualTo(sql.formatted("\"s\"", name));
    }

    @Test
    void otherSearchesAreNotChanged() {
        assertThat(replace("'{SEPARATOR}'", "{SEPARATOR}", "/")).isEqualTo("'/'");
    }
}
