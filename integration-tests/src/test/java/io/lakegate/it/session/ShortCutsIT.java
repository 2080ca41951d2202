package io.lakegate.it.session;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Queries are planned only as they run, and large results are fetched on a second thread. No client can tell. */
class ShortCutsIT {
    private static final String UNGROUPED = "SELECT a FROM t GROUP BY b";

    private static void asPostgres(Function<WireClient, List<Reply>> conversation) {
        assertThat(transcripts(SharedGateway.freshSchema(), conversation))
                .isEqualTo(transcripts(Postgres.shared().freshSchema(), conversation));
    }

    private static List<List<String>> transcripts(Endpoint server, Function<WireClient, List<Reply>> conversation) {
        server.execute("CREATE TABLE t (a int, b text)", "INSERT INTO t VALUES (1, 'x'), (2, 'it''s $1')");
        try (WireClient client = server.wire()) {
            return conversation.apply(client).stream().map(Reply::transcript).toList();
        }
    }

    @Test
    void errorInPlanningComesBeforeAnyDescription() {
        asPostgres(client -> List.of(
                client.query(UNGROUPED),
                client.query("SELECT a FROM t ORDER BY a; " + UNGROUPED),
                client.extended(UNGROUPED + " HAVING b = $1", "x"),
                client.exchange(bind("", ""), execute(""), sync()),
                client.exchange(parse("", UNGROUPED), bind("", ""), sync()),
                client.exchange(parse("one", "SELECT 1"), parse("", UNGROUPED), bind("", "one"), execute(""), sync())));
    }

    @Test
    void statementThatWasPlannedLateRunsAgainWithOtherValues() {
        asPostgres(client -> List.of(
                client.extended(
                        "SELECT a, a, b AS \"A\" FROM t WHERE b <> $2 AND a >= $1 AND b <> '$3' ORDER BY a DESC",
                        "1",
                        "y"),
                client.exchange(
                        bind("", "", "2", "y"), execute(""), bind("", "", "0", "it's $1"), execute(""), sync())));
    }

    @Test
    void errorLateInALargeResultFollowsItsRowsInOrder() {
        try (WireClient client = SharedGateway.freshSchema().wire()) {
            Reply reply =
                    client.query("SELECT i, repeat('x', 200), 1 / (150000 - i) FROM generate_series(1, 200000) i");

            assertThat(reply.error().sqlState()).isEqualTo("22012");
            List<Integer> numbers = reply.all(Backend.DataRow.class).stream()
                    .map(row -> Integer.parseInt(row.texts().getFirst()))
                    .toList();
            assertThat(numbers)
                    .hasSizeBetween(50_000, 149_999)
                    .isEqualTo(IntStream.rangeClosed(1, numbers.size()).boxed().toList());
            assertThat(client.query("SELECT 1").value()).isEqualTo("1");
        }
    }
}
