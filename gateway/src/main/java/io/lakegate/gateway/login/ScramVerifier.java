package io.lakegate.gateway.login;

import static com.ongres.scram.common.ScramMechanism.SCRAM_SHA_256;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.StringPreparation;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a server keeps of a password: enough to check a client's proof, and not enough to make one. */
public final class ScramVerifier {
    static final int SALT_BYTES = 16;
    static final int KEY_BYTES = 32;

    private static final String PREFIX = "SCRAM-SHA-256$";
    private static final int ITERATIONS = 4096;
    private static final Pattern FORMAT =
            Pattern.compile(Pattern.quote(PREFIX) + "([1-9][0-9]{0,8}):([^$:]+)\\$([^$:]+):([^$:]+)");

    private final int iterations;
    private final byte[] salt;
    private final byte[] storedKey;
    private final byte[] serverKey;

    private ScramVerifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
        this.iterations = iterations;
        this.salt = salt;
        this.storedKey = storedKey;
        this.serverKey = serverKey;
    }

    public static ScramVerifier of(String password) {
        return of(password, ScramFunctions.salt(SALT_BYTES, new SecureRandom()));
    }

    static ScramVerifier of(String password, byte[] salt) {
        return of(password, salt, ITERATIONS);
    }

    /** Another password's verifier, which answers the same challenge as this one. */
    ScramVerifier sibling(String password) {
        return of(password, salt, iterations);
    }

    /** One with the same challenge, which no password satisfies. */
    ScramVerifier decoy() {
        return new ScramVerifier(iterations, salt, new byte[KEY_BYTES], new byte[KEY_BYTES]);
    }

    private static ScramVerifier of(String password, byte[] salt, int iterations) {
        byte[] salted = ScramFunctions.saltedPassword(
                SCRAM_SHA_256, StringPreparation.POSTGRESQL_PREPARATION, password.toCharArray(), salt, iterations);
        byte[] storedKey = ScramFunctions.storedKey(SCRAM_SHA_256, ScramFunctions.clientKey(SCRAM_SHA_256, salted));
        return new ScramVerifier(iterations, salt, storedKey, ScramFunctions.serverKey(SCRAM_SHA_256, salted));
    }

    /** One that no password satisfies, since that would take a key whose hash is all zeros. */
    static ScramVerifier unsatisfiable(byte[] salt) {
        return new ScramVerifier(ITERATIONS, salt, new byte[KEY_BYTES], new byte[KEY_BYTES]);
    }

    static boolean looksLikeOne(String text) {
        return text.startsWith(PREFIX);
    }

    /** Reads the form of {@link #format}, and throws IllegalArgumentException for any other. */
    static ScramVerifier parse(String text) {
        Matcher parts = FORMAT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a SCRAM-SHA-256 verifier");
        }
        Base64.Decoder base64 = Base64.getDecoder();
        byte[] storedKey = base64.decode(parts.group(3));
        byte[] serverKey = base64.decode(parts.group(4));
        if (storedKey.length != KEY_BYTES || serverKey.length != KEY_BYTES) {
            throw new IllegalArgumentException("a verifier's keys have " + KEY_BYTES + " bytes");
        }
        return new ScramVerifier(Integer.parseInt(parts.group(1)), base64.decode(parts.group(2)), storedKey, serverKey);
    }

    /** The form that PostgreSQL keeps in pg_authid. */
    public String format() {
        return PREFIX + iterations + ":" + base64(salt) + "$" + base64(storedKey) + ":" + base64(serverKey);
    }

    /** The salt and iteration count, as they end the server's first message. */
    String challenge() {
        return "s=" + base64(salt) + ",i=" + iterations;
    }

    boolean accepts(byte[] proof, String transcript) {
        return ScramFunctions.verifyClientProof(SCRAM_SHA_256, proof, storedKey, transcript);
    }

    String sign(String transcript) {
        return base64(ScramFunctions.serverSignature(SCRAM_SHA_256, serverKey, transcript));
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
