package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionsIT {
    @AutoClose
    private final BothServers both = new BothServers();

    @Test
    void statementsHavePostgresTags() {
        both.query(
                "CREATE TABLE t (i int)",
                "INSERT INTO t VALUES (1), (2), (3)",
                "WITH \"update\" AS (SELECT 4 AS i) INSERT INTO t SELECT i FROM \"update\"",
                "UPDATE t SET i = i + 1 WHERE i > 2",
                "DELETE FROM t WHERE i = 1",
                "MERGE INTO t USING (SELECT 9 AS n) s ON i = n WHEN NOT MATCHED THEN INSERT VALUES (n)",
                "CREATE TABLE u AS SELECT * FROM t",
                "CREATE OR REPLACE VIEW v AS SELECT 1 AS one",
                "(SELECT i FROM u ORDER BY i)",
                "ALTER TABLE u ADD COLUMN at_first timestamp DEFAULT '2030-01-01'",
                "COMMENT ON TABLE u IS 'a;b'",
                "TRUNCATE u",
                "CREATE TEMP TABLE scratch (i int)",
                "INSERT INTO scratch VALUES (1) RETURNING i",
                "DROP VIEW v",
                "DROP TABLE IF EXISTS u");
    }

    @Test
    void blockGoesFromIdleToFailedAndBack() {
        both.query("CREATE TABLE t (i int)", "BEGIN", "INSERT INTO t VALUES (1)", "SELECT missing FROM t");
        both.query("SELECT 1", "SHOW TimeZone", "BEGIN", "", "COMMIT", "SELECT i FROM t");
    }

    @Test
    void needlessBeginAndEndOnlyWarn() {
        both.query("COMMIT", "ROLLBACK", "START TRANSACTION", "BEGIN WORK", "END", "ABORT", "COMMIT AND CHAIN");
    }

    @Test
    void chainKeepsTheModes() {
        both.query("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY", "COMMIT AND CHAIN");
        both.query(
                "SHOW transaction_isolation", "SHOW transaction_read_only", "ROLLBACK", "SHOW transaction_isolation");
    }

    @Test
    void oneQueryIsOneTransactionUnlessItSaysOtherwise() {
        both.query(
                "CREATE TABLE t (i int); INSERT INTO t VALUES (1); SELECT i FROM t;",
                "INSERT INTO t VALUES (2); SELECT * FROM missing; INSERT INTO t VALUES (3)",
                "INSERT INTO t VALUES (4); BEGIN; INSERT INTO t VALUES (5); COMMIT; DELETE FROM t; SELECT missing",
                "INSERT INTO t VALUES (6); BEGIN",
                "ROLLBACK",
                "SELECT i FROM t ORDER BY i");
    }

    @Test
    void readOnlyTransactionWritesOnlyTemporaryTables() {
        both.query("CREATE TABLE t (i int)", "CREATE TEMP TABLE scratch (i int)");
        both.query("BEGIN READ ONLY", "INSERT INTO scratch VALUES (1)", "INSERT INTO t VALUES (1)", "ROLLBACK");
        both.query("BEGIN", "SELECT i FROM t", "SET TRANSACTION READ ONLY", "DELETE FROM t", "ROLLBACK");
        both.query("BEGIN", "SELECT i FROM t", "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "ROLLBACK");
        both.query("SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY", "DROP TABLE t");
    }

    @ParameterizedTest
    @EnumSource
    void conflictIsASerializationFailureInPlaceOfTheTag(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute("CREATE TABLE t AS SELECT * FROM (VALUES (1, 0), (2, 0)) v(id, n)");
        String skew = "BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE t SET n = (SELECT sum(n) + 1 FROM t) WHERE id = ";
        try (WireClient client = lake.wire()) {
            client.query(skew + 1).succeeded();
            lake.execute(skew + 2, "COMMIT");
            assertThat(client.query("COMMIT").transcript())
                    .containsExactly("ErrorResponse ERROR 40001", "ReadyForQuery I");
            assertThat(client.query("SELECT n FROM t ORDER BY id").lines()).containsExactly("0", "1");
        }
    }
}
