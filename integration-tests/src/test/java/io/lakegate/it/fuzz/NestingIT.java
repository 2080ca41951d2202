package io.lakegate.it.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements at and just past each limit on nesting, which are longer than the fuzzer's inputs. */
class NestingIT {
    @ParameterizedTest
    @ValueSource(strings = {"postgres", "duckdb"})
    void workerAnswersOrRefusesAndTheSessionLives(String dialect) {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            client.query("SET lakegate.dialect = " + dialect).succeeded();
            client.query("SET statement_timeout = '3s'").succeeded();
            for (int past = 0; past < 2; past++) {
                for (String sql : statements(past)) {
                    Reply reply = client.query(sql);
                    assertThat(reply.all(Backend.ErrorResponse.class).toString())
                            .as(sql.substring(0, 30))
                            .doesNotContain("XX000");
                    assertThat(client.query("SELECT 1").value()).isEqualTo("1");
                }
            }
        }
    }

    private static List<String> statements(int past) {
        return List.of(
                "SELECT 1" + " + 1".repeat(399 + 2 * past),
                "SELECT " + nested("abs(", "1", ")", 399 + 2 * past),
                "SELECT " + nested("(", "1", ")", 2000 + past),
                "SELECT " + nested("ARRAY[", "1", "]", 6 + past),
                "SELECT '" + nested("[", "", "]", 1000 + past) + "'::json");
    }

    private static String nested(String open, String middle, String close, int depth) {
        return open.repeat(depth) + middle + close.repeat(depth);
    }
}
