package io.lakegate.gateway.sync;

import io.lakegate.config.StoredFields;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/**
 * One uploaded state of a catalog.
 *
 * @param lineage the same for all the copies of one lake
 * @param generation grows with each upload; zero for a file that somebody else put in the store
 */
record Copy(String lineage, long generation, String sha256) {
    static final Copy NONE = new Copy("", 0, "");

    static Copy from(StoredFields fields) {
        return new Copy(fields.text("lineage"), fields.number("generation"), fields.text("sha256"));
    }

    void addTo(Map<String, Object> fields) {
        fields.putAll(Map.of("lineage", lineage, "generation", generation, "sha256", sha256));
    }

    boolean exists() {
        return !sha256.isEmpty();
    }

    /** Two gateways that upload the same generation thus cannot overwrite each other. */
    String objectName() {
        return "copy-%d-%s.duckdb".formatted(generation, sha256.substring(0, 16));
    }

    static String sha256(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            new DigestInputStream(bytes, digest).transferTo(OutputStream.nullOutputStream());
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
