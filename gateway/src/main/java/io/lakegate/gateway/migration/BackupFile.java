package io.lakegate.gateway.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Properties;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A backup that has been read to its end and found whole: a ZIP file with a manifest, which lists the other entries. */
final class BackupFile implements AutoCloseable {
    static final String FORMAT = "1";
    static final String MANIFEST = "lakegate-backup.properties";
    static final String SIZE_PREFIX = "size.";

    /** The ZIP comment, and so the end of the file, is the SHA-256 of all that comes before it, in hexadecimal. */
    static final int SEAL_LENGTH = 64;

    private static final long LARGEST_MANIFEST = 64 << 20;

    private final Path path;
    private final ZipFile zip;
    private final Properties manifest = new Properties();

    private BackupFile(Path path, ZipFile zip) {
        this.path = path;
        this.zip = zip;
    }

    static BackupFile verified(Path path) throws IOException {
        try {
            BackupFile backup = new BackupFile(path, new ZipFile(path.toFile()));
            try {
                backup.verify();
                return backup;
            } catch (IOException | RuntimeException e) {
                backup.close();
                throw e;
            }
        } catch (ZipException | EOFException e) {
            throw damaged(path, String.valueOf(e.getMessage()));
        }
    }

    private void verify() throws IOException {
        if (entry(MANIFEST).getSize() > LARGEST_MANIFEST) {
            throw damaged(path, "its manifest is over 64 MB");
        }
        if (!sealFor(path).equals(zip.getComment())) {
            throw damaged(path, "it does not match its checksum");
        }
        verify(MANIFEST, Long.toString(entry(MANIFEST).getSize()));
        try (Reader text = new InputStreamReader(open(MANIFEST), UTF_8)) {
            manifest.load(text);
        }
        if (!get("format").equals(FORMAT)) {
            throw new SqlException(
                            SqlState.FEATURE_NOT_SUPPORTED,
                            "%s has backup format %s, and this Lakegate reads format %s"
                                    .formatted(path, get("format"), FORMAT))
                    .withHint("Restore it with a newer Lakegate.");
        }
        for (String key : manifest.stringPropertyNames()) {
            if (key.startsWith(SIZE_PREFIX)) {
                verify(key.substring(SIZE_PREFIX.length()), get(key));
            }
        }
    }

    static String sealFor(Path file) throws IOException {
        try (DigestInputStream in =
                new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
            byte[] buffer = new byte[1 << 16];
            for (long left = Files.size(file) - SEAL_LENGTH; left > 0; left -= buffer.length) {
                in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
            }
            return HexFormat.of().formatHex(in.getMessageDigest().digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    // ZipFile itself does not look at checksums.
    private void verify(String name, String size) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(open(name), new CRC32())) {
            long length = in.transferTo(OutputStream.nullOutputStream());
            if (!Long.toString(length).equals(size)
                    || in.getChecksum().getValue() != entry(name).getCrc()) {
                throw damaged(path, name + " does not match its checksum");
            }
        }
    }

    private ZipEntry entry(String name) {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw damaged(path, "it has no " + name);
        }
        return entry;
    }

    private static SqlException damaged(Path path, String reason) {
        return new SqlException(
                SqlState.DATA_CORRUPTED, "%s is damaged, or is not a Lakegate backup: %s".formatted(path, reason));
    }

    Path path() {
        return path;
    }

    boolean has(String name) {
        return manifest.containsKey(SIZE_PREFIX + name);
    }

    InputStream open(String name) throws IOException {
        return zip.getInputStream(entry(name));
    }

    String get(String key) {
        String value = manifest.getProperty(key);
        if (value == null) {
            throw damaged(path, "its manifest has no " + key);
        }
        return value;
    }

    LakeFacts facts() {
        return new LakeFacts(get("lake.version"), get("lake.snapshot"), get("lake.id"));
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
