package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.worker.lake.GatewayLine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changes of users that a transaction has made, of which the gateway is told once the lake has them. */
public final class LoginChanges {
    private final GatewayLine gateway;
    private final int pid;
    private final EndActions endActions;
    private final List<Runnable> pending = new ArrayList<>();

    public LoginChanges(GatewayLine gateway, int pid, EndActions endActions) {
        this.gateway = gateway;
        this.pid = pid;
        this.endActions = endActions;
    }

    /** @param login null if the user has been dropped */
    void add(String id, @Nullable SqlLogin login) {
        Runnable change = login == null ? () -> gateway.removeLogin(pid, id) : () -> gateway.putLogin(pid, login);
        pending.add(change);
        endActions.whenUndone(() -> pending.remove(change));
    }

    public void afterCommit() {
        List<Runnable> changes = List.copyOf(pending);
        pending.clear();
        try {
            changes.forEach(Runnable::run);
        } catch (SqlException e) {
            throw new SqlException(
                            SqlState.TRANSACTION_RESOLUTION_UNKNOWN,
                            "the transaction has committed, but its users may not be able to log in",
                            e)
                    .withDetail(String.valueOf(e.getMessage()))
                    .withHint(
                            "Once the control database is back, repeat each change with ALTER ROLE, and give the password again.");
        }
    }
}
