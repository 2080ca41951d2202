package io.lakegate.gateway.login;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Spaces out the guesses at one user's password from one address.
 *
 * <p>The wait comes before a proof is judged, not after a wrong one. So a guesser learns nothing from a slow answer,
 * and gains nothing by hanging up or by opening many connections.
 */
final class LoginThrottle {
    static final int FREE_FAILURES = 5;
    static final Duration FIRST_WAIT = Duration.ofMillis(250);
    static final Duration LONGEST_WAIT = Duration.ofSeconds(4);
    static final Duration MEMORY = Duration.ofMinutes(10);
    private static final int MOST_REMEMBERED = 50_000;
    private static final int LONGEST_NAME = 64;

    /** One subscriber has a whole IPv6 /64. */
    private static final int NETWORK_BYTES = 8;

    sealed interface Verdict {
        record Right(String signature) implements Verdict {}

        record Wrong() implements Verdict {}

        /** The proof has not been looked at. */
        record NotYet(long nanos) implements Verdict {}
    }

    private record Origin(String network, String tenant, String user) {}

    private record Failures(int count, long nextTurn) {}

    private final Ticker clock;
    private final Cache<Origin, Failures> failures;

    LoginThrottle(Ticker clock) {
        this.clock = clock;
        failures = Caffeine.newBuilder()
                .ticker(clock)
                .expireAfterWrite(MEMORY)
                .maximumSize(MOST_REMEMBERED)
                .executor(Runnable::run)
                .build();
    }

    /** The proof gives the server's signature if it is right. That forgives nothing: a guesser may share the address.
     *
     * @param tenant the one whose own user this is, or else empty
     */
    synchronized Verdict judge(InetAddress address, String tenant, String user, Supplier<Optional<String>> proof) {
        byte[] bytes = address.getAddress();
        Origin origin = new Origin(
                HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, NETWORK_BYTES)),
                tenant,
                user.substring(0, Math.min(user.length(), LONGEST_NAME)));
        Failures earlier = failures.getIfPresent(origin);
        long now = clock.read();
        if (earlier != null && earlier.nextTurn() - now > 0) {
            return new Verdict.NotYet(earlier.nextTurn() - now);
        }
        Optional<String> signature = proof.get();
        if (signature.isPresent()) {
            return new Verdict.Right(signature.get());
        }
        int count = earlier == null ? 1 : earlier.count() + 1;
        failures.put(origin, new Failures(count, now + waitAfter(count)));
        return new Verdict.Wrong();
    }

    private static long waitAfter(int count) {
        return count < FREE_FAILURES
                ? 0
                : (long) Math.min(Math.scalb((double) FIRST_WAIT.toNanos(), count - FREE_FAILURES), (double)
                        LONGEST_WAIT.toNanos());
    }
}
