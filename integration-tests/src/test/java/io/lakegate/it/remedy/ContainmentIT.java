package io.lakegate.it.remedy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Statements that would end a plain DuckDB, or stop it for all its connections, fail alone. */
class ContainmentIT {
    private static final String INTERNAL_ERROR =
            "CREATE TABLE bins AS SELECT equi_width_bins(i::double, i + 5e-324, 7, false) AS b FROM range(2) t(i)";

    @Test
    void anInternalErrorStopsAPlainDuckDb() throws SQLException {
        try (Connection duck = PlainDuckDb.open()) {
            assertThatThrownBy(() -> Jdbc.execute(duck, INTERNAL_ERROR)).hasMessageContaining("INTERNAL");
            assertThatThrownBy(() -> Jdbc.execute(duck, "SELECT 1")).hasMessageContaining("invalidated");
        }
    }

    @Test
    void anInternalErrorFailsItsOwnTransactionAndTheWorkerIsReplacedLater() {
        try (Gateway gateway = Gateway.configured("""
                users:
                  ada: {password: p, tenants: {sturdy: owner}}
                tenants:
                  sturdy: {}
                """).start()) {
            Endpoint lake = gateway.endpoint("sturdy", "ada", "p");
            try (WireClient client = lake.wire();
                    WireClient other = lake.wire()) {
                other.query("CREATE TABLE t (n int)").succeeded();
                other.query("BEGIN; INSERT INTO t SELECT 1").succeeded();
                List<Long> workers = gateway.workerPids();
                client.query("SET lakegate.dialect = duckdb").succeeded();
                client.query("BEGIN; INSERT INTO t SELECT 2").succeeded();
                Lakes.assertRefused(client, "XX000", INTERNAL_ERROR);
                assertThat(client.query("COMMIT").tags()).containsExactly("ROLLBACK");
                other.query("INSERT INTO t SELECT 4; COMMIT").succeeded();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> !gateway.workerPids().containsAll(workers));
                assertThat(other.query("SELECT sum(n) FROM t").value()).isEqualTo("5");
                assertThat(gateway.log()).doesNotContain("unhealthy", "died");
            }
        }
    }

    @Test
    void bucketsAreThoseOfAPlainDuckDb() throws SQLException {
        String hashes = Stream.of(("true;-3::tinyint;-300::smallint;70000;-5000000000;200::utinyint;60000::usmallint;"
                                + "4000000000::uinteger;18000000000000000000::ubigint;(-7)::hugeint;"
                                + "340282366920938463463374607431768211455::uhugeint;1.5::real;'-0'::double;'nan'::double;"
                                + "-1.5::decimal(4,1);1.5::decimal(9,2);1.5::decimal(18,3);-0.05::decimal(30,4);"
                                + "0.25::decimal(20,20);'';'é';'abc';'more than twelve bytes';'ab'::blob;date '1960-02-03';"
                                + "time '04:05';timetz '04:05:00+02';timestamp '2001-02-03';timestamptz '2001-02-03 00:00:00+00';"
                                + "timestamp_ns '2001-02-03';md5('x')::uuid;NULL")
                        .split(";", -1))
                .collect(joining("), murmur3_32(", "SELECT [murmur3_32(", ")]::varchar"));
        try (Connection duck = SharedLakes.alone(0);
                WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("SET lakegate.dialect = duckdb").succeeded();
            assertThat(client.query(hashes).lines()).isEqualTo(Jdbc.lines(duck, hashes));
        }
    }

    @Test
    void oldBucketsOfATypeThatDuckLakeCannotHashAreWrittenRightOrRefused() throws SQLException {
        Endpoint lake = SharedLakes.fresh("server");
        try (Connection duck = SharedLakes.beside(lake)) {
            Jdbc.execute(
                    duck,
                    "CREATE TABLE lists (c int[])",
                    "ALTER TABLE lists SET PARTITIONED BY (bucket(4, c))",
                    "CREATE TABLE wide (c decimal(30, 2))",
                    "ALTER TABLE wide SET PARTITIONED BY (bucket(4, c))");
        }
        try (WireClient client = lake.wire()) {
            String some = " FROM generate_series(1, 90) n WHERE n % 3 = 1";
            client.query("INSERT INTO wide SELECT n" + some).succeeded();
            Lakes.assertRefused(client, "0A000", "INSERT INTO lists SELECT ARRAY[n]" + some);
            client.query("ALTER TABLE lists RESET PARTITIONED BY").succeeded();
            client.query("INSERT INTO lists SELECT ARRAY[n]" + some).succeeded();
            assertThat(client.query(
                                    "SET lakegate.dialect = duckdb; SELECT count(*) FROM wide"
                                            + " WHERE filename LIKE '%/bucket=' || (murmur3_32(c::text) & 2147483647) % 4 || '/%'")
                            .value())
                    .isEqualTo("30");
        }
    }

    /** A plain DuckDB would crash the test's JVM. */
    @Test
    void deepJsonIsRefusedInTheDuckDbDialectAndInMacrosAndViews() {
        String deep = "repeat('{\"k\":', 200000) || '0' || repeat('}', 200000)";
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("SET lakegate.dialect = duckdb; CREATE MACRO shape(j) AS json_structure(j);"
                            + " CREATE VIEW nested AS SELECT json_pretty(" + deep + ") AS j")
                    .succeeded();
            Lakes.assertRefused(
                    client,
                    "54001",
                    "SELECT (" + deep + ").json_structure()",
                    "SELECT json_group_structure((" + deep + ")::JSON)",
                    "SELECT json_contains(" + deep + ", '1')",
                    "SELECT json_merge_patch('{}', '{}', " + deep + ")",
                    "SELECT from_json('1', " + deep + ")");
            assertThat(client.query(
                                    "SELECT json_merge_patch('{\"a\":1}', '{\"b\":\"[\\\"\"}'), json_contains('[1]', NULL),"
                                            + " from_json('{\"a\":3}', '{\"a\":\"INTEGER\"}').a, shape('[1]')")
                            .rows()
                            .toString())
                    .isEqualTo("[[{\"a\":1,\"b\":\"[\\\"\"}, null, 3, [\"UBIGINT\"]]]");
            client.query("RESET lakegate.dialect").succeeded();
            Lakes.assertRefused(client, "54001", "SELECT shape(" + deep + ")", "SELECT * FROM nested");
        }
    }
}
