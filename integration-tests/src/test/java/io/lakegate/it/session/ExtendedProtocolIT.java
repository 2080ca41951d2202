package io.lakegate.it.session;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.closePortal;
import static io.lakegate.it.harness.Frontend.closeStatement;
import static io.lakegate.it.harness.Frontend.copyData;
import static io.lakegate.it.harness.Frontend.copyDone;
import static io.lakegate.it.harness.Frontend.copyFail;
import static io.lakegate.it.harness.Frontend.describePortal;
import static io.lakegate.it.harness.Frontend.describeStatement;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.flush;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.query;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExtendedProtocolIT {
    private static final String NUMBERS = "SELECT n FROM generate_series(1, %d::int8) g(n)";

    @AutoClose
    private final BothServers both = new BothServers();

    @Test
    void describeDoesNotRunTheStatement() {
        both.query("CREATE TABLE t (i int)");
        both.exchange(
                parse("s", "INSERT INTO t VALUES ($1)"),
                describeStatement("s"),
                bind("p", "s", "1"),
                describePortal("p"),
                sync());
        both.query("SELECT i FROM t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ; ", "-- nothing", "/* a /* nested */ comment */"})
    void emptyQueryHasItsOwnAnswer(String sql) {
        both.query(sql);
        both.exchange(parse("", sql), describeStatement(""), bind("", ""), describePortal(""), execute(""), sync());
    }

    @Test
    void declaredTypesAreKeptAndUnusedOnesToo() {
        both.exchange(
                parse("", "SELECT $2 AS b, $1 AS a", 20, 16, 25),
                describeStatement(""),
                bind("", "", "7", "t", null),
                execute(""),
                sync());
        both.exchange(parse("", "SELECT $2::int AS b"), sync());
        both.query("SELECT $1");
    }

    @Test
    void parametersTakeTheTypesThatPostgresInfers() {
        both.query("CREATE TABLE t (i int, big bigint, s text, d date, n numeric(10,2), a int[], z timestamptz)");
        for (String sql : List.of(
                "SELECT $1",
                "SELECT $1 + 1, $2 || 'a', $3::int2 + $4, -$5::float4",
                "SELECT * FROM t WHERE i + $1 = 3 AND n * $2 > $3 AND s LIKE $4 AND z > $5::date - $6::interval",
                "SELECT * FROM t WHERE i = ANY($1) AND big IN ($2, $3) AND d BETWEEN $4 AND $5 AND $6 = ANY(a)",
                "SELECT date_trunc($1, z), substr(s, $2::int, $3), a[$4], round(n, $5) FROM t LIMIT $6 OFFSET $7",
                "SELECT coalesce($1, big), CASE WHEN $2 THEN $3 ELSE d END FROM t WHERE i = $4 OR $4 IS NULL",
                "WITH c(x) AS (SELECT big FROM t) SELECT x FROM c JOIN generate_series(1, $1) g(y) ON x - $2 = y",
                "SELECT i FROM t WHERE (i, s) > ($1, $2) GROUP BY i HAVING count(*) > $3 UNION SELECT $4",
                "INSERT INTO t (i, d, a) SELECT $1, $2, $3",
                "UPDATE t SET big = big + $1, d = $2 WHERE i = (SELECT max(i) - $3 FROM t)")) {
            both.agreeOn(client -> client.exchange(parse("", sql), describeStatement(""), sync())
                    .succeeded()
                    .first(Backend.ParameterDescription.class)
                    .oids());
        }
    }

    @Test
    void namesMustExistAndMustBeFree() {
        both.exchange(parse("s", "SELECT 1 AS one"), parse("s", "SELECT 2 AS two"), sync());
        both.exchange(bind("", "other"), sync());
        both.exchange(describeStatement("other"), sync());
        both.exchange(execute("other"), sync());
        both.exchange(bind("p", "s"), bind("p", "s"), sync());
        both.exchange(closeStatement("other"), closePortal("other"), closeStatement("s"), bind("", "s"), sync());
    }

    @Test
    void bindMustMatchTheStatement() {
        both.exchange(parse("s", "SELECT $1::int AS a"), bind("", "s"), sync());
        both.exchange(bind("", "s", "1", "2"), sync());
        both.exchange(bind("", "s", "one"), execute(""), sync());
        both.exchange(parse("", "SELECT 1; SELECT 2"), sync());
        both.exchange(Frontend.body().string("").string("s").int16(5).as('B'), sync());
    }

    @Test
    void simpleQueryForgetsTheUnnamedStatement() {
        both.exchange(parse("", "SELECT 1 AS one"), sync());
        both.query("SELECT 2 AS two");
        both.exchange(bind("", ""), sync());
    }

    @Test
    void deallocateClosesProtocolStatements() {
        both.exchange(parse("A b", "SELECT 1 AS one"), parse("c", "SELECT 1 AS one"), sync());
        both.query("DEALLOCATE \"A b\"", "DEALLOCATE \"A b\"", "DEALLOCATE ALL");
        both.exchange(bind("", "c"), sync());
    }

    @Test
    void rowLimitSuspendsThePortalEvenAtItsEnd() {
        both.exchange(
                parse("", NUMBERS.formatted(4)),
                bind("", ""),
                execute("", 2),
                execute("", 2),
                execute("", 2),
                execute(""),
                sync());
    }

    @Test
    void suspendedPortalsKeepTheirRowsWhileOtherStatementsRun() {
        both.query("CREATE TABLE t AS " + NUMBERS.formatted(30_000), "BEGIN");
        both.exchange(
                parse("s", "SELECT n FROM t ORDER BY n"),
                bind("a", "s"),
                bind("b", "s"),
                execute("a", 2047),
                execute("b", 3),
                sync());
        both.query("DELETE FROM t WHERE n > 5");
        both.exchange(execute("a", 2), execute("b", 20_000), execute("a"), execute("b"), sync());
        both.query("COMMIT");
        both.exchange(execute("a"), sync());
    }

    @Test
    void portalOutlivesTheUnnamedStatement() {
        both.exchange(
                parse("", "SELECT $1::int AS a"), bind("p", "", "1"), parse("", "SELECT 2 AS b"), execute("p"), sync());
    }

    @Test
    void flushSendsWhatIsReadyAndSyncClosesThePortal() {
        both.exchangeUntil(
                Backend.Signal.PORTAL_SUSPENDED::equals,
                parse("", NUMBERS.formatted(9)),
                bind("p", ""),
                execute("p", 2),
                flush());
        both.exchange(sync());
        both.exchange(execute("p"), sync());
    }

    @Test
    void finishedWriteCannotRunAgain() {
        both.query("CREATE TABLE t (i int)");
        both.exchange(parse("", "INSERT INTO t VALUES (1)"), bind("", ""), execute(""), execute(""), sync());
    }

    @Test
    void errorSkipsToSyncAndUndoesThePipeline() {
        both.query("CREATE TABLE t (i int NOT NULL)");
        both.exchange(
                parse("s", "INSERT INTO t VALUES ($1)"),
                bind("", "s", "1"),
                execute(""),
                bind("", "s", (String) null),
                execute(""),
                bind("", "s", "3"),
                execute(""),
                query("SELECT 1"),
                sync());
        both.query("SELECT i FROM t");
    }

    @Test
    void pipelineSeesItsOwnEarlierStatements() {
        both.exchange(
                parse("", "CREATE TABLE t (i int)"),
                bind("", ""),
                execute(""),
                parse("", "INSERT INTO t VALUES (4)"),
                bind("", ""),
                execute(""),
                parse("", "SELECT i FROM t"),
                bind("", ""),
                execute(""),
                sync());
    }

    @Test
    void failedTransactionAcceptsOnlyItsEnd() {
        both.exchange(parse("s", "SELECT 1 AS one"), parse("end", "COMMIT"), sync());
        both.query("BEGIN", "SELECT * FROM missing");
        both.exchange(parse("", "SELECT 1"), sync());
        both.exchange(bind("", "s"), sync());
        both.exchange(describeStatement("s"), sync());
        both.exchange(bind("", "end"), describePortal(""), execute(""), sync());
    }

    @Test
    void statementWhoseColumnsChangedNamesTheRoutineThatDriversLookFor() {
        both.query("CREATE TABLE t AS SELECT 1 AS a");
        both.exchange(parse("s", "SELECT * FROM t"), sync());
        both.query("ALTER TABLE t ADD COLUMN b int");
        both.agreeOn(client -> client.exchange(bind("", "s"), execute(""), sync())
                .error()
                .fields()
                .get('R'));
    }

    @Test
    void copyWorksThroughExecute() {
        both.query("CREATE TABLE t (i int)");
        both.exchange(
                parse("", "COPY t FROM STDIN"), bind("", ""), execute(""), sync(), copyData("1\n"), copyDone(), sync());
        both.exchange(
                parse("", "COPY t FROM STDIN"), bind("", ""), execute(""), copyData("2\n"), copyFail("no"), sync());
        both.exchange(parse("", "COPY t TO STDOUT"), bind("", ""), describePortal(""), execute(""), sync());
    }

    @Test
    void preparedStatementSeesWhatOthersCommit() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t (i int)");
        try (WireClient client = lake.wire()) {
            client.exchange(parse("s", "SELECT count(*) FROM t"), parse("add", "INSERT INTO t VALUES (1)"), sync());
            for (int round = 1; round <= 3; round++) {
                lake.execute("INSERT INTO t VALUES (0)", "CREATE TABLE other" + round + " (i int)");
                client.exchange(bind("", "add"), execute(""), sync()).succeeded();
                assertThat(client.exchange(bind("", "s"), execute(""), sync()).value())
                        .isEqualTo("" + 2 * round);
            }
        }
    }
}
