package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Other tests compare Lakegate with PostgreSQL through these clients, so they must show what PostgreSQL sent. */
class HarnessIT {
    private final Endpoint postgres = Postgres.shared().freshSchema();

    @Test
    void transcriptShowsEveryMessageOfAPipeline() {
        try (WireClient client = postgres.wire()) {
            Reply reply = client.exchange(
                    Frontend.parse("s", "SELECT n, NULL AS nothing FROM generate_series(1, $1::int) n"),
                    Frontend.describeStatement("s"),
                    Frontend.bind("p", "s", List.of(), List.of("2".getBytes(UTF_8)), List.of(Frontend.BINARY)),
                    Frontend.execute("p", 1),
                    Frontend.closePortal("p"),
                    Frontend.execute("p"),
                    Frontend.sync());

            assertThat(reply.transcript())
                    .containsExactly(
                            "PARSE_COMPLETE",
                            "ParameterDescription [23]",
                            "RowDescription n:23 nothing:25",
                            "BIND_COMPLETE",
                            "DataRow 0x00000001|NULL",
                            "PORTAL_SUSPENDED",
                            "CLOSE_COMPLETE",
                            "ErrorResponse ERROR 34000",
                            "ReadyForQuery I");
        }
    }

    @Test
    void everyClientLandsInTheFreshSchema() throws SQLException {
        try (WireClient client = postgres.wire();
                Connection connection = postgres.jdbc()) {
            client.query("CREATE TABLE t (word text)").succeeded();
            client.copyIn("COPY t FROM STDIN", "é\n".getBytes(UTF_8)).succeeded();

            assertThat(Jdbc.lines(connection, "TABLE t")).containsExactly("é");
            assertThat(postgres.psql("TABLE t").lines()).containsExactly("é");
            Output python = Python.command("-c", "import psycopg; print(*psycopg.connect().execute('TABLE t'))")
                    .env(postgres.environment())
                    .run();
            assertThat(python.lines()).containsExactly("('é',)");
        }
    }

    @Test
    void refusedLoginIsInTheReply() {
        try (WireClient client = WireClient.open(postgres.withLogin(postgres.user(), "wrong"))) {
            assertThat(client.login().transcript()).endsWith("ErrorResponse FATAL 28P01", "DISCONNECTED");
        }
    }
}
