package io.lakegate.worker.sql.builtin.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The functions of uuid-ossp, pgcrypto and fuzzystrmatch that {@link io.lakegate.worker.sql.types.Extensions} lists. */
final class ExtensionRules {
    private static final Set<String> HASHES = Set.of("md5", "sha1", "sha224", "sha256", "sha384", "sha512");

    /** The last digit in which the namespaces of RFC 4122 differ. */
    private static final Map<String, Integer> NAMESPACES = Map.of("dns", 0, "url", 1, "oid", 2, "x500", 4);

    private static final int LONGEST_COMPARED = 255;

    private ExtensionRules() {}

    static void addTo(RuleBook rules) {
        rules.sql("uuid_generate_v4()", "gen_random_uuid()");
        rules.sql("uuid_nil()", "CAST('00000000-0000-0000-0000-000000000000' AS UUID)");
        NAMESPACES.forEach((name, digit) -> rules.sql(
                "uuid_ns_" + name + "()",
                "CAST($1 AS UUID)",
                Sql.literal("6ba7b81%d-9dad-11d1-80b4-00c04fd430c8".formatted(digit))));
        Map.of(3, "MD5", 5, "SHA-1").forEach((version, hash) -> {
            JavaCall named = rules.define("uuid_v" + version, arguments -> namedUuid(arguments, version, hash));
            rules.add(
                    "uuid_generate_v" + version + "(uuid,text)",
                    call -> named.of(call.result(), call.argument(0).castTo(SqlType.TEXT), call.argument(1)));
        });
        rules.java("levenshtein(text,text)", arguments -> levenshtein(arguments, 1, 1, 1));
        rules.java(
                "levenshtein(text,text,int4,int4,int4)",
                arguments -> levenshtein(arguments, arguments.int4(2), arguments.int4(3), arguments.int4(4)));
        rules.java("digest(bytea,text)", arguments -> ByteRules.digest(hash(arguments.text(1)), arguments.bytes(0)));
        rules.java("digest(text,text)", arguments -> ByteRules.digest(hash(arguments.text(1)), utf8(arguments, 0)));
        rules.java(
                "hmac(bytea,bytea,text)", arguments -> hmac(arguments.bytes(0), arguments.bytes(1), arguments.text(2)));
        rules.java(
                "hmac(text,text,text)", arguments -> hmac(utf8(arguments, 0), utf8(arguments, 1), arguments.text(2)));
    }

    /** It counts characters, where DuckDB's function of this name counts bytes. */
    private static int levenshtein(Arguments arguments, int insertion, int deletion, int substitution) {
        int[] from = arguments.text(0).codePoints().toArray();
        int[] to = arguments.text(1).codePoints().toArray();
        if (Math.min(from.length, to.length) > 0 && Math.max(from.length, to.length) > LONGEST_COMPARED) {
            throw SqlException.invalidParameter(
                    "levenshtein argument exceeds maximum length of %d characters".formatted(LONGEST_COMPARED));
        }
        int[] costs = IntStream.rangeClosed(0, to.length)
                .map(length -> length * insertion)
                .toArray();
        for (int letter : from) {
            int diagonal = costs[0];
            costs[0] += deletion;
            for (int i = 1; i <= to.length; i++) {
                int replaced = diagonal + (letter == to[i - 1] ? 0 : substitution);
                diagonal = costs[i];
                costs[i] = Math.min(replaced, Math.min(costs[i] + deletion, costs[i - 1] + insertion));
            }
        }
        return costs[to.length];
    }

    private static byte[] utf8(Arguments arguments, int index) {
        return arguments.text(index).getBytes(UTF_8);
    }

    private static String namedUuid(Arguments arguments, int version, String hash) {
        byte[] name = utf8(arguments, 1);
        ByteBuffer input = ByteBuffer.allocate(2 * Long.BYTES + name.length)
                .put(HexFormat.of().parseHex(arguments.text(0).replace("-", "")))
                .put(name);
        byte[] bytes = ByteRules.digest(hash, input.array());
        bytes[6] = (byte) ((bytes[6] & 0x0f) | (version << 4));
        bytes[8] = (byte) ((bytes[8] & 0x3f) | 0x80);
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new UUID(halves.getLong(), halves.getLong()).toString();
    }

    private static String hash(String name) {
        String known = name.toLowerCase(Locale.ROOT);
        if (!HASHES.contains(known)) {
            throw SqlException.invalidParameter("Cannot use \"%s\": No such hash algorithm".formatted(name));
        }
        return known.replace("sha", "SHA-");
    }

    private static byte[] hmac(byte[] data, byte[] key, String hash) {
        try {
            Mac mac = Mac.getInstance("Hmac" + hash(hash).replace("-", ""));
            // Java refuses an empty key, and HMAC pads every key with zeros.
            mac.init(new SecretKeySpec(key.length == 0 ? new byte[1] : key, mac.getAlgorithm()));
            return mac.doFinal(data);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
