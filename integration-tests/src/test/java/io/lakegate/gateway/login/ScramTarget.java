package io.lakegate.gateway.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.it.fuzz.Verdict;
import java.util.List;
import java.util.Map;

/** The lines are a mechanism, the client's two messages, and the options of its startup packet. None may log in. */
public final class ScramTarget {
    private static final ScramVerifier VERIFIER = ScramVerifier.of("not in any input", new byte[16]);

    private ScramTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String[] lines = new String(input, UTF_8).split("\n", 4);
        if (lines.length == 4) {
            Verdict.on(() -> logIn(new ScramExchange(List.of(VERIFIER), null, "server"), lines));
            Verdict.on(() -> logIn(new ScramExchange(List.of(VERIFIER), new byte[] {1, 2, 3}, "server"), lines));
            Verdict.on(() -> LoginRequest.of(Map.of("user", lines[0], "options", lines[3])));
        }
    }

    private static void logIn(ScramExchange exchange, String[] lines) {
        exchange.select(lines[0]);
        exchange.challenge(lines[1]);
        if (exchange.conclude(lines[2]).isPresent()) {
            throw new AssertionError("logged in without the password");
        }
    }
}
