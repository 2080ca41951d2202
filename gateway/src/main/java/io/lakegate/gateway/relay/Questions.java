package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.Topic;
import java.util.List;
import java.util.Objects;

/** Answers what a session's SQL asks, within its user's rights. Other tenants' sessions do not exist for it. */
record Questions(Sessions sessions, Session asker) {
    /** It blocks. */
    List<List<String>> answer(ControlReply.Question question) {
        Topic topic = question.topic();
        Admission who = asker.admission();
        return switch (topic) {
            case SESSIONS ->
                sessions
                        .views(other -> other.identity().equals(who.identity())
                                && other.tenant().equals(who.tenant()))
                        .stream()
                        .map(Questions::row)
                        .toList();
            case QUERIES ->
                asker.tenantSessions().log().of(who).stream()
                        .map(Questions::row)
                        .toList();
            case CANCEL, TERMINATE ->
                List.of(List.of(signal(
                        topic == Topic.TERMINATE,
                        Integer.parseInt(question.arguments().getFirst()))));
            case UPLOAD, PUT_LOGIN, REMOVE_LOGIN ->
                throw new IllegalArgumentException(topic + " is no session's question");
        };
    }

    private String signal(boolean terminates, int pid) {
        Admission who = asker.admission();
        Admission other = sessions.admissionOf(pid).orElse(null);
        if (other == null || !other.tenant().equals(who.tenant())) {
            return Topic.NO_SUCH_SESSION;
        }
        boolean allowed = other.identity().equals(who.identity())
                || who.entryIn(asker.tenantSessions().config().get())
                        .filter(Config.User::admin)
                        .isPresent();
        String outcome = allowed ? Topic.DONE : Topic.DENIED;
        Audit.record(terminates ? "kill" : "cancel", who.user(), who.address(), Integer.toString(pid), outcome);
        return !allowed || sessions.signal(pid, terminates) ? outcome : Topic.NO_SUCH_SESSION;
    }

    private static List<String> row(SessionView session) {
        return List.of(
                Integer.toString(session.pid()),
                session.application(),
                session.who().address(),
                session.connected().toString(),
                switch (session.state()) {
                    case "parked" -> "idle";
                    case "waiting" -> "active";
                    default -> session.state().replace('_', ' ');
                },
                session.stateSince().toString(),
                session.query(),
                Objects.toString(session.queryStart(), ""));
    }

    private static List<String> row(QueryLog.Entry entry) {
        return List.of(
                Integer.toString(entry.pid()),
                entry.started().toString(),
                Double.toString(entry.millis()),
                Long.toString(entry.outcome().rows()),
                entry.outcome().sqlState(),
                entry.query());
    }
}
