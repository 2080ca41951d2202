package io.lakegate.worker.session;

import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.link.SessionEvent.Kept;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.SessionLocks;
import io.lakegate.worker.transaction.SessionSequences;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the gateway told of all that another worker would need to go on with the session, and of what it could not. */
final class Handover {
    private static final String SETTINGS = "settings";
    private static final String SEQUENCES = "sequences";
    private static final String STATEMENT = "statement ";

    /** The unnamed statement changes all the time, and is hardly ever bound again once it has run. */
    private static final int LONGEST_UNNAMED_AFTER_RUN = 8 * 1024;

    private final ClientLink client;
    private final SessionConnection engine;
    private final SessionSequences sequences;
    private final SessionLocks locks;
    private final PreparedStatements statements;
    private final Portals portals;
    boolean unnamedHasRun;
    private volatile String ties = "";
    private @Nullable String application;

    Handover(
            ClientLink client,
            SessionConnection engine,
            SessionSequences sequences,
            SessionLocks locks,
            PreparedStatements statements,
            Portals portals) {
        this.client = client;
        this.engine = engine;
        this.sequences = sequences;
        this.locks = locks;
        this.statements = statements;
        this.portals = portals;
    }

    void restore(List<Kept> kept) {
        for (Kept item : kept) {
            String name = item.key();
            List<String> fields = item.fields();
            switch (name) {
                case SETTINGS -> engine.settings().restore(fields);
                case SEQUENCES -> sequences.restore(fields);
                default -> statements.add(name.substring(STATEMENT.length()), () -> ResumedStatement.restore(fields));
            }
        }
        statements.takeChanged(_ -> {});
    }

    /** Runs before any output leaves, so the gateway is never behind the client. */
    void report() {
        engine.settings().takeIfChanged(fields -> client.tell(new Kept(SETTINGS, fields)));
        sequences.takeIfChanged(fields -> client.tell(new Kept(SEQUENCES, fields)));
        statements.takeChanged(changed -> client.tell(new Kept(STATEMENT + changed, fieldsOf(changed))));
        String name = engine.settings().get("application_name");
        if (!name.equals(application)) {
            application = name;
            client.tell(new SessionEvent.Named(name));
        }
        String now = ties();
        if (!now.equals(ties)) {
            ties = now;
            client.tell(new SessionEvent.Tied(now));
        }
    }

    /** As the gateway knows it. Any thread may call it. */
    boolean isTied() {
        return !ties.isEmpty();
    }

    private List<String> fieldsOf(String name) {
        Statement statement = statements.entries.get(name);
        return statement == null
                        || (name.isEmpty() && unnamedHasRun && statement.text().length() > LONGEST_UNNAMED_AFTER_RUN)
                ? List.of()
                : ResumedStatement.fieldsOf(statement);
    }

    /** What ties the session to this worker, in words for the gateway to show. Empty if it can move. */
    private String ties() {
        String all = (engine.catalog().hasTemporaryObjects() ? ", temporary objects" : "")
                + (portals.anyHoldable() ? ", cursors" : "")
                + (locks.holdsForSession() ? ", advisory locks" : "")
                + (engine.hasPrivateState() ? ", DuckDB variables and macros" : "");
        return all.isEmpty() ? all : all.substring(2);
    }
}
