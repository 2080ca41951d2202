package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.settings.Settings;
import java.util.Set;

/** Sends the warnings and notices that client_min_messages lets through. */
record Notices(ClientLink client, Settings settings) {
    void warn(SqlState state, String message) {
        if (!settings.get("client_min_messages").equals("error")) {
            client.report(Severity.WARNING, new SqlException(state, message));
        }
    }

    void tell(String message) {
        tell(new SqlException(SqlState.SUCCESSFUL_COMPLETION, message));
    }

    void tell(String message, String detail) {
        tell(new SqlException(SqlState.SUCCESSFUL_COMPLETION, message).withDetail(detail));
    }

    private void tell(SqlException notice) {
        if (!Set.of("warning", "error").contains(settings.get("client_min_messages"))) {
            client.report(Severity.NOTICE, notice);
        }
    }
}
