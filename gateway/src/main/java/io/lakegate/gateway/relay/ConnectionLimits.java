package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Counts logged-in clients against the limits: in all, by user and by tenant. */
final class ConnectionLimits {
    private final Map<String, Integer> byUser = new HashMap<>();
    private final Map<String, Integer> byTenant = new HashMap<>();
    private int taken;

    /** Throws PostgreSQL's error if there is no room. */
    synchronized void take(Admission who, Config config) {
        require(taken, config.limits().maxConnections(), "sorry, too many clients already", "limits");
        require(
                byUser.getOrDefault(who.user(), 0),
                Objects.requireNonNull(config.users().get(who.user())).maxConnections(),
                "too many connections for role \"%s\"".formatted(who.user()),
                "users." + who.user());
        require(
                byTenant.getOrDefault(who.tenant(), 0),
                Objects.requireNonNull(config.tenants().get(who.tenant()))
                        .limits()
                        .maxConnections(),
                "too many connections for database \"%s\"".formatted(who.tenant()),
                "tenants." + who.tenant() + ".limits");
        count(who, 1);
    }

    private static void require(int count, int limit, String message, String section) {
        if (count >= limit) {
            throw new SqlException(SqlState.TOO_MANY_CONNECTIONS, message)
                    .withHint("The limit is %d. Raise %s.max_connections for more.".formatted(limit, section));
        }
    }

    synchronized int takenIn(String tenant) {
        return byTenant.getOrDefault(tenant, 0);
    }

    synchronized void leave(Admission who) {
        count(who, -1);
    }

    private void count(Admission who, int change) {
        taken += change;
        byUser.merge(who.user(), change, Integer::sum);
        byTenant.merge(who.tenant(), change, Integer::sum);
    }
}
