package io.lakegate.worker.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.settings.Settings;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoticesTest {
    @ParameterizedTest
    @CsvSource({
        "debug2, DEBUG, true",
        "notice, LOG, false",
        "notice, NOTICE, true",
        "warning, NOTICE, false",
        "warning, WARNING, true",
        "error, WARNING, false",
        "error, INFO, true"
    })
    void clientGetsWhatItsLevelLetsThrough(String level, Severity severity, boolean sent) throws IOException {
        try (SocketChannel unconnected = SocketChannel.open()) {
            ClientLink client = new ClientLink(unconnected);
            int before = client.out().size();

            new Notices(client, new Settings("ada", Map.of("client_min_messages", level)))
                    .send(severity, new SqlException(SqlState.SUCCESSFUL_COMPLETION, "hello"));

            assertThat(client.out().size() > before).isEqualTo(sent);
        }
    }
}
