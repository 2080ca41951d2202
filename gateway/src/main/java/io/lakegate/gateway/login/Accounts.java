package io.lakegate.gateway.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Oidc;
import io.lakegate.config.Role;
import io.lakegate.config.Secret;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.console.Console;
import io.lakegate.gateway.control.LoginRow;
import io.lakegate.gateway.control.SqlLogins;
import io.lakegate.gateway.relay.Admission;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The users of the file, of single sign-on and of SQL: how each proves who they are, and which tenants they may enter. */
final class Accounts {
    private final Config config;
    private final byte[] saltKey;
    private final SqlLogins sqlLogins;
    private final @Nullable Tokens tokens;
    private final Map<String, Claimant.OfFile> inFile = new HashMap<>();

    /**
     * Hashes plain passwords now, so that no login has to. Their salts, and those shown for unknown users, derive from
     * {@code saltKey} and the name: neither kind changes between logins or restarts, so they cannot be told apart.
     */
    Accounts(Config config, String saltKey, SqlLogins sqlLogins) {
        this.config = config;
        this.saltKey = saltKey.getBytes(UTF_8);
        this.sqlLogins = sqlLogins;
        tokens = config.oidc() == null ? null : new Tokens(config.oidc());
        config.users().forEach((name, user) -> inFile.put(name, new Claimant.OfFile(user, verifiers(user))));
    }

    /** A client is told one salt before it proves a password, so a user's two must share it. */
    private List<ScramVerifier> verifiers(Config.User user) {
        List<String> passwords = user.passwords().stream().map(Secret::reveal).toList();
        ScramVerifier model = passwords.stream()
                .filter(ScramVerifier::looksLikeOne)
                .findFirst()
                .map(text -> parse(user, text))
                .orElseGet(() -> ScramVerifier.unsatisfiable(salt(user.name())));
        List<ScramVerifier> verifiers = passwords.stream()
                .map(text -> ScramVerifier.looksLikeOne(text) ? parse(user, text) : model.sibling(text))
                .toList();
        if (!verifiers.getFirst().challenge().equals(verifiers.getLast().challenge())) {
            throw new ConfigException(
                    ("users.%s.password: these two SCRAM verifiers differ in their salt or iteration count, and a client"
                                    + " is told only one. Give one of the passwords as plain text during the rotation.")
                            .formatted(user.name()));
        }
        return verifiers;
    }

