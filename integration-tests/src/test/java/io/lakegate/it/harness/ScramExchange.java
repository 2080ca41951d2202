package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The client's side of one SCRAM-SHA-256 login (RFC 5802), without SASLprep. */
public final class ScramExchange {
    // RFC 5802 lets a client keep this, and a timed login should measure the server, not our key stretching.
    private static final Map<List<String>, byte[]> SALTED_PASSWORDS = new ConcurrentHashMap<>();

    private final String password;
    private final String header;
    private final byte[] bindingData;
    private final String firstBare = "n=,r=" + UUID.randomUUID();
    private String serverSignature;

    /** The header is {@code n,,} or {@code y,,} with no binding data, or {@code p=tls-server-end-point,,} with it. */
    public ScramExchange(String password, String header, byte[] bindingData) {
        this.password = password;
        this.header = header;
        this.bindingData = bindingData;
    }

    String mechanism() {
        return header.startsWith("p") ? "SCRAM-SHA-256-PLUS" : "SCRAM-SHA-256";
    }

    String first() {
        return header + firstBare;
    }

    String answer(String serverFirst) throws GeneralSecurityException {
        String[] attributes = serverFirst.split(",");
        byte[] salted = SALTED_PASSWORDS.computeIfAbsent(
                List.of(password, attributes[1], attributes[2]),
                _ -> Unchecked.get(() -> stretch(attributes[1].substring(2), attributes[2].substring(2))));
        byte[] binding = new byte[header.length() + bindingData.length];
        System.arraycopy(header.getBytes(UTF_8), 0, binding, 0, header.length());
        System.arraycopy(bindingData, 0, binding, header.length(), bindingData.length);
        String withoutProof = "c=" + base64(binding) + "," + attributes[0];
        String conversation = String.join(",", firstBare, serverFirst, withoutProof);

        byte[] clientKey = hmac(salted, "Client Key");
        byte[] proof = hmac(MessageDigest.getInstance("SHA-256").digest(clientKey), conversation);
        for (int index = 0; index < proof.length; index++) {
            proof[index] ^= clientKey[index];
        }
        serverSignature = "v=" + base64(hmac(hmac(salted, "Server Key"), conversation));
        return withoutProof + ",p=" + base64(proof);
    }

    void verify(String serverFinal) {
        if (!serverFinal.equals(serverSignature)) {
            throw new AssertionError("the server signed with " + serverFinal + " instead of " + serverSignature);
        }
    }

    private byte[] stretch(String salt, String iterations) throws GeneralSecurityException {
        var input = new PBEKeySpec(
                password.toCharArray(), Base64.getDecoder().decode(salt), Integer.parseInt(iterations), 256);
        return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(input)
                .getEncoded();
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
