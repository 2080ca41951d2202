package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the differential cases cannot show of DDL: other sessions, notices, and what DuckDB is left with. */
class TablesIT {
    private static final String AS_DUCKDB = "SET lakegate.dialect = duckdb";

    @Test
    void aCopiedTableIsStillPartitionedAndSorted() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute(
                "CREATE TABLE t AS SELECT n % 2 AS part, n, n AS other FROM generate_series(1, 100) n",
                "ALTER TABLE t SET PARTITIONED BY (part)",
                "BEGIN; ALTER TABLE t SET SORTED BY (n DESC); ALTER TABLE t RENAME part TO half;"
                        + " ALTER TABLE t ALTER other TYPE text; COMMIT",
                "ALTER TABLE t ALTER other TYPE int USING other::int");

        assertThat(lake.lines("SELECT n FROM t WHERE filename LIKE '%/t/half=1/%' AND file_row_number = 0"))
                .containsExactly("99");
    }

    @Test
    void duckDbFindsThatViewsHaveFollowed() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t AS SELECT 7 AS a", "CREATE VIEW ours AS SELECT a FROM t");
        lake.execute(AS_DUCKDB, "CREATE VIEW theirs AS SELECT a / 2 AS half FROM t");
        lake.execute("ALTER TABLE t RENAME TO u", "ALTER TABLE u RENAME a TO b");

        try (WireClient client = lake.wire()) {
            client.query(AS_DUCKDB).succeeded();
            assertThat(client.query("FROM ours, theirs").lines()).containsExactly("7|3.5");
        }
    }

    @ParameterizedTest
    @EnumSource
    void twoTransactionsMayRenameTheTablesOfOneView(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute(
                "CREATE TABLE a AS SELECT 1 AS x",
                "CREATE TABLE b AS SELECT 2 AS y",
                "CREATE VIEW v AS SELECT * FROM a, b");
        try (WireClient first = lake.wire();
                WireClient second = lake.wire()) {
            first.query(swap("a", "SELECT 10 AS x")).succeeded();
            second.query(swap("b", "SELECT 20 AS y")).succeeded();
            first.query("COMMIT").succeeded();
            second.query("COMMIT").succeeded();

            assertThat(lake.lines("SELECT * FROM v, a, b")).containsExactly("1|2|10|20");
            assertThat(first.query("DROP TABLE b__dbt_backup").error().sqlState())
                    .isEqualTo("2BP01");
        }
    }

    @Test
    void dbtRebuildsTheModelsOfOneViewOnFourThreads() throws Exception {
        Endpoint lake = SharedGateway.freshSchema();
        List<String> models = IntStream.range(0, 4).mapToObj(i -> "m" + i).toList();
        models.forEach(model -> lake.execute("CREATE TABLE %s AS SELECT 0 AS %<s".formatted(model)));
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (int run = 1; run <= 2; run++) {
                lake.execute("CREATE VIEW report AS SELECT * FROM m0, m1, m2, m3");
                String query = "SELECT " + run + " AS ";
                List<? extends Future<?>> builds = models.stream()
                        .map(model -> threads.submit(() -> lake.execute(
                                swap(model, query + model),
                                "CREATE INDEX ON %1$s (%1$s); SELECT count(*) FROM %1$s".formatted(model),
                                "COMMIT",
                                "DROP TABLE IF EXISTS " + model + "__dbt_backup CASCADE")))
                        .toList();
                for (Future<?> build : builds) {
                    build.get();
                }
            }
        }
        assertThat(lake.lines("SELECT *, to_regclass('report') IS NULL FROM m0, m1, m2, m3"))
                .containsExactly("2|2|2|2|t");
    }

    private static String swap(String model, String query) {
        return ("BEGIN; CREATE TABLE %1$s__dbt_tmp AS %2$s; ALTER TABLE %1$s RENAME TO %1$s__dbt_backup;"
                        + " ALTER TABLE %1$s__dbt_tmp RENAME TO %1$s")
                .formatted(model, query);
    }

    @Test
    void aTransactionSeesItsViewsFollowAndARollbackUndoesThat() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS TABLE t")
                    .succeeded();
            client.query(swap("t", "SELECT 2 AS a")).succeeded();
            assertThat(client.query("SELECT * FROM v, t").lines()).containsExactly("1|2");
            client.query("ROLLBACK").succeeded();
            client.query("BEGIN; ALTER TABLE t RENAME TO u; ROLLBACK").succeeded();
            assertThat(client.query("SELECT * FROM v").lines()).containsExactly("1");
        }
    }

    @Test
    void dependentsAreReportedInPostgresWords() {
        try (WireClient lake = SharedGateway.freshSchema().wire();
                WireClient postgres = Postgres.shared().freshSchema().wire()) {
            for (WireClient client : List.of(lake, postgres)) {
                client.query(
                                "CREATE TABLE t (a int, b int); CREATE VIEW v AS SELECT a FROM t; CREATE VIEW w AS TABLE v")
                        .succeeded();
                client.query("CREATE MATERIALIZED VIEW m AS SELECT b FROM t").succeeded();
            }
            for (String sql : List.of(
                    "DROP TABLE t", "ALTER TABLE t DROP b", "ALTER TABLE t DROP b CASCADE", "DROP TABLE t CASCADE")) {
                assertThat(remarks(lake.query(sql))).isNotEmpty().isEqualTo(remarks(postgres.query(sql)));
            }
        }
    }

    private static List<String> remarks(Reply reply) {
        return Stream.concat(
                        reply.all(Backend.NoticeResponse.class).stream().map(Backend.NoticeResponse::fields),
                        reply.all(Backend.ErrorResponse.class).stream().map(Backend.ErrorResponse::fields))
                .map(fields -> String.join(
                        " ", fields.get('S'), fields.get('C'), fields.get('M'), fields.getOrDefault('D', "")))
                .toList();
    }
}
