package io.lakegate.gateway.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The server's half of one SCRAM-SHA-256 login (RFC 5802), with PostgreSQL's errors.
 *
 * <p>The client sends {@code flag,,n=,r=NONCE}, is challenged, and then sends {@code c=BINDING,r=NONCE,p=PROOF}. The
 * proof signs all that was said, so the messages are kept as they came. The user is the one in the startup packet.
 */
final class ScramExchange {
    static final String PLAIN = "SCRAM-SHA-256";
    static final String BOUND = "SCRAM-SHA-256-PLUS";

    private static final String BINDING_FLAG = "p=tls-server-end-point";

    private final List<ScramVerifier> verifiers;
    private final byte @Nullable [] certificateHash;
    private final String serverNonce;

    private boolean bound;
    private int proved = -1;
    private byte[] expectedBinding = {};
    private String nonce = "";
    private String transcript = "";

    /** Channel binding is offered if there is a certificate to bind to. The verifiers share one challenge. */
    ScramExchange(List<ScramVerifier> verifiers, byte @Nullable [] certificateHash, String serverNonce) {
        this.verifiers = verifiers;
        this.certificateHash = certificateHash;
        this.serverNonce = serverNonce;
    }

    List<String> mechanisms() {
        return certificateHash == null ? List.of(PLAIN) : List.of(BOUND, PLAIN);
    }

    void select(String mechanism) {
        if (!mechanisms().contains(mechanism)) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION, "client selected an invalid SASL authentication mechanism");
        }
        bound = mechanism.equals(BOUND);
    }

    /** Answers the client's first message. */
    String challenge(String clientFirst) {
        String[] fields = clientFirst.split(",", -1);
        if (fields.length < 4) {
            throw malformed("The first message lacks an attribute.");
        }
        checkBindingFlag(fields[0]);
        if (fields[1].startsWith("a=")) {
            throw new SqlException(
                    SqlState.FEATURE_NOT_SUPPORTED, "client uses authorization identity, but it is not supported");
        }
        if (fields[2].startsWith("m=")) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "client requires an unsupported SCRAM extension");
        }
        if (!fields[1].isEmpty() || !fields[2].startsWith("n=")) {
            throw malformed("Expected attribute \"n\".");
        }
        nonce = attribute('r', fields[3]) + serverNonce;
        if (!nonce.chars().allMatch(character -> character > ' ' && character <= '~')) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "non-printable characters in SCRAM nonce");
        }
        String header = fields[0] + ",,";
        WireBuffer binding = new WireBuffer().putText(header);
        if (bound && certificateHash != null) {
            binding.putBytes(certificateHash);
        }
        expectedBinding = Arrays.copyOf(binding.array(), binding.size());
        String serverFirst = "r=" + nonce + "," + verifiers.getFirst().challenge();
        transcript = clientFirst.substring(header.length()) + "," + serverFirst;
        return serverFirst;
    }

    /** Answers the client's last message with the server's signature, or with nothing if the password is wrong. */
    Optional<String> conclude(String clientFinal) {
        String[] fields = clientFinal.split(",", -1);
        if (fields.length < 3) {
            throw malformed("The final message lacks an attribute.");
        }
        if (!MessageDigest.isEqual(expectedBinding, base64('c', fields[0]))) {
            throw bound
                    ? new SqlException(
                            SqlState.INVALID_AUTHORIZATION_SPECIFICATION, "SCRAM channel binding check failed")
                    : new SqlException(
                            SqlState.PROTOCOL_VIOLATION,
                            "unexpected SCRAM channel-binding attribute in client-final-message");
        }
        if (!attribute('r', fields[1]).equals(nonce)) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid SCRAM response")
                    .withDetail("Nonce does not match.");
        }
        byte[] proof = base64('p', fields[fields.length - 1]);
        if (proof.length != ScramVerifier.KEY_BYTES) {
            throw malformed("Malformed proof in client-final-message.");
        }
        String signed = transcript + "," + clientFinal.substring(0, clientFinal.lastIndexOf(','));
        proved = IntStream.range(0, verifiers.size())
                .filter(i -> verifiers.get(i).accepts(proof, signed))
                .findFirst()
                .orElse(-1);
        return proved < 0
                ? Optional.empty()
                : Optional.of("v=" + verifiers.get(proved).sign(signed));
    }

    /** Which of the verifiers the client has satisfied. */
    int proved() {
        return proved;
    }

    private void checkBindingFlag(String flag) {
        if (bound) {
            if (!flag.equals(BINDING_FLAG)) {
                throw malformed("The client selected " + BOUND + ", which needs tls-server-end-point binding.");
            }
        } else if (flag.equals("y")) {
            // The client could bind but saw no offer to, so someone on the path has taken the offer out.
            if (certificateHash != null) {
                throw new SqlException(
                                SqlState.INVALID_AUTHORIZATION_SPECIFICATION, "SCRAM channel binding negotiation error")
                        .withDetail("The client thinks that this server cannot bind channels, but it can.");
            }
        } else if (!flag.equals("n")) {
            throw malformed("The client selected " + PLAIN + ", whose channel-binding flag is n or y.");
        }
    }

    private static String attribute(char name, String field) {
        if (!field.startsWith(name + "=")) {
            throw malformed("Expected attribute \"" + name + "\".");
        }
        return field.substring(2);
    }

    private static byte[] base64(char name, String field) {
        try {
            return Base64.getDecoder().decode(attribute(name, field).getBytes(UTF_8));
        } catch (IllegalArgumentException e) {
            throw malformed("Attribute \"" + name + "\" is not Base64.");
        }
    }

    private static SqlException malformed(String detail) {
        return new SqlException(SqlState.PROTOCOL_VIOLATION, "malformed SCRAM message").withDetail(detail);
    }
}
