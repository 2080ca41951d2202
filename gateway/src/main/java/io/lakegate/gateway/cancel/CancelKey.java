package io.lakegate.gateway.cancel;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/**
 * What a client is given to cancel with. The process ID is random, so that one which is taken to another gateway names
 * no session there. Its low bits come from the tenant's name, and tell that gateway in which catalogs to ask. Every
 * release must work out those bits and the digest in the same way.
 */
public record CancelKey(int pid, int secret) {
    private static final int GROUPS = 256;
    private static final SecureRandom RANDOM = new SecureRandom();

    public static CancelKey random(String tenant) {
        return new CancelKey(RANDOM.nextInt(1, Integer.MAX_VALUE / GROUPS) * GROUPS + group(tenant), RANDOM.nextInt());
    }

    boolean mayBelongTo(String tenant) {
        return pid % GROUPS == group(tenant);
    }

    private static int group(String tenant) {
        return Math.floorMod(tenant.hashCode(), GROUPS);
    }

    /** Stands for the key in a catalog server, which may log it. No gateway's port accepts it. */
    long digest() {
        try {
            byte[] key =
                    ByteBuffer.allocate(Long.BYTES).putInt(pid).putInt(secret).array();
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(key))
                    .getLong();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String toString() {
        return "the cancel key of process " + pid;
    }
}
