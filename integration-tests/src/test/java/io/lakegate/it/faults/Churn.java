package io.lakegate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.function.Consumer;

/** Short sessions that each do one of the things which might leave something behind, and mostly end without a goodbye. */
final class Churn {
    private static final String ENDLESS = "SELECT i, md5(i::text) FROM generate_series(1, 1000000000) i";

    private final Endpoint lake;
    private final List<Consumer<WireClient>> visits = List.of(
            this::define, this::err, this::cancel, this::leaveOpen, this::leaveCopy, this::leaveResult, this::browse);
    private int count;

    Churn(Endpoint lake) {
        this.lake = lake;
    }

    void step(WireClient unused) {
        try (WireClient client = WireClient.open(lake)) {
            if (count % 2 == 0) {
                client.startTls();
            }
            client.login().succeeded();
            visits.get(count++ % visits.size()).accept(client);
        }
    }

    private void define(WireClient client) {
        for (String statement : List.of(
                "CREATE TABLE passing (id serial PRIMARY KEY, note text)",
                "INSERT INTO passing (note) VALUES ('a') RETURNING id",
                "ALTER TABLE passing ADD extra int",
                "DROP TABLE passing")) {
            client.query(statement).succeeded();
        }
        client.send(Frontend.terminate());
    }

    private void err(WireClient client) {
        for (String statement : List.of("SELEC", "SELECT 1 / 0", "SELECT * FROM absent_" + count, "SELECT 'x'::int")) {
            client.extended(statement).error();
        }
    }

    private void cancel(WireClient client) {
        client.send(Frontend.query(ENDLESS)).readUntil(Backend.DataRow.class::isInstance);
        client.cancel();
        assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
    }

    private void leaveOpen(WireClient client) {
        client.query("""
                CREATE TEMP TABLE mine AS SELECT i FROM generate_series(1, 10000) i; PREPARE p AS SELECT * FROM mine;
                BEGIN; INSERT INTO mirrors SELECT -1, i, 0 FROM mine; SAVEPOINT s;
                DECLARE c SCROLL CURSOR FOR SELECT i, md5(i::text) FROM mine; MOVE ALL IN c""").succeeded();
    }

    private void leaveCopy(WireClient client) {
        client.send(Frontend.query("COPY entries FROM STDIN")).readUntil(Backend.CopyInResponse.class::isInstance);
        client.send(Frontend.copyData("-1\t0\t0\n"));
    }

    private void leaveResult(WireClient client) {
        client.send(Frontend.query(ENDLESS)).readUntil(Backend.DataRow.class::isInstance);
    }

    private void browse(WireClient client) {
        client.query(
                        "SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relkind = 'r'")
                .succeeded();
    }
}
