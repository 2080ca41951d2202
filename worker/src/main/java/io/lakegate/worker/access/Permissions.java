package io.lakegate.worker.access;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.schema.Login;
import java.util.function.Supplier;

/** What a session may do, by its current user's role in the tenant and by the mode of its transaction. */
public record Permissions(Supplier<Login> login, Settings settings) {
    /** A reader's session stays one whatever role it sets, since its worker may have only a replica. */
    public Role role() {
        Login opened = login.get();
        Role current = opened.levelOf(settings.currentUser());
        return opened.level() == Role.READ && current.includes(Role.READ) ? Role.READ : current;
    }

    private boolean isReader() {
        return login.get().level() == Role.READ || role() == Role.READ;
    }

    public void requireReader(String action) {
        require(Role.READ, action);
    }

    public void requireNoReader(String action) {
        if (isReader()) {
            throw denied(action).withHint("It needs the role write.");
        }
    }

    public void requireOwner(String action) {
        require(Role.OWNER, action);
    }

    public void requireWriter(String action) {
        require(Role.WRITE, action);
    }

    private void require(Role needed, String action) {
        if (!role().includes(needed)) {
            throw denied(action).withHint("It needs the role %s.".formatted(needed.key()));
        }
    }

    /** For one of DuckLake's functions that change the lake. */
    public void requireMayCall(String function) {
        Role needed = LakeFunctions.COMMIT_MESSAGE.contains(function) ? Role.WRITE : Role.OWNER;
        if (!role().includes(needed)) {
            throw denied("function " + function)
                    .withDetail("It needs the role %s, and your role in this tenant is %s."
                            .formatted(needed.key(), role().key()));
        }
    }

    public boolean isReadOnly() {
        return isReader() || settings.isOn("transaction_read_only");
    }

    /** Why the session may not run a statement of this kind. */
    public SqlException refusal(StatementKind kind) {
        if (isReader() || !isReadOnly()) {
            return denied(kind.command());
        }
        return SqlState.READ_ONLY_SQL_TRANSACTION.error(
                "cannot execute " + kind.command() + " in a read-only transaction");
    }

    private SqlException denied(String action) {
        return SqlState.INSUFFICIENT_PRIVILEGE
                .error("permission denied for " + action)
                .withDetail("Your role in this tenant is " + role().key() + ".");
    }
}
