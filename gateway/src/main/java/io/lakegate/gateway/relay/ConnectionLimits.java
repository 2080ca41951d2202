package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.gateway.control.LoginRow;
import io.lakegate.gateway.control.SqlLogins;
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
    synchronized void take(Admission who, Config config, SqlLogins logins) {
        require(taken, config.limits().maxConnections(), "sorry, too many clients already", "limits.max_connections");
        require(
                byUser.getOrDefault(who.identity(), 0),
                who.entryIn(config)
                        .map(Config.User::maxConnections)
                        .or(() ->
                                who.rowIn(logins).map(LoginRow::connectionLimit).filter(limit -> limit >= 0))
                        .orElse(Integer.MAX_VALUE),
                "too many connections for role \"%s\"".formatted(who.user()),
                who.origin() instanceof Admission.Origin.Sql
                        ? "the role's CONNECTION LIMIT"
                        : "users." + who.user() + ".max_connections");
        require(
                byTenant.getOrDefault(who.tenant(), 0),
                Objects.requireNonNull(config.tenants().get(who.tenant()))
                        .limits()
                        .maxConnections(),
                "too many connections for database \"%s\"".formatted(who.tenant()),
                "tenants." + who.tenant() + ".limits.max_connections");
        count(who, 1);
    }

    private static void require(int count, int limit, String message, String setting) {
        if (count >= limit) {
            throw new SqlException(SqlState.TOO_MANY_CONNECTIONS, message)
                    .withHint("The limit is %d. Raise %s for more.".formatted(limit, setting));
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
        byUser.merge(who.identity(), change, (was, by) -> was + by == 0 ? null : was + by);
        byTenant.merge(who.tenant(), change, Integer::sum);
    }
}
