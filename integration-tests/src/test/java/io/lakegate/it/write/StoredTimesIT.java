package io.lakegate.it.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.ReleasedLake;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Intervals and times with a zone, on the paths that differential/stored-times.sql cannot take. */
class StoredTimesIT {

    private static final String ROW = "-1 days +00:00:01.000137|10:00:00+05:30|{-00:00:00.000001,NULL}";

    @ParameterizedTest
    @ValueSource(strings = {"", "UNIQUE"})
    void copiesAndBatchesKeepThem(String key) {
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        lake.execute("CREATE TABLE t (v interval, z timetz, a interval[], n int %s)".formatted(key));
        Path file = Lakes.OUTBOX.resolve(Scratch.name("times"));
        try (WireClient client = lake.wire()) {
            // In this style a leading sign stands for every part, unless another has its own.
            client.query("SET IntervalStyle = sql_standard").succeeded();
            client.copyIn("COPY t FROM STDIN (DELIMITER '|')", (ROW + "|1\n").getBytes(UTF_8))
                    .succeeded();
            byte[] bind = Frontend.bind("", "", ROW.split("\\|"));
            byte[] execute = Frontend.execute("");
            client.exchange(
                            Frontend.parse("", "INSERT INTO t VALUES ($1, $2, $3)"),
                            bind,
                            execute,
                            bind,
                            execute,
                            Frontend.sync())
                    .succeeded();
            Lakes.after(
                    client,
                    "COPY t (v, z, a) TO '%s' (FORMAT binary)".formatted(file),
                    "COPY t (v, z, a) FROM '%s' (FORMAT binary)".formatted(file));
        }

        assertThat(lake.lines("SELECT v, z, a FROM t")).hasSize(6).containsOnly(ROW);
    }

    @Test
    void historyHasThemInTheirOwnTypes() {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            String then = Lakes.after(client, "CREATE TABLE t (v interval)", "INSERT INTO t VALUES ('-1 mon 1 us')");
            String now = Lakes.after(client, "UPDATE t SET v = -v");

            assertThat(client.query("SELECT v * 2 FROM t AT (VERSION => %s)".formatted(then))
                            .value())
                    .isEqualTo("-2 mons +00:00:00.000002");
            assertThat(client.query("SELECT v FROM table_changes('t', %1$s, %1$s) ORDER BY v".formatted(now))
                            .lines())
                    .containsExactly("-1 mons +00:00:00.000001", "1 mon -00:00:00.000001");
            Lakes.after(client, "DROP TABLE t", "CALL lakegate.restore_table('t', %s)".formatted(then));
            assertThat(client.query("SELECT v FROM t").value()).isEqualTo("-1 mons +00:00:00.000001");
        }
    }

    @Test
    void theFirstReleasesColumnsReadAsTheyDidAndCanBeConverted() throws IOException, SQLException {
        try (Gateway gateway = ReleasedLake.configured("columns")) {
            try (WireClient client = gateway.start().endpoint("t", "u", "p").wire()) {
                String written = "1 mon 2 days 00:00:03.004|10:00:00+00|{01:00:00}|1.5|12.50";
                assertThat(client.query("SELECT * FROM old").lines()).containsExactly(written);
                Lakes.assertRefused(client, "22015", "UPDATE old SET v = '-1 day'", "UPDATE old SET a = '{1 us}'");
                Lakes.assertRefused(client, "22009", "UPDATE old SET z = '10:00+03'");
                assertThat(client.copyIn("COPY old (v) FROM STDIN", "1194:00:00\n".getBytes(UTF_8))
                                .error()
                                .sqlState())
                        .isEqualTo("22015");
                String before = Lakes.after(client);

                Lakes.after(
                        client,
                        "ALTER TABLE old ALTER v TYPE interval, ALTER z TYPE timetz",
                        "UPDATE old SET v = -v, z = '10:00+03', n = 1e-20");
                assertThat(client.query("SELECT v, z, n FROM old, old_view WHERE n = shown")
                                .lines())
                        .containsExactly("-1 mons -2 days -00:00:03.004|10:00:00+03|0.00000000000000000001");
                Lakes.after(client, "CALL lakegate.restore_table('old', %s)".formatted(before));
                assertThat(client.query("SELECT * FROM old").lines()).containsExactly(written);
            }
            gateway.stop();

            try (Connection duck = ReleasedLake.inPlainDuckDb(gateway)) {
                Jdbc.execute(duck, "INSERT INTO old (v, z, n) VALUES (INTERVAL '-1 us', TIMETZ '01:00:00+05:30', 2)");
                assertThat(Jdbc.lines(duck, "SELECT v, hour(v::INTERVAL), typeof(z), typeof(n) FROM old WHERE n = 1.5"))
                        .containsExactly("1 month 2 days 00:00:03.004|0|VARCHAR|DECIMAL(38,24)");
            }
            assertThat(gateway.start().endpoint("t", "u", "p").lines("SELECT v, n FROM old WHERE v < '0'"))
                    .containsExactly("-00:00:00.000001|2");
        }
    }
}
