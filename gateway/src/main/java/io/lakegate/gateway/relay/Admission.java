package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.config.Oidc;
import io.lakegate.config.Role;
import io.lakegate.gateway.control.LoginRow;
import io.lakegate.gateway.control.SqlLogins;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionOpen;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who has logged in, from which IP address, to which tenant, and with what settings. */
public record Admission(
        String user, Origin origin, String address, String tenant, Role role, Map<String, String> settings) {
    /** What vouches for the user. */
    public sealed interface Origin {
        record File() implements Origin {}

        record Sql(String id) implements Origin {}

        /** @param roles the SQL roles that the token's groups gave at the login */
        record SignOn(String issuer, Set<String> groups, List<String> roles) implements Origin {}
    }

    /** Equal for the sessions of one user. The name is not enough, since each tenant can make its own user of any name. */
    String identity() {
        return switch (origin) {
            case Origin.File _ -> "file " + user;
            case Origin.SignOn _ -> "sign-on " + user;
            case Origin.Sql(String id) -> "sql " + tenant + " " + id;
        };
    }

    /** The user's entry in the file, and never that of a namesake. */
    Optional<Config.User> entryIn(Config config) {
        return Optional.ofNullable(
                origin instanceof Origin.File ? config.users().get(user) : null);
    }

    /** The user's row in the control database, and never that of a namesake. */
    Optional<LoginRow> rowIn(SqlLogins logins) {
        return logins.find(tenant, user).filter(row -> origin.equals(new Origin.Sql(row.id())));
    }

    /** Whether the user would still be given this role, or a greater one. */
    boolean holdsIn(Config config, SqlLogins logins) {
        Config.User inFile = config.users().get(user);
        Role granted = inFile == null ? null : inFile.tenants().get(tenant);
        Oidc oidc = config.oidc();
        return switch (origin) {
            case Origin.File _ -> isWithin(granted);
            case Origin.Sql _ ->
                granted == null
                        && config.tenants().containsKey(tenant)
                        && rowIn(logins)
                                .filter(row -> row.canLogin() && !row.hasExpired())
                                .isPresent();
            case Origin.SignOn(String issuer, Set<String> groups, List<String> roles) ->
                inFile == null
                        && oidc != null
                        && oidc.issuer().equals(issuer)
                        && oidc.covers(user)
                        && isWithin(oidc.tenantsOf(groups).get(tenant))
                        && oidc.rolesOf(groups, tenant).containsAll(roles);
        };
    }

    private boolean isWithin(@Nullable Role granted) {
        return granted != null && granted.includes(role);
    }

    SessionOpen opening(int pid, int secret, SessionOpen.@Nullable Resumption resumption) {
        return new SessionOpen(
                pid,
                secret,
                user,
                role.key(),
                origin instanceof Origin.Sql(String id) ? id : "",
                origin instanceof Origin.SignOn signOn ? signOn.roles() : List.of(),
                settings,
                resumption);
    }

    public static SqlException withdrawn() {
        return new SqlException(
                SqlState.ADMIN_SHUTDOWN, "terminating connection because the user's access has changed");
    }
}
