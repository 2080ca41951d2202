package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DurabilityIT {
    private static final String READ = "SELECT * FROM public.notes ORDER BY id";

    private final Endpoint catalogDatabase = Postgres.shared().freshDatabase();

    @Test
    void commitsSurviveAStopAndAKillAndAreSharedWithAPlainDuckDb() throws SQLException {
        try (Gateway gateway = Gateway.start(SharedGateway.configuration(catalogDatabase))) {
            List<Endpoint> lakes = List.of(lake(gateway, Catalog.DUCKDB), lake(gateway, Catalog.POSTGRES));
            for (Endpoint lake : lakes) {
                lake.execute("CREATE TABLE notes (id int, note text)", "INSERT INTO notes VALUES (1, 'stopped')");
            }

            gateway.restart();
            for (Endpoint lake : lakes) {
                lake.execute("INSERT INTO notes VALUES (2, 'killed')");
            }
            killDuringTransactions(gateway, lakes);

            for (Catalog catalog : Catalog.values()) {
                try (Connection duck = openInPlainDuckDb(gateway, catalog)) {
                    assertThat(Jdbc.lines(duck, READ)).containsExactly("1|stopped", "2|killed");
                    Jdbc.execute(duck, "INSERT INTO public.notes VALUES (3, 'plain')");
                }
            }

            gateway.start();
            for (Endpoint lake : lakes) {
                assertThat(lake.psql(READ).lines()).containsExactly("1|stopped", "2|killed", "3|plain");
            }
        }
    }

    private static void killDuringTransactions(Gateway gateway, List<Endpoint> lakes) {
        List<WireClient> clients = lakes.stream().map(Endpoint::wire).toList();
        clients.forEach(client -> client.query("BEGIN; INSERT INTO notes VALUES (9, 'uncommitted')")
                .succeeded());
        List<ProcessHandle> workers = gateway.workers();
        assertThat(workers).hasSize(2);
        gateway.kill();
        // An orphan that has exited counts as alive until it is reaped, but it has no command any more.
        await().atMost(Duration.ofSeconds(60))
                .until(() -> workers.stream()
                        .allMatch(worker -> worker.info().command().isEmpty()));
        clients.forEach(WireClient::close);
    }

    private Connection openInPlainDuckDb(Gateway gateway, Catalog catalog) throws SQLException {
        return switch (catalog) {
            case DUCKDB -> PlainDuckDb.openLake(gateway.dataDirectory().resolve("tenants/on_duckdb/catalog.ducklake"));
            case POSTGRES -> PlainDuckDb.openLake(catalogDatabase);
        };
    }

    private static Endpoint lake(Gateway gateway, Catalog catalog) {
        return gateway.endpoint(catalog.tenant(), SharedGateway.USER, SharedGateway.PASSWORD);
    }
}
