package io.lakegate.it.bench;

import io.lakegate.it.harness.Frontend;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** All of lineitem to one client, in the ways other than plain text. */
final class BulkForms implements Workload {
    private record Form(String name, boolean tls, double goal, byte[]... request) {}

    @Override
    public String name() {
        return "bulk-forms";
    }

    @Override
    public void run(Stage stage, Report report) throws IOException, SQLException {
        String query = "SELECT * FROM " + stage.table("lineitem");
        byte[] binary = Frontend.body()
                .string("")
                .string("")
                .int16(0)
                .int16(0)
                .int16(1)
                .int16(Frontend.BINARY)
                .as('B');
        for (Form form : List.of(
                new Form(
                        "in binary",
                        false,
                        3,
                        Frontend.parse("", query),
                        binary,
                        Frontend.execute(""),
                        Frontend.sync()),
                new Form("by COPY TO", false, 3, Frontend.query("COPY " + stage.table("lineitem") + " TO STDOUT")),
                new Form("as text with TLS", true, 2.5, Frontend.query(query)))) {
            RowScanner.Scan expected = RowScanner.send(stage.postgres(), true, form.request());
            var rounds = new Rounds<RowScanner.Scan>();
            for (Server plain : form.tls() ? List.of(stage.lakegate(), stage.postgres()) : stage.servers()) {
                Server server = new Server(plain.name(), plain.endpoint(), plain.tls() || form.tls());
                var first = new AtomicBoolean(true);
                rounds.add(server.name(), () -> {
                    boolean summed = first.getAndSet(false) && plain != stage.postgres();
                    RowScanner.Scan scan = RowScanner.send(server, summed, form.request());
                    Answers.expect(expected.size(), scan.size());
                    Answers.expect(summed ? expected.checksum() : 0, scan.checksum());
                    return scan;
                });
            }
            rounds.run(1, stage.rounds(), report);
            Map<String, Spread> rates = rounds.spreads(scan -> scan.size().rows() / scan.seconds() / 1e6);
            report.table("All of lineitem " + form.name(), "M rows/s", rates);
            report.ratio(
                    Goal.atLeast("All of lineitem %s, rate over PostgreSQL's".formatted(form.name()), form.goal(), "x"),
                    rates);
        }
    }
}
