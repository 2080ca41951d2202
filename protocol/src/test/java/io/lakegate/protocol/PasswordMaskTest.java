package io.lakegate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordMaskTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE USER bi PASSWORD 'hush'",
                "alter role bi with encrypted password E'hu\\'sh hush' login",
                "CREATE GROUP g PASSWORD $x$hush$x$",
                "ALTER USER bi PASSWORD U&'hush' UESCAPE '!'",
                "ALTER USER bi PASSWORD 'a'\n'hush'",
                "CREATE /* a /* b */ */ ROLE bi PASSWORD -- c\n 'hush'",
                "ALTER--\nROLE bi PASSWORD'hush'",
                "SELECT 1; CREATE ROLE a PASSWORD 'x'; CREATE ROLE b PASSWORD 'hush'",
                "CREATE USER bi PASSWORD \"hush\"",
                "CREATE USER bi PASSWORD hush",
                "CREATE USER bi PASSWORD 'hush",
                "DO $$ DECLARE p text := 'hush'; BEGIN EXECUTE format('ALTER ROLE bi PASSWORD %L', p); END $$",
                "DO 'BEGIN EXECUTE ''ALTER '' || ''ROLE bi PASSWORD ''''hush''''''; END'",
                "DO E'BEGIN\\nALTER\\tROLE bi PASSWORD ''hush''; END'"
            })
    void hidesThePassword(String sql) {
        assertThat(PasswordMask.apply(sql)).doesNotContain("hush").endsWith(" ***");
    }

    @Test
    void keepsWhatComesBeforeIt() {
        assertThat(PasswordMask.apply("CREATE USER bi LOGIN PASSWORD 'hush'"))
                .isEqualTo("CREATE USER bi LOGIN PASSWORD ***");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "SELECT password FROM users WHERE name = 'a'",
                "CREATE TABLE \"user\" (password text DEFAULT '')",
                "ALTER ROLE bi VALID UNTIL 'infinity'"
            })
    void leavesOtherStatementsWhole(String sql) {
        assertThat(PasswordMask.apply(sql)).isEqualTo(sql);
    }
}
