package io.lakegate.it.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaIT {
    @Test
    void readersAreServedFromAStreamingStandby() {
        Product.installExtensions();
        Postgres server = Postgres.installed(List.of("fsync=off"));
        Endpoint primary = server.endpoint();
        Endpoint standby = server.standby().endpoint();
        String catalog = primary.catalogYaml().replaceFirst("}$", ", replica: {port: " + standby.port() + "}}");
        try (Gateway gateway = Gateway.start("""
                        users: {w: {password: p, tenants: {lake: write}}, r: {password: p, tenants: {lake: read}}}
                        tenants: {lake: {catalog: %s, storage: {path: data}}}""".formatted(catalog));
                WireClient reader = gateway.endpoint("lake", "r", "p").wire();
                WireClient writer = gateway.endpoint("lake", "w", "p").wire()) {
            writer.query("CREATE TABLE t AS SELECT 1 AS n").succeeded();
            awaitRows(reader, "1");

            standby.execute("SELECT pg_wal_replay_pause()");
            await().until(() ->
                    standby.lines("SELECT pg_get_wal_replay_pause_state()").contains("paused"));
            writer.query("INSERT INTO t VALUES (2)").succeeded();
            assertThat(writer.query("SELECT count(*) FROM t").value()).isEqualTo("2");
            assertThat(reader.query("SELECT count(*) FROM t").value()).isEqualTo("1");

            standby.execute("SELECT pg_wal_replay_resume()");
            awaitRows(reader, "2");
            reader.query("CREATE TEMPORARY TABLE mine AS FROM t").succeeded();
            assertThat(reader.query("INSERT INTO t VALUES (3)").error().sqlState())
                    .isEqualTo("42501");
        }
    }

    private static void awaitRows(WireClient reader, String count) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(reader.query("SELECT count(*) FROM t")
                                .succeeded()
                                .value())
                        .isEqualTo(count));
    }
}
