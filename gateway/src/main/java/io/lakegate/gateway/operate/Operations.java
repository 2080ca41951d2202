package io.lakegate.gateway.operate;

import io.lakegate.config.Config;
import io.lakegate.gateway.relay.Audit;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.gateway.upkeep.CheckpointSchedule;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.function.Supplier;

/** Each operation checks its caller, may block, and fails with an {@link SqlException}. Each change is audited. */
public final class Operations {
    private final Supplier<Config> config;
    private final Tenants tenants;
    private final Sessions sessions;
    private final Runnable reload;

    public Operations(Supplier<Config> config, Tenants tenants, Sessions sessions, Runnable reload) {
        this.config = config;
        this.tenants = tenants;
        this.sessions = sessions;
        this.reload = reload;
    }

    public Listing<?> show(Caller caller, Subject subject) {
        require(caller);
        return new Listings(config, tenants, sessions).of(subject);
    }

    public void reload(Caller caller) {
        act(caller, "reload", "", reload);
    }

    public void setPaused(Caller caller, String tenant, boolean paused) {
        act(
                caller,
                paused ? "pause" : "resume",
                tenant,
                () -> sessions.setPaused(tenants.require(tenant).name(), paused));
    }

    public void checkpoint(Caller caller, String tenant) {
        act(
                caller,
                "checkpoint",
                tenant,
                () -> tenants.require(tenant)
                        .hook(CheckpointSchedule.class)
                        .orElseThrow()
                        .runNow());
    }

    public void signal(Caller caller, String pid, boolean terminates) {
        act(caller, terminates ? "kill" : "cancel", pid, () -> {
            if (!pid.matches("[0-9]{1,10}")
                    || Long.parseLong(pid) > Integer.MAX_VALUE
                    || !sessions.signal(Integer.parseInt(pid), terminates)) {
                throw new SqlException(SqlState.UNDEFINED_OBJECT, "there is no session " + pid);
            }
        });
    }

    private void act(Caller caller, String action, String target, Runnable work) {
        String outcome = "failed";
        try {
            require(caller);
            work.run();
            outcome = "done";
        } catch (SqlException e) {
            outcome = e.getMessage();
            throw e;
        } finally {
            Audit.record(action, caller.name(), caller.address(), target, outcome);
        }
    }

    public void require(Caller caller) {
        if (!caller.isAdmin().test(config.get())) {
            throw new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied: this needs an administrator");
        }
    }
}