    private static ScramVerifier parse(Config.User user, String password) {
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

    /** What is stored for a password that SQL has set. */
    Secret verifierFor(String user, String password) {
        return new Secret(
                ScramVerifier.looksLikeOne(password)
                        ? password
                        : ScramVerifier.of(password, salt(user)).format());
    }

    /** The file comes first, then single sign-on, so that a tenant's owner cannot take over a name of either. */
    Claimant claimant(LoginRequest request) {
        Claimant.OfFile known = inFile.get(request.user());
        if (known == null && tokens != null && tokens.oidc().covers(request.user())) {
            return new Claimant.WithToken(tokens);
        }
        if (known != null
                && (opensConsole(known, request)
                        || known.user()
                                .tenants()
                                .containsKey(tenantName(
                                        request, known.user().tenants().keySet())))) {
            return known;
        }
        String tenant = tenantName(request, config.tenants().keySet());
        LoginRow row = sqlLogins
                .find(tenant, request.user())
                .filter(_ -> config.tenants().containsKey(tenant))
                .orElse(null);
        if (row != null && row.verifier() != null) {
            ScramVerifier verifier = ScramVerifier.parse(row.verifier().reveal());
            return new Claimant.OfSql(row, List.of(row.hasExpired() ? verifier.decoy() : verifier));
        }
        return known == null ? new Claimant.Unknown(List.of(decoy(request.user()))) : known;
    }

    /** A name has the salt of its login in every database, or the salt would tell which one has that login. */
    private ScramVerifier decoy(String user) {
        return sqlLogins.named(user).stream()
                .flatMap(row -> Stream.ofNullable(row.verifier()))
                .findFirst()
                .map(verifier -> ScramVerifier.parse(verifier.reveal()).decoy())
                .orElseGet(() -> ScramVerifier.unsatisfiable(salt(user)));
    }

    static boolean opensConsole(Claimant claimant, LoginRequest request) {
        return request.database().equals(Console.DATABASE)
                && claimant instanceof Claimant.OfFile known
                && known.user().admin();
    }

    /** The claimant as things stand now, if the password that it has proved against earlier accounts is still its own. */
    Claimant confirm(LoginRequest request, Claimant earlier, int proved) {
        Claimant now = claimant(request);
        boolean holds = switch (earlier) {
            case Claimant.OfFile(var was, var _) ->
                now instanceof Claimant.OfFile(var is, var _)
                        && is.passwords().contains(was.passwords().get(proved));
            case Claimant.OfSql(var was, var _) ->
                now instanceof Claimant.OfSql(var is, var _)
                        && is.id().equals(was.id())
                        && Objects.equals(is.verifier(), was.verifier());
            case Claimant.Unknown _, Claimant.WithToken _ -> false;
        };
        if (!holds) {
            throw Admission.withdrawn();
        }
        return now;
    }

    /** Finds the tenant for a user who has proved their password. */
    Admission admit(LoginRequest request, Claimant proved, String address) {
        if (!(proved instanceof Claimant.OfSql(LoginRow row, var _))) {
            return admit(
                    request, ((Claimant.OfFile) proved).user().tenants(), _ -> new Admission.Origin.File(), address);
        }
        if (sqlLogins.isUnreachable()) {
            throw new SqlException(SqlState.CANNOT_CONNECT_NOW, "the control database cannot be read")
                    .withHint("Try again later. The gateway's log says why.");
        }
        if (!row.canLogin()) {
            throw new SqlException(
                    SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
                    "role \"%s\" is not permitted to log in".formatted(row.name()));
        }
        return admit(request, Map.of(row.tenant(), Role.MEMBER), _ -> new Admission.Origin.Sql(row.id()), address);
    }

    /** Finds the tenant for a user whose token names these groups. */
    Admission admit(LoginRequest request, Oidc oidc, Set<String> groups, String address) {
        return admit(
                request,
                oidc.tenantsOf(groups),
                tenant -> new Admission.Origin.SignOn(oidc.issuer(), groups, oidc.rolesOf(groups, tenant)),
                address);
    }

    private Admission admit(
            LoginRequest request, Map<String, Role> roles, Function<String, Admission.Origin> origin, String address) {
        String name = tenantName(request, roles.keySet());
        Role role = roles.get(name);
        TenantConfig tenant = config.tenants().get(name);
        if (role == null || tenant == null) {
            SqlException error = new SqlException(
                    SqlState.INVALID_CATALOG_NAME, "database \"%s\" does not exist".formatted(request.database()));
            throw roles.isEmpty()
                    ? error
                    : error.withHint("This user may connect to: %s.".formatted(String.join(", ", roles.keySet())));
        }
        return new Admission(
                request.user(), origin.apply(name), address, name, role, request.settingsOver(tenant.settings()));
    }

    /** Tools that are given no database ask for "postgres" or the user's name. */
    private String tenantName(LoginRequest request, Set<String> choices) {
        String database = request.database();
        boolean unnamed = (database.equals("postgres") || database.equals(request.user()))
                && !config.tenants().containsKey(database);
        return unnamed && choices.size() == 1 ? choices.iterator().next() : database;
    }

    /** Whoever asks is told of an outage, so that it does not show who is in the file. */
    SqlException wrongPassword(LoginRequest request) {
        SqlException error = new SqlException(
                SqlState.INVALID_PASSWORD, "password authentication failed for user \"%s\"".formatted(request.user()));
        return sqlLogins.isUnreachable()
                ? error.withHint("The control database cannot be read, so users made by SQL cannot log in now.")
                : error;
    }
}
