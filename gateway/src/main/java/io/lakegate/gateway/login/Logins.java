package io.lakegate.gateway.login;

import com.github.benmanes.caffeine.cache.Ticker;
import com.ongres.scram.common.ScramFunctions;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Oidc;
import io.lakegate.config.Secret;
import io.lakegate.gateway.control.LoginRow;
import io.lakegate.gateway.control.SqlLogins;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.gateway.relay.Admission;
import io.lakegate.gateway.relay.Audit;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.codec.StartupDecoder;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.protocol.link.Topic;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import java.io.IOException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all logins share, and where each one starts. */
public final class Logins {
    private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
    private static final int NONCE_LENGTH = 24;

    enum Outcome {
        OK,
        BAD_PASSWORD,
        TIMEOUT,
        REFUSED
    }

    /** What a reload replaces. */
    private record Rules(Accounts accounts, @Nullable ServerTls tls, Duration timeout) {}

    private volatile Rules rules;
    private final Operations operations;
    private final Sessions sessions;
    private final SqlLogins sqlLogins;
    private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);
    private final LoginThrottle throttle = new LoginThrottle(Ticker.systemTicker());
    private final SecureRandom random = new SecureRandom();

    public Logins(Config config, Sessions sessions, SqlLogins sqlLogins, Operations operations, MeterRegistry registry)
            throws IOException {
        this.sqlLogins = sqlLogins;
        this.rules = read(config);
        this.operations = operations;
        this.sessions = sessions;
        for (Outcome outcome : Outcome.values()) {
            outcomes.put(
                    outcome,
                    Counter.builder("lakegate.logins")
                            .description("Attempts to log in")
                            .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
                            .register(registry));
        }
    }

    private Rules read(Config config) throws IOException {
        if (config.oidc() != null && config.oidc().jwksFile() != null) {
            checkKeys(config.oidc());
        }
        return new Rules(
                new Accounts(config, PrivateFiles.keptSecret(config.dataDir().resolve("salt.key")), sqlLogins),
                ServerTls.load(config),
                config.limits().loginTimeout());
    }

    /** Reads new users and certificates, or throws. They take effect when the action runs. */
    public Runnable prepare(Config config) throws IOException {
        Rules next = read(config);
        return () -> rules = next;
    }

    Accounts accounts() {
        return rules.accounts();
    }

    Operations operations() {
        return operations;
    }

    /** Finds the faults in users and certificates that would stop a gateway from starting, and writes nothing. */
    public static void check(Config config) throws IOException {
        try (SqlLogins unread = new SqlLogins(config::control)) {
            var _ = new Accounts(config, "check", unread);
        }
        if (config.tls().cert() != null) {
            var _ = ServerTls.load(config);
        }
    }

    /** Reads the keys for single sign-on, and returns how many there are, or throws a ConfigException. */
    public static int checkKeys(Oidc oidc) {
        try {
            return new IssuerKeys(oidc).read().size();
        } catch (IOException e) {
            throw new ConfigException(
                    "auth.oidc.%s: %s".formatted(oidc.jwksFile() == null ? "issuer" : "jwks_file", e.getMessage()));
        }
    }

    /** Makes the change that one of the tenant's workers asks for, and gives the answer. It blocks. */
    public String change(String tenant, ControlReply.Question question) {
        boolean removes = question.topic() == Topic.REMOVE_LOGIN;
        String target = question.arguments().get(removes ? 0 : 1);
        String outcome = Topic.DONE;
        try {
            if (removes) {
                sqlLogins.remove(tenant, target);
            } else {
                put(tenant, SqlLogin.withFields(question.arguments()));
            }
        } catch (SqlException e) {
            outcome = e.getMessage();
        } catch (SQLException e) {
            LOG.warn("tenant {}: cannot write to the control database: {}", tenant, e.getMessage());
            outcome = "the control database cannot be written; the gateway's log says why";
        }
        Optional<Admission> who = sessions.admissionOf(question.pid())
                .filter(asker -> asker.tenant().equals(tenant));
        Audit.record(
                removes ? "remove login" : "put login",
                who.map(Admission::user).orElse(""),
                who.map(Admission::address).orElse(""),
                tenant + "/" + target,
                outcome);
        return outcome;
    }

    private void put(String tenant, SqlLogin login) throws SQLException {
        String password = login.password() == null ? "" : login.password().text();
        SqlLogin.requireUsable(password);
        Secret verifier = password.isEmpty() ? null : accounts().verifierFor(login.name(), password);
        sqlLogins.put(
                new LoginRow(
                        tenant,
                        login.id(),
                        login.name(),
                        login.canLogin(),
                        login.validUntil(),
                        login.connectionLimit(),
                        verifier),
                login.password() == null);
    }

    public void begin(Channel client) {
        client.pipeline().addLast(new StartupDecoder(), new Login(this, rules.accounts(), rules.tls(), sessions));
    }

    LoginThrottle throttle() {
        return throttle;
    }

    Duration timeout() {
        return rules.timeout();
    }

    String newNonce() {
        return ScramFunctions.nonce(NONCE_LENGTH, random);
    }

    void count(Outcome outcome) {
        Objects.requireNonNull(outcomes.get(outcome)).increment();
    }
}
