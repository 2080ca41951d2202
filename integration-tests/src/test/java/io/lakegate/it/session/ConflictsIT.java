package io.lakegate.it.session;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.flush;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConflictsIT {
    private static final String INCREMENT = "UPDATE t SET n = n + 1 WHERE id = 0";

    private static final List<Function<WireClient, Reply>> WAYS = List.of(
            client -> client.query(INCREMENT),
            client -> client.extended(INCREMENT),
            client -> client.exchange(parse("", INCREMENT), bind("", ""), execute(""), flush(), sync()),
            client -> client.query("EXECUTE increment"));

    @ParameterizedTest
    @CsvSource({"DUCKDB, 25", "POSTGRES, 3"})
    void eightClientsLoseNoIncrementBesideInserts(Catalog catalog, int times) throws Exception {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.execute("CREATE TABLE t AS SELECT 0 AS id, 0 AS n");
        List<Callable<List<Reply>>> clients = new ArrayList<>();
        IntStream.range(0, 8).forEach(i -> clients.add(() -> repeat(lake, times, WAYS.get(i % WAYS.size()))));
        clients.add(() -> repeat(lake, times, client -> client.query("INSERT INTO t VALUES (1, 1)")));
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<List<Reply>> replies : threads.invokeAll(clients)) {
                assertThat(replies.get())
                        .allSatisfy(
                                reply -> assertThat(reply.succeeded().tags()).hasSize(1));
            }
        }
        assertThat(lake.lines("SELECT count(*), sum(n) FROM t GROUP BY id ORDER BY id"))
                .containsExactly("1|" + 8 * times, times + "|" + times);
    }

    private static List<Reply> repeat(Endpoint lake, int times, Function<WireClient, Reply> write) {
        try (WireClient client = lake.wire()) {
            client.query("PREPARE increment AS " + INCREMENT).succeeded();
            return Stream.generate(() -> write.apply(client)).limit(times).toList();
        }
    }

    /** DuckLake alone would commit both in each of these, and rows would come back, double or be lost. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DELETE FROM t WHERE i = 1                          | DELETE FROM t WHERE i <= 500 | 400
            DELETE FROM t WHERE i <= 500                       | DELETE FROM t WHERE i <= 600 | 300
            TRUNCATE t                                         | DELETE FROM t WHERE i = 1    | 0
            ALTER TABLE t ALTER i TYPE text                    | INSERT INTO t VALUES (0)     | 901
            CREATE TABLE copy AS SELECT i FROM t; DROP TABLE t | INSERT INTO t VALUES (0)     | 42P01
            CREATE OR REPLACE TABLE t AS SELECT i FROM t       | INSERT INTO t VALUES (0)     | 901
            INSERT INTO t VALUES (0) | CREATE OR REPLACE TABLE t AS SELECT i FROM t           | 901
            INSERT INTO t VALUES (0) | ALTER TABLE t RENAME TO o; CREATE TABLE t AS TABLE o; DROP TABLE o | 901
            ALTER TABLE t RENAME TO o; CREATE TABLE t AS TABLE o; DROP TABLE o | INSERT INTO t VALUES (0) | 901
            ALTER TABLE t RENAME TO o; DELETE FROM o WHERE i <= 500            | DELETE FROM t WHERE i <= 400 | 42P01
            SET lakegate.dialect = duckdb; CREATE OR REPLACE TABLE t AS FROM t | DELETE FROM t WHERE i = 1 | 899
            SET lakegate.dialect = duckdb; DELETE FROM t WHERE i = 2           | DELETE FROM t WHERE i = 1 | 898
            DELETE FROM t WHERE i = 1 | SET lakegate.dialect = duckdb; DELETE FROM t WHERE i = 2           | 898
            """)
    void secondOfTwoClashingWritesWaitsAndSeesTheFirst(String first, String second, String rowsOrError) {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t AS SELECT i FROM generate_series(1, 1000) i", "DELETE FROM t WHERE i > 900");
        try (WireClient holder = lake.wire();
                WireClient waiter = lake.wire();
                WireClient watcher = lake.wire()) {
            holder.query("BEGIN; " + first).succeeded();
            waiter.startWaiting(second, watcher);
            holder.query("COMMIT").succeeded();
            Reply reply = waiter.readUntilReady();
            assertThat(
                            reply.tags().isEmpty()
                                    ? reply.error().sqlState()
                                    : holder.query("SELECT count(*) FROM t").value())
                    .as(reply.toString())
                    .isEqualTo(rowsOrError);
        }
    }
}
