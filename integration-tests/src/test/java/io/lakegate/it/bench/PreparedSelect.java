package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Map;

/** The round trip of a statement that costs nothing: Bind, Execute and Sync of a prepared {@code SELECT 1}. */
final class PreparedSelect implements Workload {
    private static final int WARM_UP_ROUNDS = 10;
    private static final int REPEATS = 3000;
    private static final byte[][] EXECUTION = {Frontend.bind("", "one"), Frontend.execute(""), Frontend.sync()};

    @Override
    public String name() {
        return "prepared-select";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException, SQLException {
        var rounds = new Rounds<Double>();
        var clients = new ArrayList<WireClient>();
        try (Connection duck = stage.data().open();
                PreparedStatement embedded = duck.prepareStatement("SELECT 1")) {
            for (Server server : stage.servers()) {
                WireClient client = prepare(server);
                clients.add(client);
                rounds.add(server.name(), Rounds.meanMicroseconds(REPEATS, () -> execute(client)));
            }
            rounds.add(Rounds.EMBEDDED, Rounds.meanMicroseconds(REPEATS, () -> execute(embedded)));
            rounds.run(WARM_UP_ROUNDS, stage.rounds(), report);
        } finally {
            clients.forEach(WireClient::close);
        }
        Map<String, Spread> times = rounds.spreads(Double::doubleValue);
        report.table("Prepared SELECT 1", "microseconds", times);
        report.ratio(Goal.atMost("Prepared SELECT 1, time over PostgreSQL's", 2, "x"), times);
        try (var early = new NewProcess(stage)) {
            early.measure(report, "Prepared SELECT 1", "microseconds", 2, server -> {
                try (WireClient client = prepare(server)) {
                    return NewProcess.medianMicroseconds(() -> execute(client));
                }
            });
        }
    }

    private static WireClient prepare(Server server) {
        WireClient client = server.connect();
        client.exchange(Frontend.parse("one", "SELECT 1"), Frontend.sync()).succeeded();
        return client;
    }

    private static void execute(WireClient client) {
        Answers.expect("1", client.exchange(EXECUTION).value());
    }

    private static void execute(PreparedStatement statement) throws SQLException {
        try (ResultSet result = statement.executeQuery()) {
            result.next();
            Answers.expect(1, result.getInt(1));
        }
    }
}
