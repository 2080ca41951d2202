package io.lakegate.it.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a second session, or a generated value, does to ROLLBACK TO. The rest is in differential/transactions.sql. */
class SavepointsIT {
    private static final String FAILS_IN_THE_ENGINE = "SELECT ('x' || i)::int FROM source";

    private final Endpoint lake = SharedGateway.freshSchema();

    @AutoClose
    private final WireClient client = withTables(lake);

    private static WireClient withTables(Endpoint lake) {
        WireClient client = lake.wire();
        client.query("CREATE TABLE source AS SELECT 1 AS i; CREATE TABLE target (i int); CREATE TABLE other (i int)")
                .succeeded();
        return client;
    }

    private void assertFailedForGood(Reply reply) {
        assertThat(reply.transcript()).containsExactly("ErrorResponse ERROR 40001", "ReadyForQuery E");
        assertThat(client.query("COMMIT").tags()).containsExactly("ROLLBACK");
        assertThat(client.query("SELECT i FROM target").lines()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void commitsToOtherTablesDoNotFailIt(Catalog catalog) {
        Endpoint own = SharedGateway.freshSchema(catalog);
        try (WireClient session = withTables(own)) {
            session.query("BEGIN; INSERT INTO target SELECT i AS other FROM source; SAVEPOINT a; DELETE FROM target")
                    .succeeded();
            own.execute("INSERT INTO other VALUES (1)", "CREATE TABLE fresh (i int)");
            session.query("ROLLBACK TO a; COMMIT").succeeded();
            assertThat(own.lines("SELECT i FROM target")).containsExactly("1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"source", "outer_view", "temporary_view"})
    void changeToRowsThatWereReadLeavesWhatWasWritten(String read) {
        client.query("""
                CREATE VIEW inner_view AS SELECT i FROM source;
                CREATE VIEW outer_view AS SELECT i FROM inner_view;
                CREATE TEMP VIEW temporary_view AS SELECT i FROM source""").succeeded();
        client.query("""
                BEGIN; INSERT INTO target SELECT i FROM %1$s; CREATE TABLE copy AS TABLE %1$s;
                SAVEPOINT a; DELETE FROM target; DELETE FROM copy""".formatted(read)).succeeded();
        lake.execute("UPDATE source SET i = 2");
        assertThat(client.query("ROLLBACK TO a; COMMIT; SELECT * FROM target, copy")
                        .lines())
                .containsExactly("1|1");
    }

    @Test
    void goingBackPastNoWriteKeepsTheEarlierOnes() {
        client.query("BEGIN; INSERT INTO target SELECT i FROM source; SAVEPOINT a")
                .succeeded();
        lake.execute("UPDATE source SET i = 2");
        assertThat(client.query("INSERT INTO target SELECT missing").error().sqlState())
                .isEqualTo("42703");
        assertThat(client.query("ROLLBACK TO a; SELECT i FROM source; COMMIT").lines())
                .containsExactly("2");
        assertThat(lake.lines("SELECT i FROM target")).containsExactly("1");
    }

    @Test
    void generatedValuesStayTheSame() {
        client.query("""
                CREATE TABLE made (id serial, u uuid DEFAULT gen_random_uuid(), at timestamptz DEFAULT now(), r float8)""").succeeded();
        client.query("BEGIN; INSERT INTO made (r) VALUES (random()); INSERT INTO made (r) SELECT random() FROM source")
                .succeeded();
        client.copyIn("COPY made (r) FROM STDIN", "0.5\n".getBytes(UTF_8)).succeeded();
        client.query("UPDATE made SET r = r + random()").succeeded();
        String everything = "SELECT *, at = now() FROM made ORDER BY id";
        List<String> before = client.query(everything).lines();
        client.query("SAVEPOINT a; DELETE FROM made; ROLLBACK TO a").succeeded();
        assertThat(client.query(everything + "; COMMIT").lines()).hasSize(3).isEqualTo(before);
    }

    @Test
    void writeThatComesOutDifferentlyFailsIt() {
        client.query("""
                BEGIN; INSERT INTO target VALUES (1); CREATE TABLE drawn AS SELECT random() AS r;
                SAVEPOINT a; DELETE FROM drawn""").succeeded();
        assertFailedForGood(client.query("ROLLBACK TO a"));
    }

    @Test
    void repeatableReaderKeepsItsSnapshotAfterAnError() {
        client.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT i FROM source; SAVEPOINT a")
                .succeeded();
        lake.execute("UPDATE source SET i = 2");
        assertThat(client.query(FAILS_IN_THE_ENGINE).error().sqlState()).isEqualTo("22P02");
        assertThat(client.query("ROLLBACK TO a; SELECT i FROM source").lines()).containsExactly("1");
        assertThat(client.query("INSERT INTO target SELECT i FROM source; COMMIT; TABLE target")
                        .lines())
                .containsExactly("1");
    }

    @Test
    void readerThatAsksForCommittedRowsGoesOnWithThem() {
        client.query("BEGIN; SELECT i FROM source; SAVEPOINT a").succeeded();
        lake.execute("UPDATE source SET i = 2");
        assertThat(client.query(FAILS_IN_THE_ENGINE).error().sqlState()).isEqualTo("22P02");
        client.query("ROLLBACK TO a; INSERT INTO target SELECT i FROM source; COMMIT")
                .succeeded();
        assertThat(lake.lines("SELECT i FROM target")).containsExactly("2");
    }

    @Test
    void repeatableWriterNeverSeesNewerRowsAfterARebuild() {
        client.query("BEGIN ISOLATION LEVEL SERIALIZABLE; CREATE TABLE copy AS TABLE source; SAVEPOINT a")
                .succeeded();
        lake.execute("INSERT INTO other VALUES (1)");
        client.query("DELETE FROM copy; ROLLBACK TO a; SELECT i FROM source").succeeded();
        assertThat(client.query("SELECT count(*) FROM other").value()).isEqualTo("0");
    }
}
