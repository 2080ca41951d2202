package io.lakegate.worker.access;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementKind;

/** What a session may do, by its user's role in the tenant and by the mode of its transaction. */
public record Permissions(Role role, Settings settings) {
    public void requireOwner(String action) {
        require(Role.OWNER, action);
    }

    public void requireWriter(String action) {
        require(Role.WRITE, action);
    }

    private void require(Role needed, String action) {
        if (!role.includes(needed)) {
            throw denied(action).withHint("It needs the role %s.".formatted(needed.key()));
        }
    }

    /** For one of DuckLake's functions that change the lake. */
    public void requireMayCall(String function) {
        Role needed = LakeFunctions.COMMIT_MESSAGE.contains(function) ? Role.WRITE : Role.OWNER;
        if (!role.includes(needed)) {
            throw denied("function " + function)
                    .withDetail("It needs the role %s, and your role in this tenant is %s."
                            .formatted(needed.key(), role.key()));
        }
    }

    public boolean isReadOnly() {
        return role == Role.READ || settings.isOn("transaction_read_only");
    }

    /** Why the session may not run a statement of this kind. */
    public SqlException refusal(StatementKind kind) {
        if (role == Role.READ || !isReadOnly()) {
            return denied(kind.command());
        }
        return SqlState.READ_ONLY_SQL_TRANSACTION.error(
                "cannot execute " + kind.command() + " in a read-only transaction");
    }

    private SqlException denied(String action) {
        return SqlState.INSUFFICIENT_PRIVILEGE
                .error("permission denied for " + action)
                .withDetail("Your role in this tenant is " + role.key() + ".");
    }
}
