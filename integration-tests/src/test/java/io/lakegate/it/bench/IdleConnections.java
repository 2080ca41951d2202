package io.lakegate.it.bench;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;

/** What a logged-in client that does nothing costs the gateway. */
final class IdleConnections implements Workload {
    private static final int CLIENTS = 5000;
    private static final int WARM_UP_LOGINS = 1000;
    private static final String CONFIG = """
            limits: {park_after: 1s}
            users: {bench: {password: bench, tenants: {bench: owner}}}
            tenants: {bench: {workers: {idle_timeout: 2s}}}
            """;

    @Override
    public String name() {
        return "idle-connections";
    }

    @Override
    public void run(Stage stage, Report report) {
        int count = stage.scaled(CLIENTS);
        report.heading("The gateway's resident memory with %d idle clients and no worker".formatted(count));
        report.header("", "Before, MB", "With them, MB", "Each, kB");
        for (boolean tls : List.of(false, true)) {
            try (Gateway gateway = Gateway.start(CONFIG)) {
                Server server = new Server(Server.LAKEGATE, gateway.endpoint("bench", "bench", "bench"), tls);
                for (int i = 0; i < stage.scaled(WARM_UP_LOGINS); i++) {
                    server.execute("SELECT 1");
                }
                double before = megabytes(gateway);
                double after = megabytesWithIdle(count, server, gateway);
                double each = (after - before) * 1024 / count;
                String kind = tls ? "with TLS" : "without TLS";
                report.row(kind, before, after, each);
                report.figure(Goal.atMost("Gateway memory for an idle client " + kind, 50, " kB"), each);
            }
        }
    }

    private static double megabytesWithIdle(int count, Server server, Gateway gateway) {
        List<WireClient> clients = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                clients.add(server.connect());
                clients.getLast().query("SET app.number = " + i).succeeded();
            }
            await().until(() -> gateway.workers().isEmpty());
            double megabytes = megabytes(gateway);
            for (int i = 0; i < count; i++) {
                Answers.expect("" + i, clients.get(i).query("SHOW app.number").value());
            }
            return megabytes;
        } finally {
            clients.forEach(WireClient::close);
        }
    }

    private static double megabytes(Gateway gateway) {
        try (var peak = new PeakMemory(gateway.process())) {
            return peak.megabytes();
        }
    }
}
