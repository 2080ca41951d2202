package io.lakegate.gateway.operate;

import io.lakegate.config.Config;
import io.lakegate.config.Secret;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Who asks for an operation. The right is looked up for each one, so a reload can take it away. */
public record Caller(String name, String address, Predicate<Config> isAdmin) {
    public static final Caller SIGNAL = new Caller("(signal)", "SIGHUP", _ -> true);

    public static Caller user(String name, String address) {
        return new Caller(
                name,
                address,
                config -> Optional.ofNullable(config.users().get(name))
                        .filter(Config.User::admin)
                        .isPresent());
    }

    /** @param generated the token if the configuration gives none */
    public static Caller bearer(String token, String address, Secret generated) {
        return new Caller("(token)", address, config -> {
            Secret right = Objects.requireNonNullElse(config.admin().token(), generated);
            return !token.isEmpty()
                    && MessageDigest.isEqual(
                            token.getBytes(StandardCharsets.UTF_8),
                            right.reveal().getBytes(StandardCharsets.UTF_8));
        });
    }
}
