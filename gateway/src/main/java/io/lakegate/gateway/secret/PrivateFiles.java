package io.lakegate.gateway.secret;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Files of mode 600. */
public final class PrivateFiles {
    private static final int SECRET_BYTES = 20;

    private PrivateFiles() {}

    /** The secret in this file, which is generated if there is no file. */
    public static String keptSecret(Path file) throws IOException {
        if (!Files.exists(file)) {
            byte[] random = new byte[SECRET_BYTES];
            new SecureRandom().nextBytes(random);
            write(file, HexFormat.of().formatHex(random) + "\n");
        }
        String content = Files.readString(file);
        String secret = firstLine(content);
        if (secret.isBlank()) {
            throw new IOException(file + " has nothing on its first line. Delete it, and a new secret is generated.");
        }
        // Clients take the secret with $(cat file), which would keep an editor's byte order mark and carriage return.
        if (content.startsWith("\uFEFF") || content.contains("\r")) {
            write(file, secret + "\n");
        }
        return secret;
    }

    /** A secret as an editor or a shell saves it: without the byte order mark and the line ending. */
    public static String firstLine(String text) {
        return text.replaceFirst("^\uFEFF", "").lines().findFirst().orElse("");
    }

    /** Replaces the file in one step. At no moment is it half written, or open to others. */
    public static void write(Path file, String content) throws IOException {
        Path folder = Files.createDirectories(
                file.toAbsolutePath().resolveSibling(".").normalize());
        Path draft = Files.createTempFile(
                folder, ".new", "", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try {
            Files.writeString(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
