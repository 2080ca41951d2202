package io.lakegate.worker.sql.builtin.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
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
        NAMESPACES.forEach((name, digit) -> {
            Sql uuid = Sql.literal("6ba7b81%d-9dad-11d1-80b4-00c04fd430c8".formatted(digit));
            rules.sql("uuid_ns_" + name + "()", "CAST($1 AS UUID)", uuid);
        });
        Map.of(3, "MD5", 5, "SHA-1").forEach((version, hash) -> {
            JavaCall named = rules.define("uuid_v" + version, a -> namedUuid(a, version, hash));
            Rule rule = call -> named.of(call.result(), call.argument(0).castTo(SqlType.TEXT), call.argument(1));
            rules.add("uuid_generate_v" + version + "(uuid,text)", rule);
        });
        rules.java("levenshtein(text,text)", a -> levenshtein(a, 1, 1, 1));
        rules.java("levenshtein(text,text,int4,int4,int4)", a -> levenshtein(a, a.int4(2), a.int4(3), a.int4(4)));
        rules.java("digest(bytea,text)", a -> ByteRules.digest(hash(a.text(1)), a.bytes(0)));
        rules.java("digest(text,text)", a -> ByteRules.digest(hash(a.text(1)), utf8(a, 0)));
        rules.java("hmac(bytea,bytea,text)", a -> hmac(a.bytes(0), a.bytes(1), a.text(2)));
        rules.java("hmac(text,text,text)", a -> hmac(utf8(a, 0), utf8(a, 1), a.text(2)));
    }

    /** It counts characters, where DuckDB's function of this name counts bytes. */
    private static int levenshtein(Arguments arguments, int insertion, int deletion, int substitution) {
        int[] from = arguments.text(0).codePoints().toArray();
        int[] to = arguments.text(1).codePoints().toArray();
        if (Math.min(from.length, to.length) > 0 && Math.max(from.length, to.length) > LONGEST_COMPARED) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(
                    "levenshtein argument exceeds maximum length of %d characters", LONGEST_COMPARED);
        }
        int[] costs = new int[to.length + 1];
        Arrays.setAll(costs, length -> length * insertion);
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
            throw SqlState.INVALID_PARAMETER_VALUE.error("Cannot use \"%s\": No such hash algorithm", name);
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
