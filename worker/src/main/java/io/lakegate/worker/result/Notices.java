package io.lakegate.worker.result;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.settings.Settings;
import java.util.List;
import java.util.Locale;

/** Sends a client the warnings and notices that its client_min_messages lets through. */
public record Notices(ClientLink client, Settings settings) {
    /** The levels debug1 to debug5 are not listed, and so let everything through. */
    private static final List<String> LEVELS = List.of("debug", "log", "notice", "warning", "error");

    /** As a warning or as a notice, whichever its SQLSTATE says. */
    public void send(SqlException report) {
        send(report.state().isWarning() ? Severity.WARNING : Severity.NOTICE, report);
    }

    public void send(Severity severity, SqlException report) {
        String least = settings.get("client_min_messages");
        if (severity == Severity.INFO
                || LEVELS.indexOf(severity.name().toLowerCase(Locale.ROOT)) >= LEVELS.indexOf(least)) {
            client.report(severity, report);
        }
    }

    public void warn(SqlState state, String message) {
        send(Severity.WARNING, state.error(message));
    }

    public void tell(String message) {
        send(SqlState.SUCCESSFUL_COMPLETION.error(message));
    }

    public void tell(String message, String detail) {
        send(SqlState.SUCCESSFUL_COMPLETION.error(message).withDetail(detail));
    }
}
