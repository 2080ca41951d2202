package io.lakegate.protocol.link;

import io.lakegate.protocol.SqlException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway must know of a role that SQL has made, to let it log in.
 *
 * @param id stays the same through a rename, and is never used for another role
 * @param connectionLimit -1 is none
 * @param password null keeps the one that is stored
 */
public record SqlLogin(
        String id,
        String name,
        boolean canLogin,
        @Nullable Instant validUntil,
        int connectionLimit,
        @Nullable Password password) {
    private static final String BASE64 = "[A-Za-z0-9+/]";
    private static final Pattern MD5 = Pattern.compile("md5[0-9a-f]{32}");
    private static final Pattern VERIFIER =
            Pattern.compile("SCRAM-SHA-256\\$[1-9][0-9]{0,8}:(?=[^$])(?:@{4}){0,64}(?:@{2}==|@{3}=)?\\$@{43}=:@{43}="
                    .replace("@", BASE64));

    /** Clear text, or a verifier in PostgreSQL's form. Empty text removes the password. It does not print. */
    public record Password(String text) {
        @Override
        public String toString() {
            return "***";
        }
    }

    /** @param password null keeps the one that is stored, and empty text removes it */
    public static SqlLogin of(
            String id,
            String name,
            boolean canLogin,
            @Nullable Instant validUntil,
            int connectionLimit,
            @Nullable String password) {
        return new SqlLogin(
                id, name, canLogin, validUntil, connectionLimit, password == null ? null : new Password(password));
    }

    /** Refuses a hash that no client could log in with. */
    public static void requireUsable(String password) {
        if (MD5.matcher(password).matches()) {
            throw SqlException.unsupported("an MD5-encrypted password")
                    .withHint("Give the password itself, or a SCRAM-SHA-256 verifier.");
        }
        if (password.startsWith("SCRAM-SHA-256$") && !VERIFIER.matcher(password).matches()) {
            throw SqlException.invalidParameter("the password starts like a SCRAM-SHA-256 verifier but is not one")
                    .withHint("Give the password itself, or set it with psql's \\password.");
        }
    }

    /** As the arguments of {@link Topic#PUT_LOGIN}. */
    public List<String> fields() {
        List<String> fields = new ArrayList<>(List.of(
                id,
                name,
                Boolean.toString(canLogin),
                Objects.toString(validUntil, ""),
                Integer.toString(connectionLimit)));
        if (password != null) {
            fields.add(password.text());
        }
        return fields;
    }

    public static SqlLogin withFields(List<String> fields) {
        return of(
                fields.get(0),
                fields.get(1),
                Boolean.parseBoolean(fields.get(2)),
                fields.get(3).isEmpty() ? null : Instant.parse(fields.get(3)),
                Integer.parseInt(fields.get(4)),
                fields.size() > 5 ? fields.get(5) : null);
    }
}
