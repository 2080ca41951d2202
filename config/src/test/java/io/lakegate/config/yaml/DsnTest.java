package io.lakegate.config.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.ConfigException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DsnTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "host=db port=5433 dbname=lake user=etl password='a b\\'+@'",
                "postgres:host = db  port=5433\ndbname='lake' user=etl password=a\\ b'+@ ",
                "postgresql://etl:a%20b'+%40@db:5433/lake",
                "postgres:postgres://db/lake?port=5433&user=etl&password=a%20b%27+@"
            })
    void everyFormGivesTheSameKeywords(String dsn) {
        assertThat(Dsn.keywords(dsn))
                .isEqualTo(Map.of("host", "db", "port", "5433", "dbname", "lake", "user", "etl", "password", "a b'+@"));
    }

    @Test
    void addressInBracketsIsTheHost() {
        assertThat(Dsn.keywords("postgres://[::1]/lake")).isEqualTo(Map.of("host", "::1", "dbname", "lake"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "password='hunter2",
                "password=my hunter2",
                "postgres://u:hunter2%zz@db/lake",
                "postgres://u:hunter2@x@db/lake",
                "postgres://u:1/hunter2@db/lake",
                "mysql://u:hunter2@db/lake"
            })
    void malformedTextIsRefusedWithoutBeingQuoted(String dsn) {
        assertThatThrownBy(() -> Dsn.keywords(dsn))
                .isInstanceOf(ConfigException.class)
                .hasMessageNotContaining("hunter2");
    }
}
