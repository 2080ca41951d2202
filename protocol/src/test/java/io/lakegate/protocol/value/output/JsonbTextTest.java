package io.lakegate.protocol.value.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.lakegate.protocol.SqlException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonbTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"bb":1,"é":2,"c":{ },"bb":[ ]}       | {"c": {}, "bb": [], "é": 2}
            [1e2,1.50,-0,-0.0,1e-2,1.5e1,0e3]     | [100, 1.50, 0, 0.0, 0.01, 15, 0]
            [true,false,null]                     | [true, false, null]
            "\\u00e9\\/\\u001f\\n\\ud83d\\ude00"  | "é/\\u001f\\n😀"
            """)
    void textIsNormalised(String json, String jsonb) {
        assertThat(JsonbText.normalise(json)).isEqualTo(jsonb);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``            | 22P02
            [1,]          | 22P02
            [1            | 22P02
            {"a":         | 22P02
            1 2           | 22P02
            NaN           | 22P02
            "\\ud83d"     | 22P02
            "\\u0000"     | 22P05
            1e131072      | 22003
            1e-16384      | 22003
            1e99999999999 | 22003
            """)
    void whatPostgresRefusesIsRefused(String json, String state) {
        assertThat(stateOf(json)).isEqualTo(state);
    }

    @Test
    void nestingHasALimit() {
        String deepest = "[".repeat(1000) + "]".repeat(1000);
        assertThat(JsonbText.normalise(deepest)).isEqualTo(deepest);
        assertThat(stateOf("[" + deepest + "]")).isEqualTo("54000");
    }

    private static String stateOf(String json) {
        return catchThrowableOfType(SqlException.class, () -> JsonbText.normalise(json))
                .state()
                .code();
    }
}
