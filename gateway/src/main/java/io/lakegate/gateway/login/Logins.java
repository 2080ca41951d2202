package io.lakegate.gateway.login;

import com.github.benmanes.caffeine.cache.Ticker;
import com.ongres.scram.common.ScramFunctions;
import io.lakegate.config.Config;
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

    private final Accounts accounts;
    private final @Nullable ServerTls tls;
    private final Duration timeout;
    private final Sessions sessions;
    private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);
    private final LoginThrottle throttle = new LoginThrottle(Ticker.systemTicker());
    private final SecureRandom random = new SecureRandom();

    public Logins(Config config, Sessions sessions, MeterRegistry registry) throws IOException {
        this.accounts =
                new Accounts(config, PrivateFiles.keptSecret(config.dataDir().resolve("salt.key")));
        this.tls = ServerTls.load(config);
        this.timeout = config.limits().loginTimeout();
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

    /** Finds the faults in users and certificates that would stop a gateway from starting, and writes nothing. */
    public static void check(Config config) throws IOException {
        var _ = new Accounts(config, "check");
        if (config.tls().cert() != null) {
            var _ = ServerTls.load(config);
        }
    }

    public void begin(Channel client) {
        client.pipeline().addLast(new StartupDecoder(), new Login(this, accounts, tls, sessions));
    }

    LoginThrottle throttle() {
        return throttle;
    }

    Duration timeout() {
        return timeout;
    }

    String newNonce() {
        return ScramFunctions.nonce(NONCE_LENGTH, random);
    }

    void count(Outcome outcome) {
        Objects.requireNonNull(outcomes.get(outcome)).increment();
    }
}
