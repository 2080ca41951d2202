package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorsIT {
    private static BothServers both;

    @BeforeAll
    static void createTable() {
        both = new BothServers();
        both.query("CREATE TABLE t (i int NOT NULL, s text)", "INSERT INTO t VALUES (1, 'one'), (2, 'two')");
    }

    @AfterAll
    static void disconnect() {
        both.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM nowhere.t",
                "SELECT x.i FROM t",
                "SELECT i, s FROM t GROUP BY i",
                "SELECT upper(1, 2)",
                "SELECT s::int FROM t",
                "SELECT i + 2147483647 FROM t",
                "SELECT 3000000000::int",
                "SELECT '2030-02-30'::date",
                "SELECT 'soon'::date",
                "SELECT '{'::json",
                "SELECT (SELECT i FROM t)",
                "SELECT 1 ORDER BY 2",
                "SELECT 1 UNION SELECT 1, 2",
                "SELECT E'\\xff'",
                "INSERT INTO t VALUES (NULL, '')",
                "INSERT INTO t VALUES (1, '', 3)",
                "UPDATE t SET missing = 1",
                "CREATE TABLE t (i int)",
                "CREATE TABLE u (i no_type)",
                "CREATE TABLE nowhere.u (i int)",
                "CREATE SCHEMA public",
                "ALTER TABLE t ADD COLUMN s int",
                "DROP VIEW t",
                "DROP TABLE missing"
            })
    void mistakeHasPostgresSqlState(String sql) {
        both.agreeOn(client -> client.query(sql).error().sqlState());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELEC 1",
                "SELECT 'ünï😀' AS a FROM WHERE",
                "SELECT 'ünï😀', missing FROM t",
                "SELECT 1 AS one; SELECT * FROM missing",
                "SELECT no_function(1)",
                "SELECT i FROM t a, t b",
                "SELECT 'open",
                "SELECT 1abc",
                "SET TIME",
                "COPY (SELECT missing FROM t) TO STDOUT"
            })
    void errorPointsAtTheClientsText(String sql) {
        both.agreeOn(client -> {
            Backend.ErrorResponse error = client.query(sql).error();
            return error.sqlState() + " at " + error.position();
        });
    }

    @Test
    void positionAllowsForTheCastsRoundParameters() {
        both.agreeOn(client -> client.exchange(
                        Frontend.parse("", "SELECT $1, $2, missing FROM t", 20, 1184), Frontend.sync())
                .error()
                .position());
    }

    @Test
    void failureHalfWayThroughAResultIsAnError() {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            Reply reply =
                    client.query("SELECT (CASE WHEN range < 900000 THEN '1' ELSE 'x' END)::int FROM range(1000000)");
            assertThat(reply.all(Backend.DataRow.class)).isNotEmpty();
            assertThat(reply.all(Backend.CommandComplete.class)).isEmpty();
            assertThat(reply.error().sqlState()).isEqualTo("22P02");
        }
    }

    @Test
    void statementsThatDuckDbExpandsRun() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            client.query("CREATE TEMP TABLE t AS FROM (VALUES ('a', 1), ('b', 2)) v(k, n)")
                    .succeeded();
            assertThat(client.extended("PIVOT t ON k USING sum(n)").lines()).containsExactly("1|2");
            client.query("ALTER TABLE t ADD COLUMN added timestamptz DEFAULT now()")
                    .succeeded();
            assertThat(client.query("SELECT count(added) FROM t").value()).isEqualTo("2");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TYPE pair AS (a int, b int)",
                "CREATE OR REPLACE TRIGGER a BEFORE INSERT ON t EXECUTE FUNCTION f()",
                "CREATE FUNCTION f(int) RETURNS int LANGUAGE sql AS 'SELECT 1'",
                "ALTER SYSTEM SET work_mem = '1GB'",
                "CREATE FOREIGN TABLE f (a int) SERVER s"
            })
    void anObjectThatNoLakeHasIsNotASyntaxError(String sql) {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            assertThat(client.query(sql).error().sqlState()).isEqualTo("0A000");
        }
    }
}
