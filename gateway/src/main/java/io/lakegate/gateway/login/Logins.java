package io.lakegate.gateway.login;

import com.github.benmanes.caffeine.cache.Ticker;
import com.ongres.scram.common.ScramFunctions;
import io.lakegate.config.Config;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.protocol.codec.StartupDecoder;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What all logins share, and where each one starts. */
public final class Logins {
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
    private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);
    private final LoginThrottle throttle = new LoginThrottle(Ticker.systemTicker());
    private final SecureRandom random = new SecureRandom();

    public Logins(Config config, Sessions sessions, Operations operations, MeterRegistry registry) throws IOException {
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

    private static Rules read(Config config) throws IOException {
        return new Rules(
                new Accounts(config, PrivateFiles.keptSecret(config.dataDir().resolve("salt.key"))),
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
        var _ = new Accounts(config, "check");
        if (config.tls().cert() != null) {
            var _ = ServerTls.load(config);
        }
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
