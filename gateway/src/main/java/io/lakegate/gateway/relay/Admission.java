package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.Map;

/** Who has logged in, from which IP address, to which tenant, and with what settings. */
public record Admission(String user, String address, String tenant, Role role, Map<String, String> settings) {
    /** Whether the configuration still gives the user this role, or a greater one. */
    boolean holdsIn(Config config) {
        Config.User account = config.users().get(user);
        Role granted = account == null ? null : account.tenants().get(tenant);
        return granted != null && granted.compareTo(role) >= 0;
    }

    public static SqlException withdrawn() {
        return new SqlException(
                SqlState.ADMIN_SHUTDOWN, "terminating connection because the user's access has changed");
    }
}
