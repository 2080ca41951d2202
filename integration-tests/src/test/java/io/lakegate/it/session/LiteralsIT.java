package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A SELECT of literals is answered without DuckDB where it can be, and that must not show. */
class LiteralsIT {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "SELECT 007 AS n, 2147483648, '' AS \"é\", 'it''s é', E'a\\tb', $$x$$",
                "SELECT 'a'\n'b'",
                "SELECT 9223372036854775807",
                "SELECT 9223372036854775808",
                "SELECT 1.50, 1",
                "SELECT 1, NULL"
            })
    void answerIsPostgresInEachFormatAndState(String sql) {
        assertThat(answers(SharedGateway.freshSchema(), sql))
                .isEqualTo(answers(Postgres.shared().freshSchema(), sql));
    }

    private static List<List<String>> answers(Endpoint server, String sql) {
        try (WireClient client = server.wire()) {
            List<Reply> replies = new ArrayList<>(List.of(client.query(sql).succeeded()));
            client.exchange(Frontend.parse("s", sql), Frontend.sync()).succeeded();
            for (String before : List.of("SELECT 2", "BEGIN", "SELECT 1 / 0", "ROLLBACK")) {
                client.query(before);
                byte[] binary = Frontend.bind("", "s", List.of(), List.of(), List.of(Frontend.BINARY));
                replies.add(client.exchange(binary, Frontend.execute(""), Frontend.sync()));
                replies.add(client.exchange(
                        Frontend.bind("", "s"), Frontend.execute(""), Frontend.execute(""), Frontend.sync()));
                replies.add(client.exchange(
                        Frontend.bind("", "s"), Frontend.execute("", 1), Frontend.execute("", 1), Frontend.sync()));
            }
            replies.add(client.query("EXECUTE s"));
            return replies.stream().map(Reply::transcript).toList();
        }
    }
}
