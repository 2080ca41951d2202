package io.lakegate.gateway.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Role;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.relay.Admission;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The configured users: how each proves who they are, and which tenants they may enter. */
final class Accounts {
    private final Config config;
    private final byte[] saltKey;
    private final Map<String, ScramVerifier> verifiers = new HashMap<>();

    /**
     * Hashes plain passwords now, so that no login has to. Their salts, and those shown for unknown users, derive from
     * {@code saltKey} and the name: neither kind changes between logins or restarts, so they cannot be told apart.
     */
    Accounts(Config config, String saltKey) {
        this.config = config;
        this.saltKey = saltKey.getBytes(UTF_8);
        config.users().forEach((name, user) -> verifiers.put(name, verifier(user)));
    }

    private ScramVerifier verifier(Config.User user) {
        String password = user.password().reveal();
        if (!ScramVerifier.looksLikeOne(password)) {
            return ScramVerifier.of(password, salt(user.name()));
        }
        try {
            return ScramVerifier.parse(password);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(
                    "users.%s.password starts like a SCRAM verifier but is not one. Make it with `lakegate password`."
                            .formatted(user.name()));
        }
    }

    private byte[] salt(String user) {
        byte[] hash = ScramFunctions.hmac(ScramMechanism.SCRAM_SHA_256, saltKey, user.getBytes(UTF_8));
        return Arrays.copyOf(hash, ScramVerifier.SALT_BYTES);
    }

    /** An unknown user gets one too, for the same work, and fails only where a wrong password would. */
    ScramVerifier verifierOf(String user) {
        return verifiers.getOrDefault(user, ScramVerifier.unsatisfiable(salt(user)));
    }

    /** Whether a password that the user has proved against earlier accounts is still theirs. */
    boolean agreesWith(Accounts earlier, String name) {
        Config.User now = config.users().get(name);
        return now != null
                && now.password()
                        .equals(Objects.requireNonNull(earlier.config.users().get(name))
                                .password());
    }

    /** Finds the tenant for a user who has proved their password. */
    Admission admit(LoginRequest request, String address) {
        Config.User user = Objects.requireNonNull(config.users().get(request.user()));
        String name = tenantName(user, request.database());
        Role role = user.tenants().get(name);
        TenantConfig tenant = config.tenants().get(name);
        if (role == null || tenant == null) {
            SqlException error = new SqlException(
                    SqlState.INVALID_CATALOG_NAME, "database \"%s\" does not exist".formatted(request.database()));
            throw user.tenants().isEmpty()
                    ? error
                    : error.withHint("This user may connect to: %s."
                            .formatted(String.join(", ", user.tenants().keySet())));
        }
        return new Admission(user.name(), address, name, role, request.settingsOver(tenant.settings()));
    }

    /** Tools that are given no database ask for "postgres" or the user's name. */
    private String tenantName(Config.User user, String database) {
        boolean unnamed = (database.equals("postgres") || database.equals(user.name()))
                && !config.tenants().containsKey(database);
        return unnamed && user.tenants().size() == 1
                ? user.tenants().keySet().iterator().next()
                : database;
    }
}
