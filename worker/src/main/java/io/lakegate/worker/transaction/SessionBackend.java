package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.Topic;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.settings.Setting;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Misfits;
import io.lakegate.worker.sql.rules.RowChoice;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets functions reach the session. Several of DuckDB's threads may call at once. */
public record SessionBackend(
        SessionConnection engine,
        Transaction transaction,
        SessionReports reports,
        SessionSequences sequences,
        SessionLocks locks,
        GatewayLine gateway,
        Misfits misfits)
        implements Backend {
    @Override
    public int pid() {
        return reports.pid();
    }

    @Override
    public synchronized String setting(String name) {
        return engine.settings().show(engine.settings().definition(name));
    }

    @Override
    public synchronized void set(String name, @Nullable String value, boolean local) {
        Settings settings = engine.settings();
        Map<String, String> modes = settings.modes();
        if (value == null) {
            settings.set(name, List.of(), local);
        } else {
            settings.set(name, value, local);
        }
        modes.forEach((mode, before) -> {
            boolean tightens = mode.equals("transaction_read_only") && settings.isOn(mode);
            if (!tightens && !before.equals(settings.get(mode))) {
                settings.set(mode, before, true);
                throw SqlState.ACTIVE_SQL_TRANSACTION.error(mode + " must be set before any query");
            }
        });
    }

    @Override
    public Map.Entry<String, String> checked(String name, List<String> values) {
        if (Stream.of(Settings.ROLE, Settings.SESSION_USER, Settings.REPLICATION_ROLE, Settings.SNAPSHOT)
                .anyMatch(name::equalsIgnoreCase)) {
            throw SqlException.unsupported("a role's own value for the parameter " + name);
        }
        Settings scratch = new Settings(engine.user(), Map.of());
        scratch.set(name, values, false);
        Setting setting = scratch.definition(name);
        return Map.entry(setting.name(), scratch.show(setting));
    }

    @Override
    public synchronized Runnable actAs(String role) {
        Settings settings = engine.settings();
        Settings.Mark before = settings.mark();
        settings.set(Settings.ROLE, role, true);
        return () -> settings.revert(before);
    }

    @Override
    public RowChoice rows() {
        return transaction.chosenRows();
    }

    @Override
    public Instant statementStart() {
        return transaction.arrival();
    }

    @Override
    public long transactionId() {
        return transaction.id();
    }

    @Override
    public void checkInterrupt() {
        try {
            engine.connection().checkInterrupt();
        } catch (EngineException e) {
            throw EngineErrors.translate(e);
        }
    }

    @Override
    public boolean signal(int pid, boolean terminates) {
        List<List<String>> answer = gateway.ask(pid(), terminates ? Topic.TERMINATE : Topic.CANCEL, pid);
        if (answer.contains(List.of(Topic.DENIED))) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error("permission denied to signal another user's session")
                    .withHint("It needs admin: true in the user's configuration.");
        }
        if (!answer.contains(List.of(Topic.DONE))) {
            reports.warn(SqlState.WARNING.error("PID %d is not a PostgreSQL backend process", pid));
            return false;
        }
        // An order for this session has come down the same link ahead of the answer.
        checkInterrupt();
        return true;
    }
}
