package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetValuesIT {
    private static final String HUGE = "98765432109876543210987";

    @Test
    void aPlainDuckDbWritesOtherValues() throws SQLException {
        Path file = Scratch.directory().resolve("values.parquet");
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(duck, "COPY (SELECT %s::HUGEINT h, INTERVAL 1500 HOURS i) TO '%s'".formatted(HUGE, file));

            assertThat(Jdbc.lines(
                            duck, "SELECT h::HUGEINT = %s, i = INTERVAL 1500 HOURS FROM '%s'".formatted(HUGE, file)))
                    .containsExactly("false|false");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void aHugeintComesBackAsItWentIn(String dialect) {
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        lake.execute(
                "SET lakegate.dialect = " + dialect,
                "CREATE TABLE declared (h hugeint NOT NULL, s struct(hugeint uhugeint), was bigint)",
                "ALTER TABLE declared ADD added hugeint[]",
                "ALTER TABLE declared ALTER was TYPE hugeint",
                "INSERT INTO declared VALUES (%1$s, {'hugeint': %1$s}, %1$s, [%1$s])".formatted(HUGE),
                "CREATE TABLE selected AS SELECT %1$s::hugeint AS h, {'in': [%1$s::hugeint]} AS s".formatted(HUGE));

        assertThat(lake.lines("SELECT * FROM declared, selected"))
                .containsExactly("@|{\"hugeint\": @}|@|{@}|@|{\"in\": [@]}".replace("@", HUGE));
    }

    @Test
    void copyToParquetKeepsAValueOrFails() {
        Path file = Lakes.OUTBOX.resolve(Scratch.name("values") + ".parquet");
        String copy = "COPY (SELECT %s AS v) TO '" + file + "' (FORMAT parquet)";
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            assertRefused(
                    client,
                    "22015",
                    copy.formatted("interval '1500 hours'"),
                    copy.formatted("ARRAY[interval '1 microsecond']"),
                    copy.formatted("ROW(1, interval '1500 hours')"));
            assertRefused(client, "22009", copy.formatted("timetz '10:00+03'"));
            client.query(copy.formatted(HUGE + "::hugeint AS h, interval '3 days'"))
                    .succeeded();

            assertThat(client.query("SELECT * FROM read_parquet('%s')".formatted(file))
                            .lines())
                    .containsExactly(HUGE + "|3 days");
        }
    }

    @Test
    void aNestedIntervalIsKeptOrRefused() {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            client.query("CREATE TABLE t (s struct(i interval), m map(int, interval))")
                    .succeeded();
            client.query("INSERT INTO t VALUES ({'i': interval '2 days'}, NULL), (NULL, map([1], [interval '1 hour']))")
                    .succeeded();

            assertRefused(
                    client,
                    "22015",
                    "INSERT INTO t (s) VALUES ({'i': interval '1500 hours'})",
                    "UPDATE t SET m = map([1], [interval '1 microsecond'])",
                    "CREATE TABLE u AS SELECT {'i': interval '1500 hours'} AS s");
            assertRefused(client, "0A000", "CREATE TABLE u (t time_ns)");
            byte[] row = "{\"i\": \"1500 hours\"}\n".getBytes(StandardCharsets.UTF_8);
            assertThat(client.copyIn("COPY t (s) FROM STDIN", row).error().sqlState())
                    .isEqualTo("22015");
            assertThat(client.query("SELECT * FROM t").lines())
                    .containsExactlyInAnyOrder("{\"i\": \"2 days\"}|NULL", "NULL|{\"1\": \"01:00:00\"}");
        }
    }
}
