package io.lakegate.it.upkeep;

import static io.lakegate.it.upkeep.UpkeepGateway.lake;
import static io.lakegate.it.upkeep.UpkeepGateway.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SyncWaitIT {
    private static final int CRASHES = Integer.getInteger("lakegate.test.crashes", 2);
    private static final int CLIENTS = 4;

    private final Path files = Scratch.directory();
    private final Path leases = files.resolve("shelf/lake.db.lakegate");
    private final String yaml = UpkeepGateway.configuration(
            "t: {catalog: {path: t.db, sync: {path: %1$s/shelf/lake.db}}, storage: {path: %1$s/data}}"
                    .formatted(files));

    @Test
    void gatewayThatTakesOverAfterACrashHasEveryAcknowledgedCommitAndRepeatsNoValue() throws Exception {
        List<String> drawn = Collections.synchronizedList(new ArrayList<>());
        Set<String> committed = ConcurrentHashMap.newKeySet();
        Gateway gateway = Gateway.start(yaml);
        try (ExecutorService clients = Executors.newCachedThreadPool()) {
            lake(gateway, "t").execute("CREATE SEQUENCE s; CREATE TABLE t (n bigint)");
            for (int crash = 0; crash < CRASHES; crash++) {
                int enough = committed.size() + 12 + crash % 7;
                List<Future<?>> running = new ArrayList<>();
                for (int i = 0; i < CLIENTS; i++) {
                    Endpoint lake = lake(gateway, "t");
                    int style = i;
                    running.add(clients.submit(() -> writeUntilCrash(lake, style, drawn, committed)));
                }
                soon().pollInterval(Duration.ofMillis(3)).until(() -> committed.size() >= enough);
                gateway.kill();
                gateway.close();
                for (Future<?> client : running) {
                    client.get();
                }
                appendLease("expires=0");

                gateway = Gateway.start(yaml);
                assertThat(lake(gateway, "t").lines("SELECT n FROM t")).containsAll(committed);
            }
        } finally {
            gateway.close();
        }
        assertThat(drawn).doesNotHaveDuplicates();
    }

    private static void writeUntilCrash(Endpoint lake, int style, List<String> drawn, Set<String> committed) {
        try (Connection client = lake.jdbc(Map.of("preferQueryMode", style == 0 ? "simple" : "extended"));
                Statement sql = client.createStatement()) {
            client.setAutoCommit(style != 1);
            for (int i = 0; i < 1000; i++) {
                String value = Jdbc.lines(client, "SELECT nextval('s')").getFirst();
                drawn.add(value);
                sql.execute((style == 2 ? "INSERT INTO t SELECT %s RETURNING n" : "INSERT INTO t VALUES (%s)")
                        .formatted(value));
                if (style == 1) {
                    client.commit();
                }
                committed.add(value);
            }
        } catch (SQLException e) {
            assertThat(e.getSQLState()).startsWith("08");
        }
    }

    /** Adds the next record of the lease: the last one, with these fields replaced. */
    private void appendLease(String fields) throws IOException {
        try (Stream<Path> names = Files.list(leases)) {
            Path last = names.filter(name -> name.getFileName().toString().startsWith("lease-"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
            long number = Long.parseLong(last.getFileName().toString().substring("lease-".length()));
            Files.writeString(leases.resolve("lease-%018d".formatted(number + 1000)), Files.readString(last) + fields);
        }
    }

    @Test
    void commitThatTheStoreLacksIsNeverAcknowledged() throws IOException {
        try (Gateway gateway = Gateway.start(yaml);
                WireClient client = lake(gateway, "t").wire()) {
            client.query("CREATE SEQUENCE s; CREATE TABLE t AS SELECT 1 AS n").succeeded();
            // A folder where the copy is to be made fails every upload.
            Path obstacle = Files.createDirectories(gateway.directory().resolve("t.db.upload/obstacle"));
            for (String write : List.of(
                    "INSERT INTO t VALUES (2)",
                    "UPDATE t SET n = n + 1 RETURNING n",
                    "DO $$ BEGIN INSERT INTO t VALUES (4); END $$",
                    "CREATE TABLE u (n int PRIMARY KEY)",
                    "INSERT INTO u VALUES (1)",
                    // A retry that finds its work done changes nothing, and yet tells the client that it is safe.
                    "CREATE TABLE IF NOT EXISTS u (n int)",
                    "INSERT INTO u VALUES (1) ON CONFLICT DO NOTHING",
                    "MERGE INTO u USING (SELECT 1 AS n) s ON s.n = u.n WHEN NOT MATCHED THEN INSERT VALUES (s.n)",
                    "INSERT INTO u SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM u)",
                    "UPDATE u SET n = 1 WHERE n = 0",
                    "DELETE FROM u WHERE n = 0 RETURNING n",
                    "SELECT nextval('s')",
                    "SELECT setval('s', 500)",
                    "CALL ducklake_set_option('t', 'parquet_compression', 'zstd')",
                    "CHECKPOINT")) {
                Reply reply = client.query(write);
                assertThat(reply.error().sqlState()).as(write).isEqualTo("08007");
                assertThat(reply.tags()).as(write).isEmpty();
            }
            assertThat(client.extended("INSERT INTO t VALUES ($1)", "5").error().sqlState())
                    .isEqualTo("08007");
            client.query("BEGIN; INSERT INTO t VALUES (6)").succeeded();
            assertThat(client.query("COMMIT").error().sqlState()).isEqualTo("08007");
            assertThat(client.query("SELECT sum(n) FROM t").value()).isEqualTo("20");

            Files.delete(obstacle);
            client.query("INSERT INTO t VALUES (7)").succeeded();

            appendLease("process=other\nholder=usurper\nexpires="
                    + Instant.now().plusSeconds(600).toEpochMilli());
            Reply late = client.query("INSERT INTO t VALUES (8)");
            assertThat(late.tags()).isEmpty();
            assertThat(late.error()).isNotNull();
        }
    }
}
