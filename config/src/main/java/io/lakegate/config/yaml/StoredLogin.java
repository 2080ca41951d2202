package io.lakegate.config.yaml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Reads a PostgreSQL login from the file of a persistent DuckDB secret. The gateway dials the catalog too, and has no
 * DuckDB to ask. In DuckDB's binary format each field starts with a number of two bytes, and FFFF ends an object.
 */
final class StoredLogin {
    /** Field 100, the secret's type: a text of eight bytes. */
    private static final String POSTGRES = "d\0\bpostgres";

    /** A value of type 25, VARCHAR, that is not null. Its length and its bytes follow. */
    private static final String TEXT = "d\0d\0\31\377\377e\0\0f\0";

    /** A structure of two values, which is how a map holds a key and its value. */
    private static final String PAIR = "f\0d\0\2" + TEXT;

    private final String bytes;
    private int at;

    private StoredLogin(String bytes) {
        this.bytes = bytes;
    }

    /** The login as libpq's keywords. */
    static Map<String, String> read(Path file) {
        try {
            Map<String, String> keywords = new StoredLogin(Files.readString(file, ISO_8859_1)).pairs();
            if (keywords.isEmpty()) {
                throw new ConfigException(file + " is not a DuckDB secret of type postgres");
            }
            String uri = keywords.remove("uri");
            return uri == null ? keywords : Dsn.keywords(uri);
        } catch (IOException | IndexOutOfBoundsException e) {
            throw new ConfigException(
                    "cannot read the DuckDB secret in %s; give the login here instead".formatted(file));
        }
    }

    private Map<String, String> pairs() {
        Map<String, String> pairs = new LinkedHashMap<>();
        while (bytes.startsWith(POSTGRES) && skipPast(PAIR)) {
            String key = text();
            pairs.put(key, skipPast(TEXT) ? text() : "");
        }
        return pairs;
    }

    private boolean skipPast(String marker) {
        int found = bytes.indexOf(marker, at);
        at = found + marker.length();
        return found >= 0;
    }

    private String text() {
        int length = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = bytes.charAt(at++);
            length |= (next & 0x7f) << shift;
        }
        at += length;
        return new String(bytes.substring(at - length, at).getBytes(ISO_8859_1), UTF_8);
    }
}
